/** What only the browser's own protocol can do to a page or a service worker. */
import { type BrowserContext, expect, type Page } from '@playwright/test';

/** No timer or handler of the page runs meanwhile, as in a tab that has long been hidden, or a closed laptop. */
export async function whileFrozen(page: Page, meanwhile: () => unknown): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send('Emulation.setFocusEmulationEnabled', { enabled: false });
  await session.send('Page.setWebLifecycleState', { state: 'frozen' });
  await meanwhile();
  await session.send('Page.setWebLifecycleState', { state: 'active' });
  await session.detach();
}

/** Playwright's own ways to read a page count as a gesture, which lifts the autoplay rules. */
export async function readerOf(page: Page): Promise<(expression: string) => Promise<unknown>> {
  const session = await page.context().newCDPSession(page);
  return async (expression) => (await session.send('Runtime.evaluate', { expression })).result.value;
}

/** Hands an empty push to the worker of an account that opted in, as the browser's push client would. */
export async function deliverPush(context: BrowserContext, origin: string): Promise<void> {
  const page = await context.newPage();
  const session = await context.newCDPSession(page);
  let registrationId = '';
  session.on('ServiceWorker.workerRegistrationUpdated', ({ registrations }) => {
    const own = registrations.find(({ scopeURL, isDeleted }) => scopeURL.includes('/wake/') && !isDeleted);
    registrationId ||= own?.registrationId ?? '';
  });
  await session.send('ServiceWorker.enable');
  await expect.poll(() => registrationId).not.toBe('');
  await session.send('ServiceWorker.deliverPushMessage', { origin, registrationId, data: '' });
  await page.close();
}

/** An init script. Chromium subscribes only at its maker's service, so this gives `endpoint` in that one's place. */
export function subscribeAt(endpoint: string): void {
  if (!('PushManager' in window)) return;
  const keys = {
    p256dh: 'BLOAb5wE_rkt8u18zJWbcJSjom68_2O8d0rg9lxruhcG9TakKR8RRHu-28kdG3BLojRauUBK7UJFs_zm509qHJM',
    auth: 'A'.repeat(22),
  };
  const subscription = {
    endpoint,
    toJSON: () => ({ endpoint, keys }),
    unsubscribe: async () => true,
  } as unknown as PushSubscription;
  PushManager.prototype.subscribe = PushManager.prototype.getSubscription = async () => subscription;
}

/** An init script that sets the page's wall clock off. */
export function shiftClock(ms: number): void {
  const now = Date.now;
  window.Date = new Proxy(Date, {
    construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [now() + ms]),
    get: (target, name) => (name === 'now' ? () => now() + ms : Reflect.get(target, name)),
  });
}
