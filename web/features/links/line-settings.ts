/** A line's hours and texts, as an owner reads and changes them, and its figures. */
import type { AccountKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Hours } from '../../../shared/links/hours.ts';
import { keysOf, type Line } from '../../../shared/links/line.ts';
import {
  isCallLink,
  type LineTexts,
  NO_TEXTS,
  openTexts,
  sealTexts,
} from '../../../shared/links/line-texts.ts';
import { Failure } from '../../base/failure.ts';
import type { LinkApi } from './api.ts';

export type LineSettings = ReturnType<typeof lineSettingsOver>;

export const lineSettingsOver = (api: LinkApi) => ({
  figuresOf: ({ id }: Line) => api.figures(id),
  hoursOf: async ({ id }: Line) => (await api.settings(id)).hours,
  setHours: ({ id }: Line, hours: Hours) => api.changeSettings(id, { hours }),

  /** Texts that do not open count as none, as they do for a guest. */
  async textsOf({ id, pin }: Line): Promise<LineTexts> {
    const { texts } = await api.settings(id);
    return texts ? openTexts(texts, pin).catch(() => NO_TEXTS) : NO_TEXTS;
  },

  async setTexts(line: Line, texts: LineTexts): Promise<void> {
    const fallback = texts.fallback?.url ? texts.fallback : undefined;
    if (fallback && !isCallLink(fallback.url)) throw new Failure('bad_fallback');
    const sealed = await sealTexts(keysOf(line)[0] as AccountKeys, { ...texts, fallback });
    await api.changeSettings(line.id, { texts: sealed });
  },
});
