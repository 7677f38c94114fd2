/**
 * At `/`, it stands in for the page while the server is away. At an account's own scope, it shows that account's
 * pushes. It stores nothing, so no old client outlives an upgrade.
 */

import { activeTabLock, tagOfScope, WAKE_PARAMETER } from '../../base/worker-names.ts';
import { workerText as words } from '../../text/en-worker.ts';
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
  onpush(event: WorkerEvent): void;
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
  if (request.mode !== 'navigate' || new URL(request.url).pathname !== '/') return;
  const page = fetch(request).then((response) => (response.status < 500 ? response : unreachablePage()));
  event.respondWith(page.catch(unreachablePage));
};

/** A push has no content. Should one come with any, it is not read. */
self.onpush = (event) => {
  const options = { body: words.ring.detail, icon: '/icon-192.png', tag: 'ring', renotify: true };
  event.waitUntil(
    self.registration.showNotification(words.ring.title, { ...options, requireInteraction: true }),
  );
};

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
