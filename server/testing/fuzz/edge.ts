/** The whole edge on a fake clock, with a call in each state. `$name` in an input stands for a part of one. */
import assert from 'node:assert/strict';
import SrfMessage from 'drachtio-srf/lib/sip-parser/message.js';
import { parseDraft } from '../../sip/edge/control/draft.ts';
import { header } from '../../sip/edge/testing/messages.ts';
import { NOTHING, Simulation, splitFrame } from '../../sip/edge/testing/simulation.ts';
import { lines, unlessTooLarge } from './sip.ts';

const INPUTS_PER_EDGE = 25;

function startEdge() {
  const sim = new Simulation();
  const [up, ringing, calling] = [sim.callIn('tcp'), sim.ringIn('udp'), sim.ringOut('udp')];
  const part = (message, ...names) => names.map((name) => `${name}: ${header(message, name)}`).join('\r\n');
  const parts = {
    up: part(up.answer, 'From', 'To', 'Call-ID'),
    ringing: part(ringing.invite, 'Via', 'From', 'To', 'Call-ID'),
    calling: part(calling.invite, 'Via', 'From', 'Call-ID'),
    dialog: up.answer.dialog,
    offered: ringing.offered.txn,
    sent: calling.invite.txn,
  };
  const sent = [];
  const record = (flow) => Object.assign(flow, { send: (text) => sent.push(text) });
  const { dial } = sim.network;
  sim.network.dial = (hop) => record(dial(hop));
  const flows = { up: up.flow, ringing: ringing.flow, calling: calling.flow };
  Object.values(flows).forEach(record);
  return { sim, parts, flows, sent, inputs: 0 };
}

/** Gives the edge of the moment to `feed`. Once its application has gone, each must forget everything. */
function onAnEdge(feed) {
  let edge;
  return (input) => {
    if (edge?.inputs === INPUTS_PER_EDGE) {
      const { sim } = edge;
      edge = undefined;
      sim.app.session.close();
      for (let steps = 0; steps < 12; steps++, sim.timers.run()) sim.now += 40_000;
      assert.deepEqual(sim.remains, NOTHING);
    }
    edge ??= startEdge();
    edge.inputs++;
    edge.sent.length = edge.sim.app.frames.length = 0;
    const text = input.toString('latin1');
    const filled = text.replace(/\$([a-z]+)/g, (all, name) =>
      Object.hasOwn(edge.parts, name) ? edge.parts[name] : all,
    );
    return feed(
      edge,
      Buffer.from(filled, 'latin1'),
      edge.flows[/\$(ringing|calling)/.exec(text)?.[1] ?? 'up'],
    );
  };
}

const VIA = 'Via: SIP/2.0/TCP peer.test;branch=z9hG4bK1;rport';
const NEW = `${VIA}\nFrom: "A" <sip:a@peer.test>;tag=1\nTo: <sip:b@edge.test>`;
const CONTACT = 'Contact: <sip:a@peer.test:5060;transport=tcp>';

export const edge = {
  'the edge, from the network': {
    samples: [
      `INVITE sip:b@edge.test SIP/2.0\n${NEW}\ni: 1\nCSeq: 1 INVITE\n${CONTACT}\nRecord-Route: <sip:p.test;lr>\n\nv=0`,
      `REGISTER sip:edge.test SIP/2.0\n${NEW}\ni: 2\nCSeq: 1 REGISTER\n${CONTACT};expires=60\nExpires: 9\n\n`,
      `MESSAGE sip:b@edge.test SIP/2.0\n${NEW}\ni: 3\nCSeq: 1 MESSAGE\nc: multipart/mixed;boundary=b\n\n--b\n\nhi\n--b--`,
      `INVITE sip:edge.test SIP/2.0\n${VIA}\n$up\nCSeq: 2 INVITE\n${CONTACT}\n\n`,
      `BYE sip:edge.test SIP/2.0\n${VIA.toLowerCase()}\n$up\nCSeq: 3 BYE\n\n`,
      'CANCEL sip:bob@edge.test SIP/2.0\n$ringing\nCSeq: 1 CANCEL\n\n',
      `SIP/2.0 200 OK\n$calling\nTo: <sip:bob@peer.test>;tag=2\nCSeq: 1 INVITE\n${CONTACT}\nRecord-Route: <sip:p.test>\n\n`,
    ].map(lines),
    oneIn: 5,
    read: onAnEdge(({ sim, sent }, input, flow) => {
      sim.core.receive(input, flow);
      assert.ok(sent.join('').length < 3 * input.length + 2000);
      const frames = sim.app.frames.splice(0).map(splitFrame);
      for (const { fields, text } of frames) {
        // drachtio-srf reads these at once, outside any `try` of ours.
        const message = new SrfMessage(text);
        for (const name of ['via', 'from', 'to', 'cseq']) assert.ok(message.getParsedHeader(name));
        const answer = 'SIP/2.0 200 OK\r\nContent-Length: 0\r\n\r\n';
        if (message.type === 'request') sim.app.session.receive(`1|sip|${fields[8]}|\r\n${answer}`);
      }
      return frames.length > 0;
    }),
  },
  'the edge, from the application': {
    samples: [
      'sip|$offered|\nSIP/2.0 200 OK\ncontact: <sip:localhost>\nwww-authenticate: Digest a="b", c=d,Basic e=f',
      'sip|||sip:peer.test;transport=tls\nINVITE sip:b@h SIP/2.0\nfrom: "A" <sip:a@localhost>\ncseq: 7 INVITE',
      'sip|||\nMESSAGE sip:b@h:5070 SIP/2.0\nto: <sip:b@h>\ncall-id: 1\nroute: <sip:p.test;lr>\nmax-forwards: 9',
      'sip||$dialog\nINFO sip:placeholder SIP/2.0\nsubject: é',
      'sip|$sent|\nCANCEL sip:placeholder SIP/2.0\nreason: SIP;cause=200',
      'sip||$dialog\nBYE sip:placeholder SIP/2.0',
    ]
      .map((head) => lines(`1|${head}\nContent-Length: 0\n\n`))
      .concat('2|route|notify', '3|ping'),
    oneIn: 5,
    read: onAnEdge(({ sim, sent }, input) => {
      sim.app.session.receive(input.toString());
      // Values are the application's own affair, but each message must be whole, and only one.
      for (const text of sent) unlessTooLarge(parseDraft, text);
      return splitFrame(sim.app.frames.at(-1)).fields[3] === 'OK';
    }),
  },
};
