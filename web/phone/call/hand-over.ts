/** A guest is handed to a colleague by a link that the colleague's browser makes for the purpose. */
import type { HandOverLink } from '../../../shared/call-keys/in-call.ts';
import type { Call } from './call.ts';
import { isAskedToTransfer, isOpen } from './in-call-state.ts';

/** A colleague is a named user, and not another guest. A guest can call only links on their own home. */
export const canTakeOver = ({ state: { phase, peer, inCall } }: Call, home: string): boolean =>
  phase === 'connected' &&
  peer.verified &&
  peer.user !== undefined &&
  !peer.link &&
  peer.domain === home &&
  inCall.accepts.includes('take-over');

/** Asks the colleague, and then the guest if the colleague gives a link. */
export function handToColleague(guest: Call, colleague: Call): void {
  if ([guest, colleague].some(({ state }) => isOpen(state.inCall.transfer))) return;
  if (!colleague.write({ type: 'take-over' })) return;
  const stop = colleague.subscribe(() => {
    const { transfer } = colleague.state.inCall;
    if (!transfer || isOpen(transfer)) return;
    stop();
    if (transfer.status !== 'done' || !transfer.given) return;
    // Meanwhile the guest may have been asked about another line.
    if (isOpen(guest.state.inCall.transfer)) return;
    // From here on, the guest's call shows how far it has come.
    if (guest.send({ type: 'hand-over', to: 'colleague', link: transfer.given }))
      colleague.dispatch({ type: 'dismissed', transfer });
  });
}

/** The colleague agrees. It never rejects. */
export async function takeOver(call: Call, makeLink: () => Promise<HandOverLink>): Promise<void> {
  const { inCall } = call.state;
  if (!isAskedToTransfer(inCall) || inCall.transfer?.type !== 'take-over') return;
  call.send({ type: 'transfer-result', result: 'agreed' });
  const link = await makeLink().catch(() => undefined);
  call.send({ type: 'transfer-result', result: link ? 'done' : 'failed', link });
}
