import { formatAddress } from '../../../shared/base/address.ts';
import type { KeyChanged } from '../../base/failure.ts';
import type { CallState } from '../../phone/call/call-state.ts';
import { text } from '../../text/en.ts';
import { callText } from '../../text/en-call.ts';
import { links } from '../../text/en-links.ts';
import { formatDuration } from '../common/duration.ts';
import { FailureNotice, Notice } from '../common/notice.tsx';
import { SentMessages } from './sent-messages.tsx';
import { UnconfirmedTexts } from './unconfirmed.tsx';

interface Props {
  call: CallState;
  onDismiss(): void;
  onTrust(change: KeyChanged): Promise<void>;
}

/** How the last call ended. It stays in memory, whether or not a history is kept. */
export function LastCall(props: Props) {
  return (
    <>
      <Ending {...props} />
      <UnconfirmedTexts call={props.call} />
    </>
  );
}

function Ending({ call, onDismiss, onTrust }: Props) {
  const { peer, failure, outcome = 'finished', connectedAt, endedAt } = call;
  const messages = call.sent.length > 0 && <SentMessages sent={call.sent} />;
  if (failure) {
    return (
      <FailureNotice failure={failure} onDismiss={onDismiss} onTrust={onTrust}>
        {messages}
      </FailureNotice>
    );
  }
  const { transfer } = call.inCall;
  const title =
    peer.link?.line && outcome === 'answered_elsewhere' ? links.call.taken : text.outcomes[outcome];
  const facts = [
    peer.link?.label ?? (peer.user ? `${peer.user}@${peer.domain}` : text.call.hiddenFrom(peer.domain)),
    peer.link && links.call.guest(peer.link.line),
    !peer.verified && text.call.unverified,
    peer.trust === 'unproven' && text.trust.unproven,
    transfer?.status === 'done' && callText.transfer.status.done(formatAddress(transfer.target)),
    outcome === 'no_answer' && text.unanswered,
    connectedAt && endedAt && formatDuration(endedAt - connectedAt),
  ];
  return (
    <Notice title={title} detail={facts.filter(Boolean).join(' · ')} onDismiss={onDismiss}>
      {messages}
    </Notice>
  );
}
