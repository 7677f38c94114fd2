/** A scripted SIP phone that speaks every mode, and lets a test change any part of a request. */
import { randomUUID } from 'node:crypto';
import { sealingKeyOf } from '../../shared/federation/domain-document.ts';
import { LIFETIME } from '../../shared/sealed-id/format.ts';
import { SEALS } from '../../shared/sealed-id/modes.ts';
import { bindingOf, seal } from '../../shared/sealed-id/seal.ts';
import {
  cnonceFor,
  digestSecret,
  formatCredentials,
  parseChallenges,
  responder,
} from '../../shared/sip/digest.ts';
import { now } from '../base/clock.ts';
import { HASHES, sha256 } from '../base/hashes.ts';
import { connectWire } from './wire.ts';

export const sdp = (name = randomUUID()) =>
  `v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=${name} é\r\nt=0 0\r\nm=audio 9 RTP/AVP 0\r\n`;

export const sealFor = (home, suite, claim) =>
  seal({ expires: now() + LIFETIME, ...claim }, home.name, sealingKeyOf(home.document, suite, now()));

export const targetFor = async ({ home, user }, body, { suite = 'ecies', ...claim } = {}) =>
  sealFor(home, suite, { user, binding: await bindingOf('INVITE', body), ...claim });

function text(startLine, headers, body = '') {
  const all = {
    ...headers,
    'Content-Type': headers['Content-Type'] ?? (body && 'application/sdp'),
    'Content-Length': `${Buffer.byteLength(body)}`,
  };
  const lines = Object.entries(all).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return [startLine, ...lines, '', body].join('\r\n');
}

export async function connectPhone(
  home,
  credentials,
  { transport = 'tcp', mode = 'plain', algorithm = 'SHA-256', localAddress, channel },
) {
  const wire = await connectWire(home, { transport, localAddress, channel });
  const { username: user, realm } = credentials;
  const Contact = `<sip:line@handset.invalid;transport=${transport}>`;
  let sequence = 0;

  function send({ method, uri, body, headers, branch = randomUUID(), cseq = ++sequence }) {
    const Via = `SIP/2.0/${transport.toUpperCase()} handset.invalid;branch=z9hG4bK${branch}`;
    const all = { Via, 'Max-Forwards': '70', CSeq: `${cseq} ${method}`, Contact, ...headers };
    wire.send(text(`${method} ${uri} SIP/2.0`, all, body));
    const response = (wanted) => wire.next((m) => m.cseq === cseq && m.method === method && wanted(m.status));
    return {
      request: { method, uri, body, headers },
      ringing: () => response((status) => status === 180),
      cancel: () => send({ method: 'CANCEL', uri, body: '', headers, branch, cseq }),
      async final() {
        const final = await response((status) => status >= 200);
        const ack = { method: 'ACK', uri, body: '', headers: { ...headers, To: final.get('To') }, cseq };
        if (method === 'INVITE') send(final.status < 300 ? ack : { ...ack, branch });
        return final;
      },
    };
  }

  async function ticket() {
    const { id, tickets } = await (await home.api('/api/v1/tickets', { as: credentials })).json();
    const secret = Buffer.from(digestSecret(sha256, user, realm, credentials.password), 'hex');
    return { suite: 'aes', id, ticket: tickets[0], secret };
  }

  async function ownName() {
    const suite = SEALS[mode].caller;
    if (suite === 'aes') return seal({ user, expires: now() + LIFETIME }, realm, await ticket());
    return suite ? sealFor(home, suite, { user }) : user;
  }

  /** Gets a challenge, and gives the request that answers it, not yet sent. */
  async function authorize({
    method,
    uri,
    to,
    body = '',
    from,
    headers,
    password = credentials.password,
    digest,
    tied = false,
  }) {
    const username = from ?? (await ownName());
    const self = `<sip:${username}@${realm}>`;
    const dialog = {
      From: `${self};tag=${randomUUID()}`,
      To: to ?? self,
      'Call-ID': randomUUID(),
      ...headers,
    };
    const challenged = await send({ method, uri, body, headers: dialog }).final();
    const [asked, answered] =
      method === 'REGISTER'
        ? ['WWW-Authenticate', 'Authorization']
        : ['Proxy-Authenticate', 'Proxy-Authorization'];
    const challenge = parseChallenges(challenged.all(asked).join()).find(
      (one) => one.algorithm === algorithm,
    );
    const hash = HASHES[algorithm];
    const cnonce = tied ? cnonceFor(hash, username, challenge.nonce) : randomUUID();
    const fields = { ...challenge, username, uri, nc: '00000001', cnonce, ...digest };
    const response = responder(hash, method, fields)(digestSecret(hash, user, realm, password));
    return {
      method,
      uri,
      body,
      headers: { ...dialog, [answered]: formatCredentials({ ...fields, response }) },
    };
  }

  async function prepareCall(callee, { body = sdp(), target = undefined, ...options } = {}) {
    const suite = SEALS[mode].callee;
    const name = target ?? (suite ? await targetFor(callee, body, { suite }) : callee.user);
    const uri = `sip:${name}@${callee.home.name}`;
    return authorize({ method: 'INVITE', uri, to: `<${uri}>`, body, ...options });
  }

  const prepareRegister = (options = {}) =>
    authorize({ method: 'REGISTER', uri: `sip:${realm}`, ...options });
  const tagged = (to) => (to.includes(';tag=') ? to : `${to};tag=callee`);

  return {
    ...wire,
    home,
    user,
    credentials,
    ticket,
    prepareCall,
    prepareRegister,
    write: wire.send,
    send,
    register: async (options = {}) => send(await prepareRegister(options)).final(),
    call: async (callee, options = {}) => send(await prepareCall(callee, options)),
    receive: (method) => wire.next((m) => m.method === method && !m.status),
    rings: () => wire.seen.filter((m) => m.method === 'INVITE' && !m.status).length,

    respond(request, status, body = '', extra = {}) {
      const copied = Object.fromEntries(['From', 'Call-ID', 'CSeq'].map((name) => [name, request.get(name)]));
      const headers = {
        Via: request.all('Via').join(),
        To: tagged(request.get('To')),
        ...copied,
        Contact,
        ...extra,
      };
      wire.send(text(`SIP/2.0 ${status} Because`, headers, body));
    },

    /** A request in the dialog that `opener`, a received INVITE or 200, belongs to. */
    inDialog(opener, method, body = '', { headers = {}, cseq = undefined } = {}) {
      const ends = [opener.get('From'), tagged(opener.get('To'))];
      const [From, To] = opener.status ? ends : ends.reverse();
      const uri = /<(.*)>/.exec(opener.get('Contact'))[1];
      return send({ method, uri, body, cseq, headers: { From, To, 'Call-ID': opener.callId, ...headers } });
    },
  };
}

/** Places a call and answers it. Gives the INVITE that the callee got and the 200 that the caller got. */
export async function connect(caller, callee, options = {}) {
  const call = await caller.call(callee, options);
  const invite = await callee.receive('INVITE');
  callee.respond(invite, 180);
  await call.ringing();
  callee.respond(invite, 200, sdp('answer'));
  const answer = await call.final();
  await callee.receive('ACK');
  return { call, invite, answer };
}

/** Rings for the next INVITE, and then declines it as a person would. Gives the INVITE. */
export async function decline(callee) {
  const invite = await callee.receive('INVITE');
  for (const status of [180, 603]) callee.respond(invite, status);
  return invite;
}

/** Places a call, answers it and hangs up. */
export async function talk(caller, callee, options = {}) {
  const messages = await connect(caller, callee, options);
  await caller.inDialog(messages.answer, 'BYE').final();
  callee.respond(await callee.receive('BYE'), 200);
  return messages;
}
