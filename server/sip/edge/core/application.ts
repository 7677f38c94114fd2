import type { Flow } from '../base/flow.ts';
import type { SipMessage } from '../syntax/message.ts';

/** A message that the edge has completed and sent. */
export interface Sent {
  message: SipMessage;
  flow: Flow;
  transactionId: string;
  dialogId: string;
}

/** The transaction user, as the core sees it. No method calls back into the core. */
export interface Application {
  /** True while it is too far behind to be given new work. */
  readonly congested: boolean;
  /** A request outside any dialog. */
  offer(request: SipMessage, source: Flow, transactionId: string): void;
  /** Any other message from the network, or a CANCEL that stands for a caller who has gone. */
  deliver(message: SipMessage, source: Flow, transactionId: string, dialogId: string): void;
  /** A final response that the edge made up. */
  failed(response: SipMessage, flow: Flow, transactionId: string, dialogId: string): void;
  /** The BYE with which the edge itself ended a dialog. */
  hungUp(bye: SipMessage, flow: Flow, dialogId: string): void;
}

const REFUSALS = {
  'unknown-transaction': 'unable to find transaction',
  // drachtio-srf turns these words into ENODIALOG.
  'unknown-dialog': 'unable to find dialog',
  'nothing-to-acknowledge': 'no 2xx awaits an ACK',
  'bad-next-hop': 'the next hop is not a SIP URI with a known transport',
  unsupported: 'not supported',
} as const;

/** Something that the application asked for and the edge will not do. */
export class RefusedError extends Error {
  override readonly name = 'RefusedError';
  readonly code: keyof typeof REFUSALS;

  constructor(code: keyof typeof REFUSALS) {
    super(REFUSALS[code]);
    this.code = code;
  }
}

/** Opaque, free of `|`, and different for each fork of an INVITE. */
export function dialogIdOf(transactionId: string, toTag: string): string {
  return `${transactionId}.${Buffer.from(toTag).toString('base64url')}`;
}
