// The core and the control protocol on a fake clock, with flows that only record.

import { Flow } from '../base/flow.ts';
import { Timers } from '../base/timers.ts';
import { TIMER_RESOLUTION_MS } from '../base/timing.ts';
import { Session } from '../control/session.ts';
import { Core } from '../core/core.ts';
import { parseMessage } from '../syntax/parse.ts';
import { inDialog, kind, request, response, wire } from './messages.ts';

const rethrow = (error) => {
  throw error;
};

class FakeFlow extends Flow {
  sent = [];
  onSend;

  constructor(simulation, ...peer) {
    super(...peer);
    this.simulation = simulation;
  }

  send(text) {
    if (!this.open) return;
    this.sent.push({ ...parseMessage(Buffer.from(text)), text, at: this.simulation.now });
    this.onSend?.(text);
  }

  receive(message) {
    this.simulation.core.receive(Buffer.from(wire(message)), this);
  }

  /** What the edge has sent since the last call. */
  take() {
    return this.sent.splice(0);
  }

  kinds() {
    return this.take().map(kind);
  }

  close() {
    this.closed(rethrow);
  }
}

export function splitFrame(payload) {
  const end = payload.indexOf('\r\n');
  if (end < 0) return { fields: payload.split('|') };
  return { fields: payload.slice(0, end).split('|'), text: payload.slice(end + 2) };
}

/** The application's end of a control connection. */
class FakeApp {
  frames = [];
  congested = false;

  constructor({ core, network }) {
    this.session = new Session({ core, network, secret: 'test-secret', onBug: rethrow }, this);
  }

  send(payload) {
    this.frames.push(payload);
  }

  end() {}

  /** Sends a frame and returns the edge's answer to it. */
  command(payload) {
    this.session.receive(`id|${payload}`);
    const { fields, text } = splitFrame(this.frames.pop());
    if (!text) return { refusal: fields[4] };
    return { ...parseMessage(Buffer.from(text)), text, txn: fields[10], dialog: fields[11] };
  }

  sip(ids, startLine, headers = {}, body = '') {
    const lines = Object.entries({ ...headers, 'Content-Length': body.length }).map((h) => h.join(': '));
    return this.command(`sip|${ids}\r\n${[startLine, ...lines].join('\r\n')}\r\n\r\n${body}`);
  }

  respond({ txn }, status, headers, body) {
    return this.sip(`${txn}|`, `SIP/2.0 ${status} Because`, headers, body);
  }

  request(method, hop, headers, uri = 'sip:bob@peer.test') {
    return this.sip(`||${hop}`, `${method} ${uri} SIP/2.0`, headers);
  }

  inDialog({ dialog }, method) {
    return this.sip(`|${dialog}`, `${method} sip:placeholder SIP/2.0`);
  }

  cancel({ txn }) {
    return this.sip(`${txn}|`, 'CANCEL sip:placeholder SIP/2.0');
  }

  /** What the edge has passed up since the last call. */
  take() {
    return this.frames.splice(0).map((payload) => {
      const { fields, text } = splitFrame(payload);
      return { ...parseMessage(Buffer.from(text)), text, fields, txn: fields[8], dialog: fields[9] };
    });
  }

  kinds() {
    return this.take().map(kind);
  }
}

export class Simulation {
  now = 0;
  flows = [];
  dialled = [];
  timers = new Timers(() => this.now, rethrow);
  network = {
    advertisedHost: '127.0.0.1',
    ports: { udp: 15060, tcp: 15060, tls: 15061, ws: 15080, wss: 15443 },
    accepted: (transport, address, port) =>
      this.flows.findLast((f) => f.open && f.key === `${transport}|${address}|${port}`),
    dial: ({ transport, host, port }) => {
      const known = this.network.accepted(transport, host, port);
      this.dialled.push(transport === 'udp' && known ? known : this.flow(transport, port, host, true));
      return this.dialled.at(-1);
    },
  };
  core = new Core(this.network, this.timers);
  app = this.connectApp();

  connectApp(authenticate = true) {
    const app = new FakeApp(this);
    if (!authenticate) return app;
    app.command('authenticate|test-secret|');
    for (const method of ['invite', 'register', 'options', 'message']) app.command(`route|${method}`);
    return app;
  }

  flow(transport = 'udp', port = 40_000 + this.flows.length, address = '192.0.2.1', dialled = false) {
    this.flows.push(new FakeFlow(this, transport, address, port, dialled));
    return this.flows.at(-1);
  }

  advance(ms) {
    for (const end = this.now + ms; this.now < end; this.timers.run()) {
      this.now = Math.min(end, this.now + TIMER_RESOLUTION_MS);
    }
  }

  /** What is left of all calls. */
  get remains() {
    return { ...this.core.stats(), timers: this.timers.size };
  }

  /** Registers a Contact user on the flow, and gives the next hop that leads back over it. */
  register(flow, user = 'bob') {
    flow.receive(request('REGISTER', { Contact: `<sip:${user}@peer.test>` }));
    this.app.respond(this.app.take()[0], 200, { Expires: 600 });
    flow.take();
    return `sip:${flow.address}:${flow.port};transport=${flow.transport};ob`;
  }

  /** A peer's INVITE, which the application has been given. */
  ringIn(transport, headers) {
    const flow = this.flow(transport);
    const invite = request('INVITE', headers);
    flow.receive(invite);
    flow.take();
    return { flow, invite, offered: this.app.take()[0] };
  }

  /** A peer's call, answered and acknowledged. */
  callIn(transport, headers) {
    const { flow, invite, offered } = this.ringIn(transport, headers);
    const answer = this.app.respond(offered, 200);
    flow.receive(inDialog(answer, 'ACK', 1));
    flow.take();
    this.app.take();
    return { flow, invite, answer };
  }

  /** The application's INVITE, which a peer has received. */
  ringOut(transport) {
    const invite = this.app.request('INVITE', `sip:peer.test;transport=${transport}`);
    const flow = this.dialled.at(-1);
    flow.take();
    return { flow, invite };
  }

  /** The application's call, answered and acknowledged. */
  callOut(transport, headers) {
    const { flow, invite } = this.ringOut(transport);
    flow.receive(response(invite, 200, headers));
    const [answer] = this.app.take();
    this.app.inDialog(answer, 'ACK');
    return { flow, invite, answer, ack: flow.take()[0] };
  }
}

export const NOTHING = { transactions: 0, dialogs: 0, timers: 0 };
