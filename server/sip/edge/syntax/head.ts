import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { SyntaxErrorCode } from './errors.ts';
import { splitList, TOKEN, trimBlanks } from './grammar.ts';
import { canonicalName } from './header-names.ts';
import type { Header } from './message.ts';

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
function hasControl(line: string): boolean {
  return CONTROL.test(line) && CONTROL.test(line.replace(QUOTED_PAIR, ''));
}

/** Takes the unfolded text before the empty line. */
export function readHead(text: string): Head {
  const lines = text.split('\r\n');
  const start = readStartLine(lines[0] ?? '');
  const head: Head = { start, headers: [], contentLengths: [], fault: start ? undefined : 'bad-start-line' };
  const { headers } = head;

  for (let index = 1; index < lines.length && headers.length <= EDGE_LIMITS.headers; index++) {
    const line = lines[index] ?? '';
    const colon = line.indexOf(':');
    const written = trimBlanks(line, 0, colon);
    if (colon < 0 || !NAME.test(written) || hasControl(line)) {
      head.fault ??= 'bad-header';
      continue;
    }
    const name = canonicalName(written);
    const value = trimBlanks(line, colon + 1, line.length);
    if (name === 'Content-Length') head.contentLengths.push(value);
    else if (LISTS.has(name)) for (const item of splitList(value)) headers.push([name, item]);
    else if (SINGLE.has(name) && headers.some((seen) => seen[0] === name)) head.fault ??= 'repeated-header';
    else headers.push([name, value]);
  }
  if (headers.length > EDGE_LIMITS.headers) {
    headers.length = EDGE_LIMITS.headers;
    head.fault ??= 'too-many-headers';
  }
  return head;
}
