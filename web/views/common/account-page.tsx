import type { ComponentProps } from 'react';
import { ACCOUNT_LANGUAGES } from '../../../shared/text/languages.ts';
import { isBorrowed } from '../../features/vault/borrowed.ts';
import { accountText, loadAccountText, switchLanguage } from '../../text/account-text.ts';
import { LanguagePicker, TranslationNote } from './language-picker.tsx';
import { Page } from './page.tsx';

/** A page of the signed-in client, or one on the way there. */
export function AccountPage({ footer = accountText.tagline, ...page }: ComponentProps<typeof Page>) {
  return (
    <Page
      {...page}
      footer={
        <>
          {footer && <p className="tagline">{footer}</p>}
          <LanguagePicker
            offered={ACCOUNT_LANGUAGES}
            onChoose={(wanted) => (isBorrowed() ? loadAccountText : switchLanguage)(wanted)}
          />
          <TranslationNote />
        </>
      }
    />
  );
}
