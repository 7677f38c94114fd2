import { Download, QrCode as QrIcon } from 'lucide-react';
import { useId, useState } from 'react';
import { renderSVG } from 'uqr';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { formatLink } from '../../../shared/links/link.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import type { LinkView } from '../../features/links/overview.ts';
import { links } from '../../text/en-links.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { Field, Form } from '../common/form.tsx';
import { QrCode } from '../common/qr-code.tsx';
import { useAttempt } from '../common/use-attempt.tsx';
import { Adder, Confirm, Select } from './controls.tsx';

const words = links.link;
/** A poster gets worn, so its code has more error correction than the screen's. */
const PRINTED = { ecc: 'Q', border: 4 } as const;
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** For a text that must not be blank. */
export const NAME = {
  required: true,
  pattern: '.*\\S.*',
  maxLength: LINK_LIMITS.textLength,
  autoComplete: 'off',
};

export function GreetingField() {
  return (
    <Field
      name="greeting"
      label={words.greeting}
      hint={words.greetingHint}
      maxLength={LINK_LIMITS.textLength}
      autoComplete="off"
    />
  );
}

interface Props {
  data: LinkManager;
  list: LinkView[];
  /** The id of the line that they belong to. */
  line?: string;
  /** Others can only share and pause. */
  owns: boolean;
}

export function LinkList({ data, list, line, owns }: Props) {
  const [shared, setShared] = useState<string>();

  async function add(field: (name: string) => string) {
    const [label, seconds] = [field('label').trim(), Number(field('seconds')) || undefined];
    setShared(
      await (line
        ? data.addLineLink(line, label, seconds)
        : data.addLink(label, field('greeting').trim(), seconds)),
    );
  }

  return (
    <>
      {list.length > 0 && (
        <ul className="entries">
          {list.map((link) => (
            <LinkRow
              key={link.alias}
              {...{ data, link, line, owns }}
              shared={link.alias === shared}
              onShare={() => setShared(link.alias === shared ? undefined : link.alias)}
            />
          ))}
        </ul>
      )}
      {owns && (
        <Adder label={words.add}>
          {(close) => (
            <Form submit={words.submit} working={links.working} action={(field) => add(field).then(close)}>
              <Field
                name="label"
                label={words.label}
                hint={line ? words.lineLabelHint : words.labelHint}
                {...NAME}
              />
              {!line && <GreetingField />}
              <Select name="seconds" label={words.lifetime}>
                {words.lifetimes.map(([label, seconds]) => (
                  <option key={seconds} value={seconds}>
                    {label}
                  </option>
                ))}
              </Select>
            </Form>
          )}
        </Adder>
      )}
    </>
  );
}

interface RowProps extends Omit<Props, 'list'> {
  link: LinkView;
  shared: boolean;
  onShare(): void;
}

function LinkRow({ data, link, line, owns, shared, onShare }: RowProps) {
  const { stored } = link;
  const { attempt, notice } = useAttempt();
  const id = useId();
  return (
    <li aria-labelledby={id} className={stored ? undefined : 'buttons'}>
      <p>
        <strong id={id}>{link.label}</strong>{' '}
        <small data-warns={!stored || stored.paused}>{stateOf(link)}</small>
      </p>
      <div className="buttons">
        {stored && (
          <>
            <button type="button" className="button" aria-expanded={shared} onClick={onShare}>
              <QrIcon size={18} />
              {words.share}
            </button>
            <button
              type="button"
              className="button quiet"
              onClick={() => attempt(data.pause(link.alias, !stored.paused))}
            >
              {stored.paused ? words.resume : words.pause}
            </button>
          </>
        )}
        {owns && stored && (
          <Confirm
            label={words.revoke}
            question={words.revoking}
            yes={words.revoked}
            act={() => data.revoke(link, line)}
          />
        )}
        {owns && !stored && (
          <button type="button" className="button quiet" onClick={() => attempt(data.revoke(link, line))}>
            {words.forget}
          </button>
        )}
      </div>
      {notice}
      {stored && shared && <Share url={formatLink(location.origin, link)} />}
    </li>
  );
}

function stateOf({ stored }: LinkView): string {
  if (!stored) return words.over;
  if (stored.paused) return words.paused;
  return stored.expires ? words.until(TIME.format(stored.expires * 1000)) : words.lasting;
}

function Share({ url }: { url: string }) {
  return (
    <div className="inset stack tight">
      <QrCode value={url} label={words.code} />
      <Field label={words.url} value={url} readOnly onFocus={({ target }) => target.select()} />
      <div className="buttons">
        <CopyButton value={url} />
        <a
          className="button"
          download="link.svg"
          href={`data:image/svg+xml,${encodeURIComponent(renderSVG(url, PRINTED))}`}
        >
          <Download size={18} />
          {words.save}
        </a>
      </div>
    </div>
  );
}
