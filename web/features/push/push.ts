import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { PUSH_ROUTE, type PushRegistration, type PushStatus } from '../../../shared/api/push.ts';
import { base64url } from '../../../shared/base/bytes.ts';
import { tagOf } from '../../base/device-tag.ts';
import { Failure } from '../../base/failure.ts';
import { request } from '../../base/request.ts';
import { wakeScope } from '../../base/worker-names.ts';
import { registerWorker } from './install.ts';

export const supportsPush = (): boolean => 'PushManager' in window && 'Notification' in window;

/** One device's Web Push. The choice is stored nowhere else: it is on while the account's worker is registered. */
export class Push {
  readonly #device: DeviceCredentials;
  readonly #scope: string;

  constructor(device: DeviceCredentials) {
    this.#device = device;
    this.#scope = wakeScope(tagOf(device));
  }

  async isOn(): Promise<boolean> {
    return (await this.#registration()) !== undefined;
  }

  /** Call it from a click, for the browser's question. If it fails, nothing is left on. */
  async turnOn(): Promise<void> {
    if ((await Notification.requestPermission()) !== 'granted') throw new Failure('push_refused');
    try {
      await this.#subscribe(await registerWorker(this.#scope));
    } catch (cause) {
      await this.forget();
      throw cause instanceof Failure ? cause : new Failure('push_unavailable', { cause });
    }
  }

  async turnOff(): Promise<void> {
    await request('DELETE', PUSH_ROUTE, { device: this.#device });
    await this.forget();
  }

  /** The browser's half, which is enough for a device that is being removed. */
  async forget(): Promise<void> {
    await this.dismiss();
    await (await this.#registration())?.unregister();
  }

  /** Keeps the choice when this browser gets new credentials. `renew` then subscribes for them. */
  async handOver(next: DeviceCredentials): Promise<void> {
    if (await this.isOn()) await registerWorker(wakeScope(tagOf(next)));
    await this.forget();
  }

  /** Subscribes anew if the push service or the home has dropped the subscription. */
  async renew(): Promise<void> {
    const registration = await this.#registration();
    if (!registration) return;
    if (Notification.permission !== 'granted') return this.turnOff();
    // A worker from before an upgrade would show a message as a call.
    void registration.update().catch(() => {});
    const { endpoint } = await request<PushStatus>('GET', PUSH_ROUTE, { device: this.#device });
    const own = await registration.pushManager.getSubscription();
    if (!own || own.endpoint !== endpoint) await this.#subscribe(registration);
  }

  /** A notification left standing would show that there was a call or a message. */
  async dismiss(): Promise<void> {
    const registration = await this.#registration();
    for (const notification of (await registration?.getNotifications()) ?? []) notification.close();
  }

  async #registration(): Promise<ServiceWorkerRegistration | undefined> {
    // Where workers are not allowed, there is none.
    const nearest = await navigator.serviceWorker?.getRegistration(this.#scope).catch(() => undefined);
    return nearest?.scope.endsWith(this.#scope) ? nearest : undefined;
  }

  async #subscribe({ pushManager }: ServiceWorkerRegistration): Promise<void> {
    await (await pushManager.getSubscription())?.unsubscribe();
    const pair = await crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, true, ['sign']);
    const applicationServerKey = new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey));
    const { d: privateKey = '' } = await crypto.subtle.exportKey('jwk', pair.privateKey);
    const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
    const { endpoint = '', keys } = subscription.toJSON() as Partial<PushRegistration>;
    const json: PushRegistration = { endpoint, keys, publicKey: base64url(applicationServerKey), privateKey };
    await request('PUT', PUSH_ROUTE, { device: this.#device, json, malformed: 'push_not_allowed' });
  }
}
