/** All that the page says is worked out here, from the text of the messages. The proxy has nothing else. */

import { decodeEnvelope } from '../../../shared/sealed-id/format.ts';
import { type Mode, modeOf } from '../../../shared/sealed-id/modes.ts';

export interface Message {
  /** When it reached the proxy, in Unix milliseconds. */
  at: number;
  text: string;
}

export interface Party {
  /** A clear ID or a pseudonym. */
  user: string;
  domain: string;
  sealed: boolean;
}

export interface Call {
  id: string;
  at: number;
  caller: Party;
  callee: Party;
  mode: Mode;
  state: 'calling' | 'ringing' | 'answered' | 'ended' | 'unanswered';
  /** From the ICE candidates of both sides. */
  addresses: string[];
  messages: Message[];
}

export interface Piece {
  text: string;
  offset: number;
  kind?: 'clear' | 'sealed' | 'address';
}

const URI_USER = /(?<=sips?:)[^\s@<>;:]+(?=@)/;
const CANDIDATE_ADDRESS = /(?<=^a=candidate:(?:\S+ ){4})\S+/gm;
const MARKED = new RegExp(`(${URI_USER.source})|${CANDIDATE_ADDRESS.source}`, 'gm');

const header = (text: string, name: string) => new RegExp(`^${name}: *(.*)`, 'im').exec(text)?.[1] ?? '';
const suiteOf = (user: string) => decodeEnvelope(user)?.suite;

function partyIn(text: string, name: 'From' | 'To'): Party {
  const [, user = '', domain = ''] = /sips?:(?:([^@>]*)@)?([^:;>]*)/.exec(header(text, name)) ?? [];
  return { user, domain, sealed: suiteOf(user) !== undefined };
}

/** `INVITE`, or `180 Ringing`. */
export const titleOf = ({ text }: Message): string =>
  /^SIP\/2\.0 (.*)|^(\S+)/.exec(text)?.slice(1).join('') ?? '';

/** The domain that sent a message. */
export const senderOf = ({ text }: Message): string =>
  partyIn(text, text.startsWith('SIP/') ? 'To' : 'From').domain;

function stateOf(messages: Message[]): Call['state'] {
  if (messages.some(({ text }) => text.startsWith('BYE '))) return 'ended';
  const statuses = messages
    .filter(({ text }) => header(text, 'CSeq').endsWith('INVITE'))
    .map((message) => Number.parseInt(titleOf(message), 10));
  const final = statuses.find((status) => status >= 200);
  if (final) return final < 300 ? 'answered' : 'unanswered';
  return statuses.includes(180) ? 'ringing' : 'calling';
}

/** Newest first. A call whose first INVITE has left the history is left out. */
export function callsIn(history: Message[]): Call[] {
  const dialogs = new Map<string, [Message, ...Message[]]>();
  for (const message of history) {
    const { text } = message;
    const id = header(text, 'Call-ID');
    if (dialogs.has(id)) dialogs.get(id)?.push(message);
    else if (text.startsWith('INVITE ') && !header(text, 'To').includes(';tag=')) dialogs.set(id, [message]);
  }
  return Array.from(dialogs, ([id, messages]): Call => {
    const [{ at, text }] = messages;
    const [caller, callee] = [partyIn(text, 'From'), partyIn(text, 'To')];
    const mode = modeOf(suiteOf(caller.user), suiteOf(callee.user));
    const addresses = new Set(messages.flatMap((message) => message.text.match(CANDIDATE_ADDRESS) ?? []));
    return { id, at, caller, callee, mode, state: stateOf(messages), addresses: [...addresses], messages };
  }).reverse();
}

/** Cuts a message into pieces that join to the same text. */
export function highlight(text: string): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const { 0: match, 1: user, index } of text.matchAll(MARKED)) {
    const kind = user === undefined ? 'address' : suiteOf(user) ? 'sealed' : 'clear';
    pieces.push({ text: text.slice(end, index), offset: end }, { text: match, offset: index, kind });
    end = index + match.length;
  }
  return [...pieces, { text: text.slice(end), offset: end }];
}
