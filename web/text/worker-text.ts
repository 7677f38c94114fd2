/** The service worker is built apart from the page, and cannot read its storage. So it uses the browser's language. */

import { worker as ar } from '../../shared/text/ar/account.json';
import { worker as en } from '../../shared/text/en/account.json';
import { worker as es } from '../../shared/text/es/account.json';
import { ACCOUNT_LANGUAGES, chooseLanguage } from '../../shared/text/languages.ts';

export const language = chooseLanguage(navigator.languages, ACCOUNT_LANGUAGES);
export const workerText = { en, es, ar }[language];
