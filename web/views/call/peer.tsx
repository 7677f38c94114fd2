import type { CallState } from '../../phone/call/call-state.ts';
import { text } from '../../text/en.ts';
import { links } from '../../text/en-links.ts';
import { initialOf, useContactName } from '../common/contact-name.ts';
import { Tilde } from '../common/page.tsx';

const words = text.call;

type Props = { call: CallState };

export function Portrait({ call }: Props) {
  const name = useContactName(call) ?? call.peer.user;
  return (
    <div className="portrait" aria-hidden="true">
      {name ? initialOf(name) : <Tilde />}
    </div>
  );
}

export function PeerName({ call }: Props) {
  const { peer } = call;
  const name = useContactName(call);
  if (name)
    return (
      <>
        {name} <small>{`${peer.user}@${peer.domain}`}</small>
      </>
    );
  const { link, greeting } = peer;
  if (link || greeting) {
    return (
      <>
        {link?.label ?? greeting} <small>{link ? links.call.guest(link.line) : peer.domain}</small>
      </>
    );
  }
  return (
    <>
      {peer.user ?? words.hidden}
      <small>{peer.user ? `@${peer.domain}` : ` ${words.from(peer.domain)}`}</small>
    </>
  );
}

/** What stands behind the name, and what the call lacks. */
export function PeerFacts({ call: { peer, path, endToEnd } }: Props) {
  return (
    <>
      {!peer.verified && <p className="chip seen">{words.unverified}</p>}
      {path === 'direct' && <p className="chip seen">{words.direct}</p>}
      {!endToEnd && <p className="chip seen">{words.notEndToEnd}</p>}
      {peer.trust && (
        <p className={peer.trust === 'unproven' ? 'chip seen' : 'chip'}>{text.trust[peer.trust]}</p>
      )}
    </>
  );
}
