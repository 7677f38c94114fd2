import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { SyntaxErrorCode } from './errors.ts';
import { splitList, TOKEN, trimBlanks } from './grammar.ts';
import { canonicalName, knownName } from './header-names.ts';
import { type Header, headerValue } from './message.ts';

const CRLF = '\r\n';
const NAME = new RegExp(`^${TOKEN}$`);
const REQUEST_LINE = new RegExp(`^(${TOKEN}) (\\S+) SIP/(\\d+\\.\\d+)$`, 'i');
const STATUS_LINE = /^SIP\/2\.0 ([1-6]\d\d)(?: ([\t -~\u0080-\uffff]*))?$/i;
const CONTROL = /[^\t -~\u0080-\uffff]/;
const QUOTED_PAIR = /\\[^\r\n]/g;

/** These lists become one header for each item, so that the first header is the topmost item. */
const LISTS = new Set(['Via', 'Route', 'Record-Route', 'Contact']);
/** RFC 3261 §7.3.1: only a comma-separated list may be repeated. */
const SINGLE = new Set(['From', 'To', 'Call-ID', 'CSeq', 'Max-Forwards', 'Content-Type', 'Expires']);

export type StartLine = { method: string; uri: string; version: string } | { status: number; reason: string };

/** The lines of a message, cut into names and values. Reading goes on after a fault, so a 400 can be built. */
export interface Head {
  start: StartLine | undefined;
  headers: Header[];
  contentLengths: string[];
  fault: SyntaxErrorCode | undefined;
}

function readStartLine(line: string): StartLine | undefined {
  const [, method, uri, version] = REQUEST_LINE.exec(line) ?? [];
  if (method && uri && version) return { method, uri, version };
  const [, status, reason = ''] = STATUS_LINE.exec(line) ?? [];
  return status ? { status: Number(status), reason } : undefined;
}

/** RFC 3261 §25.1: a control character may appear only behind a backslash, and CR and LF not even there. */
function hasControl(text: string): boolean {
  return CONTROL.test(text) && CONTROL.test(text.replace(QUOTED_PAIR, ''));
}

/** Takes a name and a value without the blanks around them. */
export function addHeader(head: Head, written: string, value: string): void {
  const { headers } = head;
  const name = knownName(written) ?? (NAME.test(written) && canonicalName(written));
  if (!name || hasControl(value)) head.fault ??= 'bad-header';
  else if (name === 'Content-Length') head.contentLengths.push(value);
  else if (LISTS.has(name)) for (const item of splitList(value)) headers.push([name, item]);
  else if (SINGLE.has(name) && headerValue(headers, name) !== undefined) head.fault ??= 'repeated-header';
  else headers.push([name, value]);
  if (headers.length <= EDGE_LIMITS.headers) return;
  headers.length = EDGE_LIMITS.headers;
  head.fault ??= 'too-many-headers';
}

function lineEnd(text: string, from: number): number {
  const end = text.indexOf(CRLF, from);
  return end < 0 ? text.length : end;
}

/** Takes the unfolded text before the empty line. */
export function readHead(text: string): Head {
  let end = lineEnd(text, 0);
  const start = readStartLine(text.slice(0, end));
  const head: Head = { start, headers: [], contentLengths: [], fault: start ? undefined : 'bad-start-line' };
  while (end < text.length) {
    const first = end + CRLF.length;
    end = lineEnd(text, first);
    let colon = first;
    while (colon < end && text[colon] !== ':') colon++;
    if (colon === end) head.fault ??= 'bad-header';
    else addHeader(head, trimBlanks(text, first, colon), trimBlanks(text, colon + 1, end));
  }
  return head;
}
