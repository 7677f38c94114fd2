import type { Call } from '../../phone/call/call.ts';
import { text } from '../../text/text.ts';
import { Consent } from '../../views/call/consent.tsx';
import { Notice } from '../../views/common/notice.tsx';
import type { GuestPhone } from './guest-phone.ts';

/** The question whether the guest would like to be handed on, and what has become of it. */
export function HandOverNotice({ call, phone }: { call: Call; phone: GuestPhone }) {
  const { transfer, dismissed } = call.state.inCall;
  if (phone.calls.behind) return <Notice {...text.handOver.calling} />;
  if (transfer?.type !== 'hand-over' || transfer === dismissed) return null;
  if (transfer.status === 'failed')
    return (
      <Notice
        warning
        {...text.handOver.failed}
        onDismiss={() => call.dispatch({ type: 'dismissed', transfer })}
      />
    );
  if (transfer.status !== 'asked') return null;
  return (
    <Consent
      title={text.handOver.question[transfer.to]}
      detail={text.handOver.detail}
      onAnswer={(allowed) =>
        allowed ? phone.acceptHandOver() : call.send({ type: 'transfer-result', result: 'refused' })
      }
    />
  );
}
