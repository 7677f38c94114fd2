import { DoorOpen } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect } from 'react';
import { SIGN_IN_PAGE } from '../../../shared/api/pages.ts';
import { GUEST_LANGUAGES } from '../../../shared/text/languages.ts';
import { loadText, text } from '../../text/text.ts';
import { LanguagePicker, TranslationNote } from '../../views/common/language-picker.tsx';
import { Page } from '../../views/common/page.tsx';
import { quickExit } from './quick-exit.ts';
import { isThroughOnion } from './visit.ts';

/** What every screen of a guest has. During a call, which is `wide`, the status needs the language's place. */
export function GuestPage({ status, ...page }: { status?: ReactNode } & ComponentProps<typeof Page>) {
  const { title } = text.page;
  useEffect(() => {
    document.title = title;
  }, [title]);
  const languages = <LanguagePicker offered={GUEST_LANGUAGES} onChoose={loadText} />;
  return (
    <Page
      {...page}
      tools={
        <>
          {status}
          {!page.wide && languages}
          {/* The pointer acts as it goes down, so that a hurried tap counts even if it slips or comes twice. */}
          <button type="button" className="button exit" onPointerDown={quickExit} onClick={quickExit}>
            <DoorOpen size={18} />
            {text.guest.exit}
          </button>
        </>
      }
      footer={
        <>
          {page.wide && languages}
          <TranslationNote />
          {location.pathname === '/' && !page.wide && !isThroughOnion() && (
            <a href={SIGN_IN_PAGE}>{text.guest.signIn}</a>
          )}
        </>
      }
    />
  );
}
