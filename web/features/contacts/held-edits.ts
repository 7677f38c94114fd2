import { base64url, fromUtf8, randomBytes, utf8 } from '../../../shared/base/bytes.ts';
import { NONCE_LENGTH } from '../../../shared/base/layout.ts';
import type { AccountStore, Enrolment, Held } from '../vault/store.ts';
import type { Edit } from './edits.ts';

const ADDITIONAL_DATA = utf8('sotto held edit v1');

const paramsOf = (iv: BufferSource) => ({ name: 'AES-GCM', iv, additionalData: ADDITIONAL_DATA });

/** The store lists ids as text, so each begins with a number of 13 digits. The nonce keeps two tabs' ids apart. */
async function seal(edit: Edit, place: number, key: CryptoKey): Promise<Held> {
  const iv = randomBytes(NONCE_LENGTH);
  const sealed = await crypto.subtle.encrypt(paramsOf(iv), key, utf8(JSON.stringify(edit)));
  return { id: `${String(place).padStart(13, '0')} ${base64url(iv)}`, iv, sealed };
}

/** Edits that the home does not have yet. They outlast the tab, encrypted like the vault. */
export class HeldEdits {
  readonly #store: AccountStore;
  readonly #key: CryptoKey;

  constructor(store: AccountStore, key: CryptoKey) {
    this.#store = store;
    this.#key = key;
  }

  async add(edits: Edit[]): Promise<void> {
    const last = Number.parseInt((await this.#store.held()).at(-1)?.id ?? '0', 10);
    await this.#store.hold(await Promise.all(edits.map((edit, i) => seal(edit, last + 1 + i, this.#key))));
  }

  /** By id, oldest first. */
  async list(): Promise<Map<string, Edit>> {
    const edits = new Map<string, Edit>();
    for (const { id, iv, sealed } of await this.#store.held()) {
      const json = await crypto.subtle.decrypt(paramsOf(iv), this.#key, sealed).catch(() => undefined);
      // A tab may have stored one under the key of an earlier password. It must not hold up the others.
      if (json) edits.set(id, JSON.parse(fromUtf8(new Uint8Array(json))));
    }
    return edits;
  }

  remove(ids: string[]): Promise<void> {
    return this.#store.release(ids);
  }

  /** One tab sends them at a time, or a slow one could write an edit again after a later one. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#store.inTurn(work, 'edits');
  }

  /** Gives the browser new credentials, and puts the edits under their key, behind the `first`. */
  async moveTo(next: Enrolment, first: Edit[] = []): Promise<void> {
    const edits = [...first, ...(await this.list()).values()];
    const held = await Promise.all(edits.map((edit, i) => seal(edit, i, next.vaultKey)));
    await this.#store.saveEnrolment(next, held);
  }
}
