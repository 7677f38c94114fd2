import { useState } from 'react';
import { SHORT_PREFIX, SIGN_IN_PAGE } from '../../../shared/api/pages.ts';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { BARE, SHORT_NAME } from '../../../shared/links/api.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import type { LinkView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { SaveButton } from '../common/failure-notice.tsx';
import { Choice, Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { Notice } from '../common/notice.tsx';

/** `origin` is the home's own, because an entry would read a short name. */
export function ShortAddress({ data, link, origin }: { data: LinkManager; link: LinkView; origin: string }) {
  const words = accountText.links.short;
  const host = origin.replace(/^\w+:\/\//, '');
  const [isBare, setBare] = useState(false);
  const [name, setName] = useState('');
  const published = link.stored?.short;

  if (published !== undefined) {
    const url = published === BARE ? `${origin}/` : origin + SHORT_PREFIX + published;
    return (
      <>
        <Field label={words.url} value={url} readOnly />
        <div className="buttons">
          <CopyButton value={url} />
          <SaveButton label={words.withdraw} save={() => data.withdraw(link)} />
        </div>
      </>
    );
  }
  const bare = fill(words.bare, { host, signIn: host + SIGN_IN_PAGE });
  return (
    <Form
      submit={words.submit}
      working={accountText.links.working}
      action={() => data.publish(link, isBare ? BARE : name)}
    >
      <Notice warning {...words.warning} />
      <Field
        label={words.name}
        hint={fill(words.nameHint, {
          prefix: host + SHORT_PREFIX,
          least: 2,
          most: LINK_LIMITS.shortNameLength,
        })}
        required
        pattern={SHORT_NAME}
        autoComplete="off"
        disabled={isBare}
        value={name}
        onChange={({ target }) => setName(target.value.trim().toLowerCase())}
      />
      <Choice
        type="checkbox"
        label={bare.title}
        detail={bare.detail}
        checked={isBare}
        onChange={({ target }) => setBare(target.checked)}
      />
    </Form>
  );
}
