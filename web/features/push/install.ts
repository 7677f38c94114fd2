import { isBorrowed } from '../vault/borrowed.ts';
import workerUrl from './service-worker.ts?worker&url';

/** Resolves once the worker is active. It rejects where a browser allows none, as in some private windows. */
export async function registerWorker(scope: string): Promise<ServiceWorkerRegistration> {
  if (isBorrowed()) throw new Error('A borrowed computer gets no service worker');
  const registration = await navigator.serviceWorker.register(workerUrl, { scope });
  const worker = registration.installing ?? registration.waiting;
  while (worker && !registration.active) {
    if (worker.state === 'redundant') throw new Error('The service worker failed to install');
    await new Promise((resolve) => worker.addEventListener('statechange', resolve, { once: true }));
  }
  return registration;
}

/** Only for a browser that holds an account: a guest's keeps nothing. */
export function installApp(): void {
  if (isBorrowed()) return;
  // Otherwise the browser may erase the account when space is short. Safari does so after a week without a visit.
  void navigator.storage.persist?.().catch(() => {});
  registerWorker('/').catch(() => {
    // The phone works without it.
  });
}

/**
 * For a browser whose last account has gone. A guest who uses it next must get the link that is published at `/`.
 * Accounts that were erased behind a lock could not remove their own workers, so those go too.
 */
export async function uninstallApp(): Promise<void> {
  for (const registration of (await navigator.serviceWorker?.getRegistrations().catch(() => [])) ?? []) {
    for (const notification of (await registration.getNotifications?.().catch(() => [])) ?? [])
      notification.close();
    await registration.unregister();
  }
}
