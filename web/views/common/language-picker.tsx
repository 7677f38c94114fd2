import { Languages } from 'lucide-react';
import { useState, useSyncExternalStore } from 'react';
import { LANGUAGES, type Language } from '../../../shared/text/languages.ts';
import { language, text } from '../../text/text.ts';

function subscribe(onChange: () => void) {
  addEventListener('languagechange', onChange);
  return () => removeEventListener('languagechange', onChange);
}

/** For the top of a page. It draws all of the page again when the language changes, and a call goes on. */
export const useLanguage = (): Language => useSyncExternalStore(subscribe, () => language);

interface Props {
  offered: readonly Language[];
  onChoose(language: Language): Promise<void>;
}

export function LanguagePicker({ offered, onChoose }: Props) {
  const [failed, setFailed] = useState(false);
  const choose = (chosen: Language) =>
    onChoose(chosen).then(
      () => setFailed(false),
      () => setFailed(true),
    );
  return (
    <span className="language">
      <Languages size={18} />
      <select
        aria-label={text.language.label}
        value={language}
        onChange={({ target }) => choose(target.value as Language)}
      >
        {offered.map((one) => (
          <option key={one} value={one} lang={one}>
            {LANGUAGES[one]}
          </option>
        ))}
      </select>
      {failed && <small role="alert">{text.guest.obstacles.offline.title}</small>}
    </span>
  );
}

export const TranslationNote = () => language !== 'en' && <small>{text.language.unreviewed}</small>;
