/** For pages that are written before any script runs. A browser's scripts fetch only the language in use. */

import ar from './ar/guest.json' with { type: 'json' };
import de from './de/guest.json' with { type: 'json' };
import en from './en/guest.json' with { type: 'json' };
import es from './es/guest.json' with { type: 'json' };
import fa from './fa/guest.json' with { type: 'json' };
import fr from './fr/guest.json' with { type: 'json' };
import type { Language } from './languages.ts';
import ru from './ru/guest.json' with { type: 'json' };
import zh from './zh/guest.json' with { type: 'json' };

export const GUEST_CATALOGUES: Record<Language, typeof en> = { en, es, fr, de, ru, ar, fa, zh };
