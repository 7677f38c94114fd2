import { expect, test } from 'vitest';
import { newAliasKey, toAlias } from '../../../shared/relay/alias.ts';
import { concealed, firstCandidate, transportsOf, withAliases, withGathered } from './candidates.ts';

const KEY = newAliasKey();
const ALIAS = toAlias(KEY, { ip: '203.0.113.5', port: 16_400 });
/** As the browser has it. */
const aliased = (candidate: string) => candidate.replace('203.0.113.5 16400', `${ALIAS.ip} ${ALIAS.port}`);

const description = (...candidates: string[]) =>
  `v=0
o=- 1 2 IN IP4 127.0.0.1
s=-
t=0 0
m=audio 50000 UDP/TLS/RTP/SAVPF 111
c=IN IP4 192.0.2.7
a=rtcp:50001 IN IP4 192.0.2.7
${candidates.map((candidate) => `a=candidate:${candidate}\n`).join('')}a=end-of-candidates
m=application 50002 UDP/DTLS/SCTP webrtc-datachannel
c=IN IP4 192.0.2.7
`.replaceAll('\n', '\r\n');

const OVER_UDP =
  '3052712 1 udp 50340095 203.0.113.5 16400 typ relay raddr 192.0.2.7 rport 50000 generation 0';
const OVER_TLS = '0 1 UDP 8331263 203.0.113.5 16400 typ relay raddr 203.0.113.5 rport 16400 network-cost 900';
const HOST = '77 1 udp 2122194687 192.0.2.7 50000 typ host';

test('only the exit is left, in words that are the same for every user and transport', () => {
  const sdp = concealed(description(HOST, aliased(OVER_UDP), OVER_UDP), KEY);
  expect(sdp).toBe(concealed(description(aliased(OVER_TLS)), KEY));
  expect(sdp).not.toMatch(/192\.0\.2\.7|5000\d/);
  expect(sdp).toContain('m=audio 16400 UDP/TLS/RTP/SAVPF 111\r\nc=IN IP4 203.0.113.5\r\n');
  expect(sdp.match(/a=candidate.*/g)).toEqual([
    'a=candidate:1 1 udp 16777215 203.0.113.5 16400 typ relay raddr 0.0.0.0 rport 9',
  ]);
});

test('without a relay candidate nothing leaves', () => {
  expect(() => concealed(description(HOST), KEY)).toThrow('relay_failed');
});

test("the other side's candidates get aliases, and those that are names are dropped", () => {
  const sdp = description(HOST.replace('192.0.2.7', 'watcher.example'), OVER_UDP);
  expect(withAliases(sdp, KEY, 1)).not.toContain('watcher');
  expect(firstCandidate(withAliases(sdp, KEY, 1))).toEqual({ address: ALIAS.ip, port: ALIAS.port });
  expect(firstCandidate(description())).toBeUndefined();
});

test('so are those before the first section', () => {
  const sdp = description().replace('m=', 'a=candidate:1 1 udp 1 watcher.local 9 typ host\r\nm=');
  expect(withAliases(sdp, KEY, 1)).not.toContain('watcher');
});

test("a relayed browser's candidate ranks higher on each new path, and a desk phone's keep their order", () => {
  const relayed = concealed(description(aliased(OVER_UDP)), KEY);
  const priorityOn = (path: number, sdp: string) => withAliases(sdp, KEY, path).match(/(?<= udp )\d+/)[0];
  expect([1, 2].map((path) => priorityOn(path, relayed))).toEqual(['1', '2']);
  expect(priorityOn(2, description(HOST))).toBe(HOST.split(' ')[3]);
});

test('whatever makes a browser gather anew changes the transports, and a hold does not', () => {
  const sdp = description(HOST).replace('t=0 0\r\n', '$&a=ice-ufrag:name\r\na=ice-pwd:secret\r\n');
  expect(transportsOf(`${sdp}a=sendonly\r\n`)).toBe(transportsOf(sdp));
  for (const changed of [
    sdp.replace('ufrag:name', 'ufrag:other'),
    sdp.replace('pwd:secret', 'pwd:other'),
    `${sdp}a=ice-ufrag:other\r\n`,
    `${sdp}m=audio 9 UDP/TLS/RTP/SAVPF 111\r\n`,
  ]) {
    expect(transportsOf(changed)).not.toBe(transportsOf(sdp));
  }
});

test('a description that has lost its candidates gets them back, but none of an earlier path', () => {
  const gathered = ['old', 'new'].map((usernameFragment, port) => ({
    usernameFragment,
    candidate: `candidate:1 1 udp 1 192.0.2.1 ${port} typ relay generation 0 ufrag ${usernameFragment} network-id 1`,
  }));
  const whole = withGathered('m=audio\r\na=ice-ufrag:new\r\n', gathered);
  expect(whole).toBe(
    'm=audio\r\na=candidate:1 1 udp 1 192.0.2.1 1 typ relay generation 0 network-id 1\r\na=ice-ufrag:new\r\n',
  );
  expect(withGathered(whole, gathered)).toBe(whole);
});
