import { responseHeaders } from '../syntax/build.ts';
import { headerValue, messageText } from '../syntax/message.ts';
import { randomBranch, randomToken } from '../syntax/random.ts';

export const SDP = 'v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=Grüße 🎧\r\nt=0 0\r\n';

const entries = (headers) =>
  Object.entries(headers).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]));

export const header = (message, name) => headerValue(message.headers, name);

/** A peer's request. `headers` replace the defaults; `undefined` removes one and an array repeats it. */
export function request(method, headers = {}, body = '', uri = 'sip:bob@edge.test') {
  const all = {
    Via: `SIP/2.0/UDP peer.test;branch=${randomBranch()}`,
    From: '<sip:alice@peer.test>;tag=alice',
    To: '<sip:bob@edge.test>',
    'Call-ID': randomToken(),
    CSeq: `1 ${method}`,
    Contact: '<sip:alice@peer.test>',
    ...headers,
  };
  return { method, uri, headers: entries(all), body };
}

/** A peer's response. */
export function response(to, status, headers = {}, { tag = 'bob', body = '' } = {}) {
  const added = entries({ Contact: '<sip:bob@peer.test>', ...headers });
  return {
    status,
    reason: 'Because',
    headers: [...responseHeaders(to.headers, to.toTag ? '' : tag), ...added],
    body,
  };
}

/** The caller's next request in the dialog that `answer` made. */
export function inDialog(answer, method, cseq, headers = {}) {
  const same = Object.fromEntries(['From', 'To', 'Call-ID'].map((name) => [name, header(answer, name)]));
  return request(method, { ...same, CSeq: `${cseq} ${method}`, ...headers });
}

/** The callee's next request in the dialog that its `answer` made. */
export function fromCallee(answer, method, cseq) {
  return inDialog(answer, method, cseq, { From: header(answer, 'To'), To: header(answer, 'From') });
}

export const wire = (message) =>
  typeof message === 'object' && 'headers' in message ? messageText(message) : message;

/** A method or a status. */
export const kind = (message) => message.status ?? message.method;
