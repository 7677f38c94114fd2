/** drachtio-srf on an edge in its own process. `server/calls/` tests whole calls this way. */
import { once } from 'node:events';
import { Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FAILED_DIGEST_LIMITS } from '../../../shared/base/limits.ts';
import { startEdge } from '../edge/index.ts';
import { connectPeer, edgeOptions, eventually } from '../edge/testing/live.ts';
import { header, inDialog, request, SDP, wire } from '../edge/testing/messages.ts';
import { SrfClient } from './srf-client.ts';

async function start(onInvite) {
  const errors = [];
  const edge = await startEdge(edgeOptions({ control: undefined, onError: (error) => errors.push(error) }));
  const client = new SrfClient();
  client.engine.use('invite', (invite, reply) => onInvite(invite, reply, client.engine));
  client.attach(edge);
  onTestFinished(() => {
    client.close();
    return edge.close();
  });
  return { edge, client, errors, peer: await connectPeer('tcp', '127.0.0.1', edge.ports.tcp) };
}

test('the application reads a request as the library would have parsed it', async () => {
  const seen = [];
  const { peer } = await start((invite) => seen.push(invite));
  peer.send(request('INVITE', { s: 'compact', 'Sotto-Twice': ['a', 'b'] }, SDP));
  const [invite] = await eventually(() => expect(seen).toHaveLength(1) && seen);
  expect(invite.headers).toMatchObject({ subject: 'compact', 'sotto-twice': 'a,b' });
  expect(invite.getParsedHeader('from')).toMatchObject({
    uri: 'sip:alice@peer.test',
    params: { tag: 'alice' },
  });
  expect([invite.body, invite.protocol, invite.source_address]).toEqual([SDP, 'tcp', '127.0.0.1']);
});

test('a burst of requests is handed over in order, and never enough at once to pass for failed guesses', async () => {
  const [seen, open] = [[], new Set()];
  const { peer } = await start(async (invite) => {
    seen.push([invite.headers.subject, open.add(invite).size]);
    await Promise.resolve();
    open.delete(invite);
  });
  const subjects = Array.from({ length: 100 }, (_, index) => `${index}`);
  peer.send(subjects.map((Subject) => wire(request('INVITE', { Subject }))).join(''));
  await eventually(() => expect(seen.map(([subject]) => subject)).toEqual(subjects));
  expect(Math.max(...seen.map(([, size]) => size))).toBeLessThan(FAILED_DIGEST_LIMITS.source);
});

test.each([
  ['a line break in a value', { headers: { subject: 'a\r\nInjected: b' } }],
  ['a line break in a name', { headers: { 'a: b\r\nInjected': 'b' } }],
  ['too large a body', { body: 'é'.repeat(9000) }],
])('a response with %s becomes a 500', async (_, options) => {
  const { peer } = await start((_, reply) => reply.send(486, options));
  peer.send(request('INVITE'));
  expect(header(await peer.next(500), 'Injected')).toBeUndefined();
});

test('a request with a line break in its URI is not sent', async () => {
  const { client, edge } = await start(() => {});
  const options = { method: 'MESSAGE', proxy: 'sip:127.0.0.1:1', headers: {}, body: '' };
  const error = await new Promise((resolve) =>
    client.engine.request('sip:a.test\r\nInjected: b', options, resolve),
  );
  expect([error.message, edge.stats().transactions]).toEqual(['bad-start-line', 0]);
});

// A home looks its callee up only then, so that the time of the 180 does not depend on who that is.
test('a response is reported as sent only when it has left the process', async () => {
  const write = vi.spyOn(Socket.prototype, '_writeGeneric');
  onTestFinished(() => write.mockRestore());
  const sent = new EventTarget();
  let hadLeft;
  const { peer } = await start((_, reply) =>
    reply.send(180, {}, () => {
      hadLeft = JSON.stringify(write.mock.calls).includes('SIP/2.0 180');
      sent.dispatchEvent(new Event('sent'));
    }),
  );
  peer.send(request('INVITE'));
  await once(sent, 'sent');
  expect(hadLeft).toBe(true);
});

test('a fault in a listener is reported without its text, and closing ends the other calls', async () => {
  const { peer, client, errors } = await start((invite, reply, engine) =>
    engine.createUAS(invite, reply, { localSdp: SDP, headers: {} }, () => {
      throw new Error('alice');
    }),
  );
  peer.send(request('INVITE', {}, SDP));
  const answer = await peer.next(200);
  peer.send(inDialog(answer, 'ACK', 1));
  await eventually(() => expect(errors).toHaveLength(1));
  expect(errors[0].stack).not.toContain('alice');
  client.close();
  expect((await peer.next('BYE')).callId).toBe(answer.callId);
});
