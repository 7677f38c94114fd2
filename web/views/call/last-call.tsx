import type { KeyChanged } from '../../base/failure.ts';
import type { CallState } from '../../phone/call/call-state.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { formatDuration } from '../common/duration.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Notice } from '../common/notice.tsx';
import { CallDetails } from './call-details.tsx';
import { CallFiles } from './call-files.tsx';
import { guestOf } from './peer.tsx';
import { progressOf } from './transfer.tsx';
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
      <CallFiles files={props.call.inCall.files} />
    </>
  );
}

function Ending({ call, onDismiss, onTrust }: Props) {
  const { peer, failure, outcome = 'finished', connectedAt, endedAt } = call;
  const messages = call.sent.length > 0 && <CallDetails call={call} />;
  if (failure) {
    return (
      <FailureNotice failure={failure} onDismiss={onDismiss} onTrust={onTrust}>
        {messages}
      </FailureNotice>
    );
  }
  const { transfer } = call.inCall;
  const title =
    peer.link?.line && outcome === 'answered_elsewhere'
      ? accountText.links.call.taken
      : accountText.outcomes[outcome];
  const facts = [
    peer.link?.label ??
      (peer.user
        ? `${peer.user}@${peer.domain}`
        : fill(accountText.call.hiddenFrom, { domain: peer.domain })),
    peer.link && guestOf(peer.link),
    !peer.verified && accountText.call.unverified,
    peer.trust === 'unproven' && accountText.trust.unproven,
    transfer?.status === 'done' && transfer.type !== 'take-over' && progressOf(transfer),
    outcome === 'no_answer' && accountText.unanswered,
    connectedAt && endedAt && formatDuration(endedAt - connectedAt),
  ];
  return (
    <Notice title={title} detail={facts.filter(Boolean).join(' · ')} onDismiss={onDismiss}>
      {messages}
    </Notice>
  );
}
