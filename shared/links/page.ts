/** An owner's logo and text for the guest's page. Like the card, only those who have the link can read it. */

import * as z from 'zod/mini';
import { fromBase64url } from '../base/bytes.ts';
import { LINK_LIMITS } from '../base/limits.ts';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';
import { type AccountKeys, signingKeyOf } from '../call-keys/account-keys.ts';
import { lock, reading, unlock } from './box.ts';
import type { Link } from './link.ts';

const PURPOSE = 'sotto page v1';
const STEP_BYTES = 8192;

const page = z.object({
  /** All links of a line share one key, so this keeps the home from showing one link's page for another. */
  alias: z.string(),
  text: z.string().check(z.maxLength(LINK_LIMITS.pageTextLength)),
  /** A `data:` URL, so showing it contacts nobody. */
  logo: z.optional(
    z.string().check(z.maxLength(LINK_LIMITS.logoLength), z.regex(/^data:image\/png;base64,[\w+/=]+$/)),
  ),
});

export type OwnersPage = Omit<z.infer<typeof page>, 'alias'>;

export async function sealPage(keys: AccountKeys, alias: string, contents: OwnersPage): Promise<string> {
  const signed = await signJson(PURPOSE, page.parse({ ...contents, alias }), await signingKeyOf(keys));
  return lock(PURPOSE, fromBase64url(keys.public.signing), signed, STEP_BYTES);
}

export const openPage = (box: string, link: Link): Promise<OwnersPage> =>
  reading('bad_card', async () => {
    const signed = await unlock(PURPOSE, fromBase64url(link.pin), box);
    const { alias, ...contents } = page.parse(
      await verifyJson(PURPOSE, signed, await importVerifyingKey(link.pin)),
    );
    if (alias !== link.alias) throw new RangeError('The page is of another link');
    return contents;
  });
