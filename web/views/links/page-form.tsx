import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import { logoFrom } from '../../features/links/logo.ts';
import type { LinkView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { Field, TextArea } from '../common/fields.tsx';
import { Editor } from './editor.tsx';

/** The logo and text that guests see before they call. */
export function PageForm({ data, link }: { data: LinkManager; link: LinkView }) {
  const words = accountText.links.page;
  return (
    <Editor load={() => data.pageOf(link)} save={(page) => data.setPage(link, page)} submit={words.save}>
      {(page, change, attempt) => (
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
        </>
      )}
    </Editor>
  );
}
