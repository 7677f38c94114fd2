import SrfMessage from 'drachtio-srf/lib/sip-parser/message.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { serializeMessage } from '../syntax/message.ts';
import { lowerLimits } from '../testing/limits.ts';
import { header, inDialog, request, SDP, wire } from '../testing/messages.ts';
import { Simulation } from '../testing/simulation.ts';
import { encodeFrame, FrameDecoder } from './frames.ts';

test('frames survive any cut of the stream', () => {
  const payloads = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }));
  const property = fc.property(payloads, fc.integer({ min: 1, max: 40 }), (sent, size) => {
    const bytes = Buffer.from(sent.map(encodeFrame).join(''));
    const decoder = new FrameDecoder();
    const received = [];
    for (let at = 0; at < bytes.length; at += size)
      decoder.push(bytes.subarray(at, at + size), (p) => received.push(p));
    expect(received).toEqual(sent);
  });
  fc.assert(property, { seed: 1 });
});

describe('from the application', () => {
  test.each([
    [{ Subject: 'a\nEvil: 1' }, 'bad-header'],
    [{ Subject: 'a\rEvil: 1' }, 'bad-header'],
    [{ Subject: 'a\r\n folded' }, 'bad-header'],
    [{ Subject: 'a\r\n\r\nBYE sip:x SIP/2.0' }, 'bad-length'],
    [{ To: '<sip:a@b>\r\nTo: <sip:c@d>' }, 'repeated-header'],
    [{ From: 'nonsense' }, 'bad-header'],
    [{ Subject: 'x'.repeat(EDGE_LIMITS.messageBytes) }, 'too-large'],
  ])('a request is refused: case %#', (headers, code) => {
    const sim = new Simulation();
    expect(sim.app.request('OPTIONS', 'sip:a.test', headers).refusal).toBe(code);
    expect(sim.dialled.flatMap(({ sent }) => sent)).toEqual([]);
  });

  test('a refused final response becomes a 500, and a refused BYE still ends its dialog', () => {
    const sim = new Simulation();
    const [ringing, call] = [sim.ringIn('tcp'), sim.callIn('tcp')];
    sim.app.respond(ringing.offered, 486, { Warning: 'a\nb' });
    sim.app.sip(`|${call.answer.dialog}`, 'BYE sip:placeholder SIP/2.0', { Reason: 'a\nb' });
    expect([ringing.flow.kinds(), call.flow.kinds()]).toEqual([[500], ['BYE']]);
  });

  test('names are capitalised, and nothing names the software', () => {
    const { headers } = new Simulation().app.request('INVITE', 'sip:a.test', {
      'sealed-id': 1,
      'min-se': 90,
    });
    expect(headers.map(([name]) => name).join(' ')).toBe(
      'Via Max-Forwards From To Call-ID CSeq Sealed-ID Min-SE Contact',
    );
  });

  test('proxy mode is refused', () => {
    expect(new Simulation().app.command('proxy|1').refusal).toBe('not supported');
  });
});

describe('from the network', () => {
  test.each([
    ['a binary body', request('MESSAGE', {}, Buffer.of(0xff)), 415],
    ['an endless Content-Type', request('MESSAGE', { 'Content-Type': `multipart/${';'.repeat(999)}` }), 415],
    ['an INVITE without Contact', request('INVITE', { Contact: undefined }), 400],
    ['an INVITE with a wildcard Contact', request('INVITE', { Contact: '*' }), 400],
    ['an unknown scheme', request('OPTIONS', {}, '', 'http://a.test/'), 416],
    ['an escaped method', request('RE%47ISTER'), 501],
    ['an UPDATE outside a dialog', request('UPDATE'), 481],
  ])('%s is answered by the edge', (_name, message, status) => {
    const sim = new Simulation();
    const flow = sim.flow();
    sim.core.receive(Buffer.from(serializeMessage(message)), flow);
    expect([flow.kinds(), sim.app.kinds()]).toEqual([[status], []]);
  });

  test('an escaped header name cannot pose as From', () => {
    const { offered } = new Simulation().ringIn('udp', { '%46rom': '<sip:boss@edge.test>' });
    expect(new SrfMessage(offered.text).get('From')).toBe('<sip:alice@peer.test>;tag=alice');
  });

  test('whatever reaches drachtio-srf, it reads as the edge did', () => {
    const headers = {
      'Call-ID': 'a|b',
      Via: 'SIP/2.0/UDP p.test;branch=z9hG4bK1',
      From: '"A" <sip:a@p.test>;tag=1',
    };
    const valid = wire(request('INVITE', { ...headers, 'Content-Type': 'application/sdp' }, SDP));
    const pieces = fc.constantFrom(
      ...'|%;,:<>"\\ \t\r\n\0\u2028\u00a0é=@',
      '\r\n',
      '\r\n ',
      ';tag=x',
      '%46',
      '',
    );
    const edits = fc.array(fc.tuple(fc.nat(valid.length), fc.nat(2), pieces), { maxLength: 3 });
    let delivered = 0;
    const property = fc.property(edits, (changes) => {
      const sim = new Simulation();
      const flow = sim.flow();
      flow.send = () => {};
      flow.receive(
        changes.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), valid),
      );
      for (const ours of sim.app.take()) {
        const theirs = new SrfMessage(ours.text);
        expect(ours.fields).toHaveLength(13);
        expect([theirs.method, theirs.uri, theirs.body]).toEqual([ours.method, ours.uri, ours.body]);
        for (const name of ['From', 'To', 'Call-ID', 'CSeq'])
          expect(theirs.get(name)).toBe(header(ours, name));
        for (const name of ['From', 'To', 'Contact', 'CSeq'])
          expect(theirs.getParsedHeader(name)).toBeDefined();
        delivered++;
      }
    });
    fc.assert(property, { seed: 2, numRuns: 4000 });
    expect(delivered).toBeGreaterThan(1000);
  });
});

describe('under load', () => {
  test.each(['transactions', 'transactionBytes', 'dialogs'])(
    'at the limit of %s, calls can only end',
    (name) => {
      const sim = new Simulation();
      const { flow, answer } = sim.callIn('udp');
      lowerLimits({ [name]: 1 });
      flow.receive(request('INVITE'));
      flow.receive(inDialog(answer, 'BYE', 2));
      expect([flow.kinds(), sim.app.kinds()]).toEqual([[503], ['BYE']]);
    },
  );

  test('a congested application gets no new requests', () => {
    const sim = new Simulation();
    const flow = sim.flow();
    sim.app.congested = true;
    flow.receive(request('OPTIONS'));
    expect(flow.kinds()).toEqual([503]);
  });

  test('answers to malformed requests are rationed', () => {
    const sim = new Simulation();
    const flow = sim.flow();
    lowerLimits({ statelessRepliesPerSecond: 2 });
    for (const ms of [0, 0, 0, 1000]) {
      sim.advance(ms);
      flow.receive(request('OPTIONS', { 'Max-Forwards': 256 }));
    }
    expect(flow.sent.map(({ at }) => at)).toEqual([0, 0, 1000]);
  });
});
