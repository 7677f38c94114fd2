// The productions of RFC 3261 §25.1 that the edge reads, for unfolded lines. Every pattern is anchored and
// has no two ways to match the same text, so the time taken is linear in the input.

export const TOKEN = "[\\w.!%*+`'~-]+";
const WS = '[ \\t]*';
const QUOTED = '"(?:[^"\\\\]|\\\\[\\x00-\\x7f])*"';
const HOST = '[\\w.-]+|\\[[\\da-fA-F:.]+\\]';
const VALUE = `[\\w.!%*+\`'~:[\\]-]+|${QUOTED}`;
const PARAMS = `(?:${WS};${WS}${TOKEN}(?:${WS}=${WS}(?:${VALUE}))?)*`;
const UNRESERVED = "\\w.!~*'()%\\-";
const PARAM_CHAR = `${UNRESERVED}[\\]/:&+$`;

const PARAM = new RegExp(`${WS};${WS}(${TOKEN})(?:${WS}=${WS}(${VALUE}))?`, 'gy');
const ADDRESS = new RegExp(
  `^(?:(?:${QUOTED}|${TOKEN}(?:[ \\t]+${TOKEN})*)?${WS}<([^<>\\s]+)>|([^\\s;,?<>"]+))(${PARAMS})$`,
);
const VIA = new RegExp(
  `^SIP${WS}/${WS}2\\.0${WS}/${WS}${TOKEN}[ \\t]+(${HOST})(?:${WS}:${WS}(\\d{1,5}))?(${PARAMS})$`,
  'i',
);
const SIP_URI = new RegExp(
  `^(sips?):(?:([${UNRESERVED}&=+$,;?/]+)(?::[${UNRESERVED}&=+$,]*)?@)?(${HOST})(?::(\\d{1,5}))?` +
    `((?:;[${PARAM_CHAR}]+(?:=[${PARAM_CHAR}=]+)?)*)(\\?[${UNRESERVED}[\\]/?:+$=&]+)?$`,
  'i',
);
const OTHER_URI = new RegExp(`^(?!sips?:)[a-z][a-z\\d+.-]*:[${UNRESERVED};/?:@&=+$,[\\]]+$`, 'i');
/** What nearly every From, To and Contact is. One pass reads it, which matters because a pseudonym is long. */
const PLAIN_ADDRESS = /^<(sip:(?:[\w.~-]+@)?[\w.-]+(?::\d{1,5})?(?:;\w+=\w+)?)>(;tag=[\w.-]+)?$/;
const PLAIN_VIA = /^SIP\/2\.0\/[A-Z]+ ([a-z\d.-]+)(?::(\d{1,5}))?((?:;rport)?;branch=([\w.-]+)(?:;rport)?)$/;
const MAX_PORT = 65_535;

export interface SipUri {
  secure: boolean;
  /** As written, escapes included; empty if there is none. */
  user: string;
  /** In lower case, and without brackets if it is an IPv6 address. */
  host: string;
  port: number | undefined;
  params: string;
  headers: string;
}

export interface Address {
  uri: string;
  params: string;
}

export interface Via {
  host: string;
  port: number | undefined;
  branch: string;
  params: string;
}

const bareHost = (host = '') => (host.startsWith('[') ? host.slice(1, -1) : host).toLowerCase();

export function hostPort(host: string, port: number): string {
  return host.includes(':') && !host.startsWith('[') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** RFC 3261 §19.1.1. */
export function parseUri(text: string): SipUri | undefined {
  const match = SIP_URI.exec(text);
  if (!match) return undefined;
  const port = match[4] === undefined ? undefined : Number(match[4]);
  if (port !== undefined && (port === 0 || port > MAX_PORT)) return undefined;
  return {
    secure: match[1]?.length === 'sips'.length,
    user: match[2] ?? '',
    host: bareHost(match[3]),
    port,
    params: match[5] ?? '',
    headers: match[6] ?? '',
  };
}

export function uriParam(uri: SipUri, name: string): string | undefined {
  for (const pair of uri.params.toLowerCase().split(';')) {
    if (pair === name || pair.startsWith(`${name}=`)) return pair.slice(name.length + 1);
  }
  return undefined;
}

/** RFC 3261 §19.1.1, table 1: a Request-URI carries no headers. */
export function isRequestUri(text: string): boolean {
  return parseUri(text)?.headers === '' || OTHER_URI.test(text);
}

/** A name-addr or addr-spec with its header parameters, RFC 3261 §20.10. */
export function parseAddress(text: string): Address | undefined {
  const plain = PLAIN_ADDRESS.exec(text);
  if (plain) return { uri: plain[1] ?? '', params: plain[2] ?? '' };
  const match = ADDRESS.exec(text);
  const uri = match?.[1] ?? match?.[2];
  if (uri === undefined || !(SIP_URI.test(uri) || OTHER_URI.test(uri))) return undefined;
  return { uri, params: match?.[3] ?? '' };
}

/** The SIP URI in a Contact or Route value. */
export function addressUri(text: string): SipUri | undefined {
  return parseUri(parseAddress(text)?.uri ?? '');
}

/** The tag of a From or To. It is empty if there is none, and undefined if the value is malformed. */
export function tagOf(text: string): string | undefined {
  if (PLAIN_ADDRESS.test(text)) return text.slice(text.lastIndexOf('>') + '>;tag='.length);
  const address = parseAddress(text);
  return address && (param(address.params, 'tag') ?? '');
}

/** RFC 3261 §20.42. */
export function parseVia(text: string): Via | undefined {
  const match = PLAIN_VIA.exec(text) ?? VIA.exec(text);
  if (!match) return undefined;
  const params = match[3] ?? '';
  const port = match[2] === undefined ? undefined : Number(match[2]);
  return { host: bareHost(match[1]), port, branch: match[4] ?? param(params, 'branch') ?? '', params };
}

/** A header parameter, empty if it has no value. The last of its name counts, as in drachtio-srf. */
export function param(params: string, name: string): string | undefined {
  let value: string | undefined;
  PARAM.lastIndex = 0;
  for (let match = PARAM.exec(params); match; match = PARAM.exec(params)) {
    if (match[1]?.toLowerCase() === name) value = match[2] ?? '';
  }
  return value;
}

export function withoutParams(params: string, ...names: string[]): string {
  return params.replace(PARAM, (whole, name: string) => (names.includes(name.toLowerCase()) ? '' : whole));
}

const isBlank = (char: string | undefined) => char === ' ' || char === '\t';

/** A slice without the blanks around it. `trim` would also take Unicode spaces, which to SIP are text. */
export function trimBlanks(text: string, start: number, end: number): string {
  while (start < end && isBlank(text[start])) start++;
  while (end > start && isBlank(text[end - 1])) end--;
  return text.slice(start, end);
}

/** RFC 3261 §7.3.1: splits at the commas that are outside quotes and angle brackets. */
export function splitList(text: string): string[] {
  if (!text.includes(',')) return [text];
  const items = [];
  let start = 0;
  let closer = '';
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (closer === '"' && char === '\\') index++;
    else if (closer) closer = char === closer ? '' : closer;
    else if (char === '"') closer = '"';
    else if (char === '<') closer = '>';
    else if (char === ',') {
      items.push(trimBlanks(text, start, index));
      start = index + 1;
    }
  }
  items.push(trimBlanks(text, start, text.length));
  return items;
}
