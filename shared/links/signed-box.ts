/** JSON that a link's owners have signed, and that only those who have the link can read. */
import { fromBase64url } from '../base/bytes.ts';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';
import { type AccountKeys, signingKeyOf } from '../call-keys/account-keys.ts';
import { lock, reading, unlock } from './box.ts';

/** Its length is a multiple of `step`. */
export function signedBox<T extends object>(
  purpose: string,
  shape: { parse(value: unknown): T },
  step: number,
) {
  return {
    async seal(keys: AccountKeys, contents: T): Promise<string> {
      const signed = await signJson(purpose, shape.parse(contents), await signingKeyOf(keys));
      return lock(purpose, fromBase64url(keys.public.signing), signed, step);
    },
    open: (box: string, pin: string): Promise<T> =>
      reading('bad_card', async () => {
        const signed = await unlock(purpose, fromBase64url(pin), box);
        return shape.parse(await verifyJson(purpose, signed, await importVerifyingKey(pin)));
      }),
  };
}
