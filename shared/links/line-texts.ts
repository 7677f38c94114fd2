/** What a line tells its guests: its own words, its emergency numbers, and another line to try. */
import * as z from 'zod/mini';
import { LINK_LIMITS } from '../base/limits.ts';
import { shortText } from './card.ts';
import { readLink } from './link.ts';
import { signedBox } from './signed-box.ts';

const STEP_BYTES = 4096;

/** When a line has a text of its own. */
export const OCCASIONS = ['open', 'closed', 'busy'] as const;
export type Occasion = (typeof OCCASIONS)[number];

/** As the `pattern` of a field. */
export const PHONE_NUMBER = '\\+?[\\(*#\\d][\\d \\(\\)*#.\\-]{1,24}';

/** By language. */
const translated = (text: z.ZodMiniString) => z.record(z.string().check(z.length(2)), text);
const longText = translated(z.string().check(z.maxLength(LINK_LIMITS.lineTextLength)));

/** It becomes an `href`, so nothing but the address of a page passes. */
export const isCallLink = (url: string): boolean =>
  /^https?:\/\/[\w.:[\]-]{1,260}\/guest\/#\S{1,400}$/.test(url) &&
  Boolean(readLink(url.slice(url.indexOf('#'))));

const lineTexts = z.object({
  open: longText,
  closed: longText,
  busy: longText,
  numbers: z
    .array(
      z.object({
        number: z.string().check(z.regex(new RegExp(`^${PHONE_NUMBER}$`))),
        name: translated(shortText),
      }),
    )
    .check(z.maxLength(LINK_LIMITS.numbers)),
  fallback: z.optional(z.object({ name: shortText, url: z.string().check(z.refine(isCallLink)) })),
});

export type LineTexts = z.infer<typeof lineTexts>;

export const NO_TEXTS: LineTexts = { open: {}, closed: {}, busy: {}, numbers: [] };

export const { seal: sealTexts, open: openTexts } = signedBox('sotto line texts v1', lineTexts, STEP_BYTES);

/** In the wanted language, or else in English, or else in any. */
export function inLanguage(versions: Record<string, string>, wanted: string) {
  const lang = [wanted, 'en', ...Object.keys(versions)].find((one) => versions[one]?.trim());
  return lang === undefined ? undefined : { lang, text: versions[lang] as string };
}

/** RFC 3966 section 3. */
export const telUri = (number: string): string =>
  `tel:${number.replace(/[^\d+*#]/g, '').replaceAll('#', '%23')}`;
