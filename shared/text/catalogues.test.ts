import { readFileSync } from 'node:fs';
import { IntlMessageFormat } from 'intl-messageformat';
import { expect, test } from 'vitest';
import { ACCOUNT_LANGUAGES, chooseLanguage, GUEST_LANGUAGES } from './languages.ts';

const flat = (section, path = '') =>
  Object.entries(section).flatMap(([key, value]) =>
    typeof value === 'string' ? [[path + key, value]] : flat(value, `${path}${key}.`),
  );

const messagesOf = (language, name) =>
  flat(JSON.parse(readFileSync(new URL(`${language}/${name}.json`, import.meta.url), 'utf8')));

/** Every element of a message that is not plain text, also within plurals. */
const argumentsIn = (elements) =>
  elements.flatMap((one) =>
    one.type === 0 || !one.value
      ? []
      : [one, ...Object.values(one.options ?? {}).flatMap(({ value }) => argumentsIn(value))],
  );

const argumentsOf = (message) =>
  argumentsIn(new IntlMessageFormat(message, 'en', undefined, { ignoreTag: true }).getAst());

const shapeOf = (messages) =>
  Object.fromEntries(
    messages.map(([key, message]) => [
      key,
      [...new Set(argumentsOf(message).map(({ value }) => value))].sort(),
    ]),
  );

test.each([
  ...GUEST_LANGUAGES.map((one) => [one, 'guest']),
  ...ACCOUNT_LANGUAGES.map((one) => [one, 'account']),
])('%s/%s.json has every message, with its placeholders and plurals', (language, name) => {
  const messages = messagesOf(language, name);
  expect(shapeOf(messages)).toEqual(shapeOf(messagesOf('en', name)));
  const { pluralCategories } = new Intl.PluralRules(language).resolvedOptions();
  for (const [key, message] of messages) {
    // Some go into HTML as they are.
    expect(message, key).toMatch(/^[^<&]*[^\s<&][^<&]*$/);
    for (const { options } of argumentsOf(message).filter(({ pluralType }) => pluralType))
      expect(Object.keys(options), key).toEqual(expect.arrayContaining(pluralCategories));
  }
});

test.each([
  [['fa-IR', 'en'], GUEST_LANGUAGES, 'fa'],
  [['uk', ' RU;q=0.8', 'en;q=0.5'], GUEST_LANGUAGES, 'ru'],
  [['de-CH', 'es-419'], ACCOUNT_LANGUAGES, 'es'],
  [['', '*', 'constructor', 'esu'], GUEST_LANGUAGES, 'en'],
])('a browser that wants %j gets the first that is offered', (wanted, offered, chosen) => {
  expect(chooseLanguage(wanted, offered)).toBe(chosen);
});
