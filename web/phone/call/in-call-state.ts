/** What happens within a call once it is up: hold, text, files, video, transfer and who else is present. A pure reducer. */

import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type {
  GroupPerson,
  HandOverLink,
  InCallMessage,
  MessageOf,
} from '../../../shared/call-keys/in-call.ts';
import type { Failure } from '../../base/failure.ts';
import type { Picture } from '../media/video.ts';
import { type CallFile, type FileEvent, withOffer, withProgress, withStatus } from './file-state.ts';

type Side = 'here' | 'there';

export interface Text {
  /** Counts the call's texts from 1. */
  number: number;
  from: Side;
  body: string;
  /** Who wrote it, if it was passed on within a group. */
  by?: GroupPerson;
  /** If this side wrote it, which of the call's receipts confirms it, counted from 1. */
  receipt?: number;
}

/** `transfer` asks a user to dial, `hand-over` asks a guest to, and `take-over` asks a colleague for a link that the guest can dial. */
export type TransferRequest = MessageOf<'transfer' | 'hand-over' | 'take-over'>;

export type Transfer = TransferRequest & {
  /** The side that asked for it. */
  by: Side;
  status: 'asked' | 'withdrawn' | MessageOf<'transfer-result'>['result'];
  /** The answer to a `take-over`. */
  given?: HandOverLink;
};

export interface InCallState {
  /** The types of message that the other side takes. A desk phone takes none. */
  accepts: readonly string[];
  held: boolean;
  heldThere: boolean;
  /** `taken` is by their device, and `none` is a guest's choice to write. */
  microphoneThere: MessageOf<'microphone'>['state'];
  texts: Text[];
  /** The number of the last text that has been on the screen. */
  read: number;
  /** The person's own texts that wait for their receipts, the oldest first. */
  unconfirmed: Text[];
  /** Receipts for all texts that were sent, with those that were passed on within a group. */
  receipts: { expected: number; received: number };
  files: CallFile[];
  pictures: Picture[];
  /** The person's choice about the other side's video. Without one, only a guest's is hidden. */
  showsVideo?: boolean;
  transfer?: Transfer;
  /** The one whose notice was closed. A result replaces `transfer`, and so is shown. */
  dismissed?: Transfer;
  /** How often the other side has asked for one. */
  transfersAsked: number;
  /** What each side last said of a group that it mixes. */
  groups: Partial<Record<Side, MessageOf<'group'>>>;
  /** The last of the other side's questions about its group that the person answered. */
  answered?: number;
  /** Something that went wrong without ending the call. */
  trouble?: Failure;
}

export type InCallEvent =
  | FileEvent
  | { type: 'message'; from: Side; message: InCallMessage }
  | { type: 'held'; held: boolean }
  | { type: 'pictures'; pictures: Picture[] }
  | { type: 'shows_video'; shows: boolean }
  | { type: 'read'; number: number }
  | { type: 'dismissed'; transfer: Transfer }
  | { type: 'trouble'; trouble: Failure | undefined };

export const NOTHING_IN_CALL: InCallState = {
  accepts: [],
  held: false,
  heldThere: false,
  microphoneThere: 'on',
  texts: [],
  read: 0,
  unconfirmed: [],
  receipts: { expected: 0, received: 0 },
  files: [],
  pictures: [],
  transfersAsked: 0,
  groups: {},
};

export const isOpen = (transfer: Transfer | undefined): boolean =>
  transfer?.status === 'asked' || transfer?.status === 'agreed';

export const lastReceived = ({ texts }: InCallState): Text | undefined =>
  texts.findLast(({ from }) => from === 'there');

export const hasUnread = (inCall: InCallState): boolean => (lastReceived(inCall)?.number ?? 0) > inCall.read;

export const isAskedToTransfer = ({ transfer }: InCallState): boolean =>
  transfer?.by === 'there' && transfer.status === 'asked';

export const isTransferRequest = (message: InCallMessage): message is TransferRequest =>
  message.type === 'transfer' || message.type === 'hand-over' || message.type === 'take-over';

/** The person whom the other side would like to add, until this side has answered. */
export function openQuestion({ groups, answered }: InCallState): MessageOf<'group'>['asked'] {
  const asked = groups.there?.asked;
  return asked?.question === answered ? undefined : asked;
}

const isJoined = (group: MessageOf<'group'> | undefined): boolean =>
  group !== undefined && !group.waits && group.present.length > 0;

/** More than two people hear each other. */
export const isInGroup = ({ groups }: InCallState): boolean => Object.values(groups).some(isJoined);

export function reduceInCall(inCall: InCallState, event: InCallEvent): InCallState {
  switch (event.type) {
    case 'message':
      return { ...inCall, ...effectOf(inCall, event.from, event.message) };
    case 'file_moved':
      return { ...inCall, files: withProgress(inCall.files, event) };
    case 'held':
      return { ...inCall, held: event.held };
    case 'pictures':
      return { ...inCall, pictures: event.pictures };
    case 'shows_video':
      return { ...inCall, showsVideo: event.shows };
    case 'read':
      return { ...inCall, read: event.number };
    case 'dismissed':
      return { ...inCall, dismissed: event.transfer };
    case 'trouble':
      return { ...inCall, trouble: event.trouble };
  }
}

function effectOf(inCall: InCallState, from: Side, message: InCallMessage): Partial<InCallState> | undefined {
  const { texts, unconfirmed, receipts, transfer, transfersAsked } = inCall;
  switch (message.type) {
    case 'accepts':
      return { accepts: message.types };
    case 'hold':
      return from === 'there' ? { heldThere: message.held } : undefined;
    case 'microphone':
      return from === 'there' ? { microphoneThere: message.state } : undefined;
    case 'text': {
      // Only the side that mixes a group can say that someone else wrote a text.
      const by = inCall.groups[from] && message.by;
      const text: Text = { number: (texts.at(-1)?.number ?? 0) + 1, from, body: message.body };
      if (by) Object.assign(text, { from: 'there', by });
      const waits = from === 'here' && inCall.accepts.includes('receipt');
      const expected = receipts.expected + Number(waits);
      if (waits && !by) text.receipt = expected;
      return {
        texts: [...texts, text].slice(-CLIENT_LIMITS.texts),
        unconfirmed: text.receipt ? [...unconfirmed, text].slice(-CLIENT_LIMITS.texts) : unconfirmed,
        receipts: { ...receipts, expected },
      };
    }
    case 'file':
      return { files: withOffer(inCall.files, from, message) };
    case 'file-status':
      return { files: withStatus(inCall.files, from, message) };
    case 'receipt': {
      if (message.of !== 'text') return undefined;
      // The channel is reliable and ordered, so receipts come in the order of the texts.
      const received = Math.min(receipts.received + 1, receipts.expected);
      return {
        unconfirmed: unconfirmed.filter(({ receipt }) => receipt !== received),
        receipts: { ...receipts, received },
      };
    }
    case 'group': {
      const isOver = message.present.length === 0 && !message.asked;
      const groups = { ...inCall.groups, [from]: isOver ? undefined : message };
      // The side that mixes knows who is present, and a member cannot tell it otherwise.
      return { groups: isJoined(groups.here) ? { here: groups.here } : groups };
    }
    case 'group-answer':
      return from === 'here' ? { answered: message.question } : undefined;
    case 'hand-over':
    case 'take-over':
    case 'transfer': {
      const asked = transfersAsked + Number(from === 'there');
      // The address in a question never changes under the finger that is about to agree to it.
      if (isOpen(transfer) || (from === 'there' && asked > CLIENT_LIMITS.transfers)) return undefined;
      return { transfer: { ...message, by: from, status: 'asked' }, transfersAsked: asked };
    }
    case 'transfer-result': {
      // Only the side that was asked has a say. It may have agreed before a withdrawal reached it.
      if (!transfer || transfer.by === from) return undefined;
      const counts = (transfer.status === 'withdrawn' && message.result === 'agreed') || isOpen(transfer);
      return counts ? { transfer: { ...transfer, status: message.result, given: message.link } } : undefined;
    }
    case 'transfer-withdrawn':
      return transfer?.status === 'asked' && transfer.by === from
        ? { transfer: { ...transfer, status: 'withdrawn' } }
        : undefined;
    default:
      return undefined;
  }
}
