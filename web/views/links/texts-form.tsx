import { useState } from 'react';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { Line } from '../../../shared/links/line.ts';
import { inLanguage, OCCASIONS, PHONE_NUMBER } from '../../../shared/links/line-texts.ts';
import { LANGUAGES } from '../../../shared/text/languages.ts';
import type { LineSettings } from '../../features/links/line-settings.ts';
import { accountText } from '../../text/account-text.ts';
import { language } from '../../text/text.ts';
import { Field, TextArea } from '../common/fields.tsx';
import { AddButton, RemoveButton, Select } from './controls.tsx';
import { Editor } from './editor.tsx';

/** What a line tells its guests, in one language at a time. */
export function TextsForm({ settings, line }: { settings: LineSettings; line: Line }) {
  const words = accountText.links.texts;
  const [lang, setLang] = useState<string>(language);
  return (
    <Editor
      load={() => settings.textsOf(line)}
      save={(texts) => settings.setTexts(line, texts)}
      submit={words.save}
    >
      {({ numbers, fallback = { name: '', url: '' }, ...texts }, change) => (
        <>
          <small>{words.lead}</small>
          <Select label={words.language} value={lang} onChange={({ target }) => setLang(target.value)}>
            {Object.entries(LANGUAGES).map(([tag, name]) => (
              <option key={tag} value={tag} lang={tag}>
                {name}
              </option>
            ))}
          </Select>
          {OCCASIONS.map((occasion) => (
            <TextArea
              key={occasion}
              label={words.occasions[occasion]}
              lang={lang}
              rows={3}
              maxLength={LINK_LIMITS.lineTextLength}
              placeholder={inLanguage(texts[occasion], lang)?.text}
              value={texts[occasion][lang] ?? ''}
              onChange={({ target }) => change({ [occasion]: { ...texts[occasion], [lang]: target.value } })}
            />
          ))}
          {numbers.map(({ number, name }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a row has no state but its values, which are being typed
            <div className="fields" key={index}>
              <Field
                type="tel"
                dir="ltr"
                required
                pattern={PHONE_NUMBER}
                label={words.number}
                value={number}
                onChange={({ target }) =>
                  change({ numbers: numbers.with(index, { name, number: target.value.trimStart() }) })
                }
              />
              <Field
                label={words.numberName}
                lang={lang}
                maxLength={LINK_LIMITS.textLength}
                placeholder={inLanguage(name, lang)?.text}
                value={name[lang] ?? ''}
                onChange={({ target }) =>
                  change({
                    numbers: numbers.with(index, { number, name: { ...name, [lang]: target.value } }),
                  })
                }
              />
              <RemoveButton
                label={words.removeNumber}
                onClick={() => change({ numbers: numbers.toSpliced(index, 1) })}
              />
            </div>
          ))}
          {numbers.length < LINK_LIMITS.numbers && (
            <AddButton onClick={() => change({ numbers: [...numbers, { number: '', name: {} }] })}>
              {words.addNumber}
            </AddButton>
          )}
          <Field
            label={words.fallback}
            hint={words.fallbackHint}
            dir="ltr"
            value={fallback.url}
            onChange={({ target }) => change({ fallback: { ...fallback, url: target.value.trim() } })}
          />
          <Field
            label={words.fallbackName}
            required={fallback.url !== ''}
            maxLength={LINK_LIMITS.textLength}
            value={fallback.name}
            onChange={({ target }) => change({ fallback: { ...fallback, name: target.value } })}
          />
        </>
      )}
    </Editor>
  );
}
