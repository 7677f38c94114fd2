/**
 * At `/`, it stands in for the page while the server is away. At an account's own scope, it shows that account's
 * pushes. It stores nothing, so no old client outlives an upgrade.
 */

import { SIGN_IN_PAGE } from '../../../shared/api/pages.ts';
import type { PushKind } from '../../../shared/api/push.ts';
import { activeTabLock, tagOfScope, WAKE_PARAMETER } from '../../base/worker-names.ts';
import { workerText as words } from '../../text/worker-text.ts';
import { unreachablePage } from './unreachable-page.ts';

interface WorkerEvent {
  waitUntil(work: Promise<unknown>): void;
}

/** The worker's global scope, which the DOM's types do not describe. */
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: {
    matchAll(options: object): Promise<{ id: string; focus(): Promise<unknown> }[]>;
    openWindow(url: string): Promise<unknown>;
  };
  skipWaiting(): Promise<void>;
  oninstall(event: WorkerEvent & { addRoutes?(routes: object): Promise<void> }): void;
  onfetch(event: { request: Request; respondWith(response: Promise<Response>): void }): void;
  onpush(event: WorkerEvent & { data: { text(): string } | null }): void;
  onnotificationclick(event: WorkerEvent & { notification: Notification }): void;
};

const tag = tagOfScope(self.registration.scope);

self.oninstall = (event) => {
  void self.skipWaiting();
  // Where the browser can be told, a call's requests do not wait for this worker to start.
  void event.addRoutes?.({ condition: { requestMode: 'cors' }, source: 'network' });
};

self.onfetch = (event) => {
  const { request } = event;
  if (request.mode !== 'navigate' || !['/', SIGN_IN_PAGE].includes(new URL(request.url).pathname)) return;
  // A link may be published at `/`. A browser that has an account still gets the phone there.
  const page = fetch(SIGN_IN_PAGE).then((response) => (response.status < 500 ? response : unreachablePage()));
  event.respondWith(page.catch(unreachablePage));
};

/** A push says only of which kind it is. An empty one is for a call. */
self.onpush = (event) => {
  const said = event.data?.text();
  event.waitUntil(notify(said === 'mail' || said === 'duty' || said === 'sign' ? said : 'ring'));
};

async function notify(kind: PushKind): Promise<void> {
  // In Safari, a notification does not replace an earlier one with the same tag.
  for (const earlier of await self.registration.getNotifications({ tag: kind })) earlier.close();
  const { title, detail: body } = words[kind];
  const options = {
    body,
    icon: '/icon-192.png',
    tag: kind,
    renotify: true,
    requireInteraction: kind === 'ring',
  };
  await self.registration.showNotification(title, options);
}

self.onnotificationclick = (event) => {
  event.notification.close();
  if (tag) event.waitUntil(showPhone(tag));
};

/** If the account has an active tab, that tab was only frozen. It rings once it is in front. */
async function showPhone(tag: string): Promise<void> {
  const tabLock = (await navigator.locks.query()).held?.find(({ name }) => name === activeTabLock(tag));
  const tabs = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const activeTab = tabs.find(({ id }) => id === tabLock?.clientId);
  await (activeTab ? activeTab.focus() : self.clients.openWindow(`/#${WAKE_PARAMETER}=${tag}`));
}
