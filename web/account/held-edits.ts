import { base64url, fromUtf8, randomBytes, utf8 } from '../../shared/bytes.ts';
import { NONCE_LENGTH } from '../../shared/call-keys/layout.ts';
import type { Edit } from '../contacts/edits.ts';
import type { AccountStore } from './store.ts';

const ADDITIONAL_DATA = utf8('sotto held edit v1');

const paramsOf = (iv: BufferSource) => ({ name: 'AES-GCM', iv, additionalData: ADDITIONAL_DATA });

/** Edits that the home does not have yet. They outlast the tab, encrypted like the vault. */
export class HeldEdits {
  readonly #store: AccountStore;
  readonly #key: CryptoKey;
  #latest = 0;

  constructor(store: AccountStore, key: CryptoKey) {
    this.#store = store;
    this.#key = key;
  }

  async add(edits: Edit[]): Promise<void> {
    for (const edit of edits) {
      const iv = randomBytes(NONCE_LENGTH);
      const sealed = await crypto.subtle.encrypt(paramsOf(iv), this.#key, utf8(JSON.stringify(edit)));
      // Ids sort in the order of the edits, and no two tabs make the same.
      this.#latest = Math.max(this.#latest + 1, Date.now());
      await this.#store.hold({ id: `${this.#latest} ${base64url(iv)}`, iv, sealed });
    }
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
}
