/** The languages of the catalogues in this folder, each under its own name. All have `guest.json`. */
export const LANGUAGES = {
  en: 'English',
  es: 'Español',
  fr: 'Français',
  de: 'Deutsch',
  ru: 'Русский',
  ar: 'العربية',
  fa: 'فارسی',
  zh: '中文',
};

export type Language = keyof typeof LANGUAGES;

export const GUEST_LANGUAGES = Object.keys(LANGUAGES) as Language[];

/** Those that also have `account.json`, which the signed-in client needs. */
export const ACCOUNT_LANGUAGES = ['en', 'es', 'ar'] as const satisfies Language[];

export const directionOf = (language: Language) => (language === 'ar' || language === 'fa' ? 'rtl' : 'ltr');

export const primaryOf = (tag: string): string | undefined => tag.toLowerCase().match(/[a-z]+/)?.[0];

/** `wanted` holds language tags (RFC 5646), the most wanted first. English is the last resort. */
export function chooseLanguage<Offered extends Language>(
  wanted: readonly string[],
  offered: readonly Offered[],
) {
  return wanted.map(primaryOf).flatMap((primary) => offered.filter((one) => one === primary))[0] ?? 'en';
}
