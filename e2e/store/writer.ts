import { createHash, randomBytes } from 'node:crypto';
import { anyPassword } from '../../server/testing/passwords.ts';
import { type DeviceCredentials, ROUTES, type StoredVault } from '../../shared/api/home.ts';
import { type Domain, expect } from '../support/index.ts';

const random = () => randomBytes(32).toString('base64url');

/** A browser that writes its vault again and again, and remembers what the server has acknowledged. */
export class Writer {
  /** The last revision that was acknowledged. */
  revision = 0;
  readonly #domain: Domain;
  readonly device: DeviceCredentials;
  readonly #keys = { sealing: random(), signing: random() };

  private constructor(domain: Domain, device: DeviceCredentials) {
    this.#domain = domain;
    this.device = device;
  }

  static async join(domain: Domain, user: string): Promise<Writer> {
    const token = (await domain.addUser(user)).inviteUrl.split('=')[1];
    const body = JSON.stringify({ token, ...anyPassword() });
    const response = await fetch(domain.url + ROUTES.accept, { method: 'POST', body });
    return new Writer(domain, (await response.json()) as DeviceCredentials);
  }

  async write(): Promise<Response> {
    const { revision } = this;
    const body = JSON.stringify({ revision, blob: this.#blobOf(revision + 1), keys: this.#keys });
    const response = await this.#vault({ method: 'PUT', body });
    if (response.status === 204) this.revision++;
    return response;
  }

  /** A write that was under way may have been stored without its answer, but only as a whole. */
  async expectNothingLost(): Promise<void> {
    const { revision, blob } = (await (await this.#vault()).json()) as StoredVault;
    expect([this.revision, this.revision + 1]).toContain(revision);
    expect(blob === this.#blobOf(revision), `revision ${revision} is whole`).toBe(true);
    this.revision = revision;
  }

  /** Of 64 to 128 KB, so that it spans many pages, and different each time. */
  #blobOf(revision: number): string {
    const digest = createHash('sha256').update(`${this.device.username} ${revision}`).digest();
    return digest.toString('hex').repeat(1024 + 4 * digest.readUInt8(0));
  }

  #vault(init: RequestInit = {}): Promise<Response> {
    const { username, password } = this.device;
    const headers = { authorization: `Basic ${btoa(`${username}:${password}`)}` };
    return fetch(this.#domain.url + ROUTES.vault, { ...init, headers });
  }
}
