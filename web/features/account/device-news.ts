/** What the account's other browsers have done: signed in, or renewed the vault's key. */
import { ACCOUNT_ROUTES, type DeviceNews } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { handedKey } from '../../../shared/vault/device-keys.ts';
import { Observable } from '../../base/observable.ts';
import { request } from '../../base/request.ts';
import { sharedRequest } from '../../base/shared-request.ts';
import type { Enrolment } from '../vault/store.ts';

const fetchNews = (device: DeviceCredentials) => request<DeviceNews>('GET', ACCOUNT_ROUTES.news, { device });

/** Gives nothing unless the home has a later vault key for this browser. One of release 0.1.0 gets it under its old one. */
export async function withHandedKey(enrolment: Enrolment): Promise<Enrolment | undefined> {
  const { credentials, vaultKey, deviceKey = vaultKey, renewals = 0 } = enrolment;
  const { id, handedKey: sealed = '' } = await fetchNews(credentials);
  const handed = await handedKey.open(deviceKey, id, sealed).catch(() => undefined);
  if (!handed || handed.renewals <= renewals) return undefined;
  return { ...enrolment, vaultKey: await importAesKey(handed.secret, true), renewals: handed.renewals };
}

/** The home keeps this for each browser, so that whoever signed in cannot dismiss it for the others. */
export class SignIns extends Observable<Pick<DeviceNews, 'signIn'>> {
  readonly #device: DeviceCredentials;
  readonly #fetch: () => Promise<DeviceNews>;
  #tag: string | undefined;

  constructor(device: DeviceCredentials) {
    super({});
    this.#device = device;
    this.#fetch = sharedRequest(() => fetchNews(device));
  }

  /** The home repeats its tag with each registration, so a request that fails is made again. */
  announce(tag: string): void {
    if (tag === this.#tag) return;
    this.#fetch().then(
      ({ signIn }) => {
        this.#tag = tag;
        this.update({ signIn });
      },
      () => {},
    );
  }

  async dismiss(): Promise<void> {
    await request('DELETE', ACCOUNT_ROUTES.news, { device: this.#device });
    this.update({ signIn: undefined });
  }
}
