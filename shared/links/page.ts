/** An owner's logo and text for the guest's page. Like the card, only those who have the link can read it. */

import * as z from 'zod/mini';
import { LINK_LIMITS } from '../base/limits.ts';
import type { AccountKeys } from '../call-keys/account-keys.ts';
import { LinkError } from './box.ts';
import type { Link } from './link.ts';
import { signedBox } from './signed-box.ts';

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

const box = signedBox('sotto page v1', page, STEP_BYTES);

export const sealPage = (keys: AccountKeys, alias: string, contents: OwnersPage): Promise<string> =>
  box.seal(keys, { ...contents, alias });

export async function openPage(sealed: string, link: Link): Promise<OwnersPage> {
  const { alias, ...contents } = await box.open(sealed, link.pin);
  if (alias !== link.alias) throw new LinkError('bad_card');
  return contents;
}
