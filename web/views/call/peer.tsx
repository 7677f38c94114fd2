import type { CallState, PeerLink } from '../../phone/call/call-state.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { initialOf, useContactName } from '../common/contact-name.ts';
import { Tilde } from '../common/page.tsx';

type Props = { call: CallState };

export const guestOf = ({ line }: PeerLink): string =>
  line ? fill(accountText.links.call.guestOnLine, { line }) : accountText.links.call.guest;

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
        <bdi>{name}</bdi> <small>{`${peer.user}@${peer.domain}`}</small>
      </>
    );
  const { link } = peer;
  if (link) {
    return (
      <>
        <bdi>{link.label}</bdi> <small>{guestOf(link)}</small>
      </>
    );
  }
  return (
    <>
      {peer.user ?? accountText.call.hidden}
      <small>
        {peer.user ? (
          <bdi dir="ltr">@{peer.domain}</bdi>
        ) : (
          ` ${fill(accountText.call.from, { domain: peer.domain })}`
        )}
      </small>
    </>
  );
}

/** What stands behind the name, and what the call lacks. */
export function PeerFacts({ call: { peer, path, endToEnd } }: Props) {
  return (
    <>
      {!peer.verified && <p className="chip seen">{accountText.call.unverified}</p>}
      {path === 'direct' && <p className="chip seen">{accountText.call.direct}</p>}
      {!endToEnd && <p className="chip seen">{accountText.call.notEndToEnd}</p>}
      {peer.trust && (
        <p className={peer.trust === 'unproven' ? 'chip seen' : 'chip'}>{accountText.trust[peer.trust]}</p>
      )}
    </>
  );
}
