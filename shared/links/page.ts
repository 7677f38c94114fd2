/**
 * An owner's text and logo for the guest's page. Like the card, only those who have the link can read them. Each has
 * a box of its own, so that a guest on a slow line need not wait for the logo.
 */

import * as z from 'zod/mini';
import { LINK_LIMITS } from '../base/limits.ts';
import type { AccountKeys } from '../call-keys/account-keys.ts';
import { LinkError } from './box.ts';
import type { Link } from './link.ts';
import { signedBox } from './signed-box.ts';

const STEP_BYTES = 4096;

export interface OwnersPage {
  text: string;
  /** A `data:` URL, so showing it contacts nobody. */
  logo?: string | undefined;
}

/** All links of a line share one key, so the alias keeps the home from showing one link's page for another. */
const alias = z.string();
const text = z.string().check(z.maxLength(LINK_LIMITS.pageTextLength));
const logo = z
  .string()
  .check(z.maxLength(LINK_LIMITS.logoLength), z.regex(/^data:image\/png;base64,[\w+/=]+$/));

const textBox = signedBox(
  'sotto page v1',
  z.object({ alias, text, hasLogo: z.optional(z.boolean()) }),
  STEP_BYTES,
);
const logoBox = signedBox('sotto logo v1', z.object({ alias, logo }), STEP_BYTES);

function checked<T extends { alias: string }>(link: Link, contents: T): T {
  if (contents.alias !== link.alias) throw new LinkError('bad_card');
  return contents;
}

export const openText = async (box: string, link: Link) => checked(link, await textBox.open(box, link.pin));

export const openLogo = async (box: string, link: Link) =>
  checked(link, await logoBox.open(box, link.pin)).logo;

/** The home stores the two boxes as one text. */
export function boxesOf(sealed: string | undefined): { text?: string; logo?: string } {
  const [text, logo] = sealed?.split('.') ?? [];
  return { text, logo };
}

export async function sealPage(
  keys: AccountKeys,
  alias: string,
  { text, logo }: OwnersPage,
): Promise<string> {
  const first = await textBox.seal(keys, { alias, text, hasLogo: Boolean(logo) });
  return logo ? `${first}.${await logoBox.seal(keys, { alias, logo })}` : first;
}

export async function openPage(sealed: string, link: Link): Promise<OwnersPage> {
  const { text = '', logo } = boxesOf(sealed);
  return { text: (await openText(text, link)).text, logo: logo && (await openLogo(logo, link)) };
}
