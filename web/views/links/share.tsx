import { Download } from 'lucide-react';
import { renderSVG } from 'uqr';
import { formatLink } from '../../../shared/links/link.ts';
import { isAtEntry } from '../../base/homes.ts';
import type { Account } from '../../features/account/account.ts';
import type { LinkView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { Field } from '../common/fields.tsx';
import { QrCode } from '../common/qr-code.tsx';
import { Expander } from './controls.tsx';
import { MessageSettingsForm } from './message-settings.tsx';
import { PageForm } from './page-form.tsx';
import { ShortAddress } from './short-address.tsx';
import { useWayIn } from './way-in.tsx';

/** A poster gets worn, so its code has more error correction than the screen's. */
const PRINTED = { ecc: 'Q', border: 4 } as const;

const BUTTON_STYLE =
  'display:inline-block;padding:.75em 1.5em;border-radius:2em;background:#17594d;color:#fff;font:600 1em system-ui,sans-serif;text-decoration:none';

/** With `noreferrer`, the home does not learn from which page a guest came. */
function buttonFor(url: string): string {
  const button = Object.assign(document.createElement('a'), { href: url, rel: 'noreferrer' });
  button.textContent = accountText.links.button.label;
  return button.outerHTML.replace('<a ', `<a style="${BUTTON_STYLE}" `);
}

/** The ways to hand a link out. Only its owners can change what guests see. */
export function Share({ account, link, owns }: { account: Account; link: LinkView; owns: boolean }) {
  const data = account.links;
  const { onion, entries } = account.phone.state.service ?? {};
  const { links } = accountText;
  const { url, choice } = useWayIn(link, entries);
  const button = buttonFor(url);
  return (
    <div className="inset stack tight">
      {choice}
      <QrCode value={url} label={links.link.code} />
      <Field label={links.link.url} value={url} readOnly onFocus={({ target }) => target.select()} />
      <div className="buttons">
        <CopyButton value={url} />
        <a
          className="button"
          download="link.svg"
          href={`data:image/svg+xml,${encodeURIComponent(renderSVG(url, PRINTED))}`}
        >
          <Download size={18} />
          {links.link.save}
        </a>
      </div>
      <Expander label={links.button.open}>
        <Field
          label={links.button.code}
          hint={links.button.hint}
          value={button}
          readOnly
          onFocus={({ target }) => target.select()}
        />
        <CopyButton value={button} />
      </Expander>
      {onion && (
        <Expander label={links.onion.open}>
          <Field label={links.onion.url} hint={links.onion.hint} value={formatLink(onion, link)} readOnly />
          <CopyButton value={formatLink(onion, link)} />
        </Expander>
      )}
      {owns && (
        <>
          <Expander label={links.messages.open}>
            <MessageSettingsForm inbox={account.inbox} alias={link.alias} />
          </Expander>
          <Expander label={links.page.open}>
            <PageForm data={data} link={link} />
          </Expander>
          <Expander label={links.short.open}>
            <ShortAddress
              data={data}
              link={link}
              origin={(isAtEntry() && entries?.direct) || location.origin}
            />
          </Expander>
        </>
      )}
    </div>
  );
}
