import { useEffect, useEffectEvent, useState } from 'react';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { OwnersPage } from '../../../shared/links/page.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import { logoFrom } from '../../features/links/logo.ts';
import type { LinkView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { Field, TextArea } from '../common/fields.tsx';
import { useAttempt } from '../common/use-attempt.tsx';

/** The logo and text that guests see before they call. */
export function PageForm({ data, link }: { data: LinkManager; link: LinkView }) {
  const words = accountText.links.page;
  const [page, setPage] = useState<OwnersPage>();
  const [saved, setSaved] = useState<OwnersPage>();
  const { attempt, notice } = useAttempt();
  const load = useEffectEvent(() => attempt(data.pageOf(link).then(setPage)));
  useEffect(() => load(), []);
  if (!page) return notice || <small>{accountText.links.loading}</small>;
  const change = (part: Partial<OwnersPage>) => setPage((before) => before && { ...before, ...part });

  return (
    <>
      <small>{words.lead}</small>
      <Field
        type="file"
        accept="image/png,image/jpeg,image/webp,image/svg+xml"
        label={words.logo}
        hint={fill(words.logoHint, { megabytes: LINK_LIMITS.logoFileBytes / 1e6 })}
        onChange={({ target }) => {
          const [file] = target.files ?? [];
          if (file) attempt(logoFrom(file).then((logo) => change({ logo })));
        }}
      />
      {page.logo && (
        <div className="buttons">
          <img className="owners-logo" src={page.logo} alt={words.logo} />
          <button type="button" className="button quiet" onClick={() => change({ logo: undefined })}>
            {words.removeLogo}
          </button>
        </div>
      )}
      <TextArea
        label={words.text}
        hint={fill(words.textHint, { length: LINK_LIMITS.pageTextLength })}
        maxLength={LINK_LIMITS.pageTextLength}
        value={page.text}
        onChange={({ target }) => change({ text: target.value })}
      />
      {notice}
      <button
        type="button"
        className="button"
        onClick={() => attempt(data.setPage(link, page).then(() => setSaved(page)))}
      >
        {words.save}
      </button>
      <small aria-live="polite">{saved === page && words.saved}</small>
    </>
  );
}
