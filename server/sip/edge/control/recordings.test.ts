// Replays what drachtio-server 0.9.10 exchanged with an application. The application's frames go in as they
// were, each message that the server passed up goes in from the network, and the edge's frames must match.

import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { siblingRequest } from '../syntax/build.ts';
import { parseAddress } from '../syntax/grammar.ts';
import { parseMessage } from '../syntax/parse.ts';
import { header } from '../testing/messages.ts';
import { Simulation, splitFrame } from '../testing/simulation.ts';

const VECTORS = new URL('../testing/vectors/', import.meta.url);
/** The recording reaches its WebSocket client by Contact. The edge never does, so it is given a next hop. */
const BY_CONTACT = /\|sip\|\|(?=\r\nINVITE \S+\.invalid)/;
const NEXT_HOP = '|sip|||sip:127.0.0.1:48056;transport=wss;ob';

const parse = (text) => parseMessage(Buffer.from(text));

/** Where a frame that carries a message has its fields. */
function readFrame(payload) {
  const { fields, text } = splitFrame(payload);
  if (!text) return { outline: fields.slice(1, 4).concat(fields[4] === 'pong' || []) };
  const message = parse(text);
  const echo = fields[1] === 'response';
  const [origin, size, , address, port, , txn, dialog] = fields.slice(echo ? 4 : 2);
  const peer = origin === 'network' || message.status ? [address, port] : [];
  const outline = [
    ...fields.slice(1, echo ? 4 : 2),
    origin,
    ...peer,
    size === '0',
    dialog === '',
    fields.length,
  ];
  return {
    outline,
    message,
    text,
    txn,
    dialog,
    port: Number(port),
    fromPeer: origin === 'network' && size !== '0',
  };
}

/** A message without the differences that the edge makes on purpose. */
function essence({ uri, status, method, headers, body }) {
  const addsContact = status < 200 || (status && method === 'UPDATE');
  const compared = headers.filter(([name]) => !(addsContact && name === 'Contact'));
  const lines = compared.map(([name, value]) => {
    if (name === 'To') return `To: ${parseAddress(value).uri.split(';')[0]} ${/;tag=.*/.exec(value)}`;
    if (name === 'From') return `From: ${value.replace(/127\.0\.0\.1:\d+|;transport=\w+|[<>]/g, '')}`;
    return `${name}: ${value.replace(/;received=127\.0\.0\.1|;transport=udp/, '')}`;
  });
  return { uri, status, body, lines: lines.sort() };
}

class Replay {
  sim = new Simulation();
  /** The identifiers that the server chose, and the edge's in their place. */
  #ids = new Map();
  #sequences = new Map();
  #flows = new Map();
  #invites = new Map();

  constructor() {
    for (const port of [15101, 15102]) this.#flow('UDP', port);
  }

  fromApp(payload) {
    if (payload.includes('|authenticate|')) this.sim.app = this.sim.connectApp(false);
    const [line] = payload.split('\r\n', 1);
    const ids = line.split('|').map((field) => this.#ids.get(field) ?? field);
    this.sim.app.session.receive(
      (ids.join('|') + this.#translate(payload.slice(line.length))).replace(BY_CONTACT, NEXT_HOP),
    );
  }

  toApp(payload) {
    const { frames } = this.sim.app;
    const recorded = readFrame(payload);
    if (recorded.fromPeer) this.#fromNetwork(recorded);
    else if (frames.length === 0) this.sim.advance(32_000);
    // The real server answers the frames of one read in any order.
    const [, kind, id] = payload.split('|');
    const index = frames.findIndex((frame) => frame.includes(kind === 'sip' ? '|sip|' : `|response|${id}|`));
    const actual = readFrame(frames.splice(index, 1)[0]);
    expect(actual.outline, payload).toEqual(recorded.outline);
    if (!recorded.message) return;
    this.#learn(recorded, actual);
    expect(essence(actual.message)).toEqual(essence(parse(this.#translate(recorded.text))));
  }

  #flow(transport, port) {
    if (!this.#flows.has(port))
      this.#flows.set(port, this.sim.flow(transport.toLowerCase(), port, '127.0.0.1'));
    return this.#flows.get(port);
  }

  #fromNetwork({ message, text, port }) {
    this.#flow(/Via: SIP\/2\.0\/(\w+)/.exec(text)[1], port).receive(this.#translate(text));
    if (message.method === 'INVITE' && !message.status) this.#invites.set(message.via.branch, message);
  }

  #learn(recorded, actual) {
    const [theirs, ours] = [recorded.message, actual.message];
    const pairs = ['callId', 'fromTag', 'toTag'].map((name) => [theirs[name], ours[name]]);
    pairs.push([theirs.via.branch, ours.via.branch]);
    if (!['ACK', 'CANCEL'].includes(theirs.method)) pairs.push([recorded.txn, actual.txn]);
    if (theirs.status === 200 && theirs.method === 'INVITE') pairs.push([recorded.dialog, actual.dialog]);
    for (const [old, fresh] of pairs) if (old && !this.#ids.has(old)) this.#ids.set(old, fresh);
    if (this.#ids.has(recorded.dialog)) expect(actual.dialog).toBe(this.#ids.get(recorded.dialog));
    if (!recorded.fromPeer && !theirs.status) this.#sequences.set(theirs.via.branch, ours.cseq);

    // The server absorbed the ACK of a failure, so the recording lacks it.
    const invite = theirs.status >= 300 && this.#invites.get(theirs.via.branch);
    if (invite) this.#flows.get(recorded.port).receive(siblingRequest(invite, 'ACK', header(ours, 'To')));
  }

  #translate(text) {
    const cseq = this.#sequences.get(/branch=([\w-]+)/.exec(text)?.[1]);
    const renamed = text.replace(/(?<=tag=|branch=|Call-ID: )[\w-]+/g, (old) => this.#ids.get(old) ?? old);
    return cseq ? renamed.replace(/CSeq: \d+/, `CSeq: ${cseq}`) : renamed;
  }
}

const readLines = (name) => readFileSync(new URL(name, VECTORS), 'utf8').trim().split('\n');

/** The last recording begins in the middle of a call. Its start is that of another call, under these names. */
function missingStart() {
  const names = {
    u2tuaEwGTRcf: 'uMn4-tEcXm9m',
    uEnRC9: 'uxKH8G',
    Zr9eSUKv7jF1g: 'e042KHgHvrXSe',
    '4ea14307': '4f4b280a',
    yFgpQ02raaSeN: 'DQBajpZDZF76j',
  };
  const lines = readLines('03-call-caller-bye.jsonl');
  const start = lines.slice(
    0,
    lines.findIndex((line) => line.includes('BYE sip:')),
  );
  return start.map((line) =>
    line.replace(new RegExp(Object.keys(names).join('|'), 'g'), (old) => names[old]),
  );
}

test.each(readdirSync(VECTORS))('%s', (name) => {
  const replay = new Replay();
  for (const line of [...(name.startsWith('13') ? missingStart() : []), ...readLines(name)]) {
    const { dir, frame } = JSON.parse(line);
    const payload = frame.slice(frame.indexOf('#') + 1);
    if (dir === 'app>server') replay.fromApp(payload);
    else replay.toApp(payload);
  }
  expect(replay.sim.app.frames).toEqual([]);
});
