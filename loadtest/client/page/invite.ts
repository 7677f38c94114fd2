/** Prepares INVITEs with the client's own code, and sends none. */
import { Inviter } from 'sip.js';
import type { Mode } from '../../../shared/sealed-id/modes.ts';
import { formatChallenge } from '../../../shared/sip/digest.ts';
import { newVault } from '../../../shared/vault/vault.ts';
import { Documents, pinDomain } from '../../../web/phone/home/documents.ts';
import type { Home, Keyring } from '../../../web/phone/home/home.ts';
import { Pseudonyms } from '../../../web/phone/home/pseudonyms.ts';
import { Connection, uriOf } from '../../../web/phone/sip/connection.ts';
import { sendAuthenticated } from '../../../web/phone/sip/digest.ts';
import { randomToken } from '../../../web/phone/sip/random.ts';
import type { Answers, InvitePage } from '../page-api.ts';

const SCRIPT_STEPS = 5_000_000;
const PBKDF2 = { name: 'PBKDF2', hash: 'SHA-256', salt: new Uint8Array(16), iterations: 100_000 };

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function preparerOf({ credentials, service, document, tickets, offer }: Answers) {
  // The rest of a home and a keyring has no part in an INVITE's names.
  const home = {
    credentials,
    socketUrl: 'ws://sotto.invalid',
    document: async (_) => document,
    tickets: async () => structuredClone(tickets),
  } as Home;
  const vault = await newVault();
  const keyring = {
    read: async () => vault,
    async pin({ issuer }) {
      if (issuer) pinDomain(vault, issuer);
      return vault;
    },
  } as Keyring;
  const pseudonyms = new Pseudonyms(home, new Documents(home, keyring));
  const { agent } = new Connection(home, { onInvite() {}, onSent() {} });
  const { realm } = credentials;
  const challenge = formatChallenge({ realm, nonce: randomToken(), algorithm: 'SHA-256', stale: false });
  const target = { user: 'julia', domain: realm };

  return async (wanted: Mode) => {
    const inviters: Inviter[] = [];
    const delay = await timed(async () => {
      const invite = { method: 'INVITE', body: offer };
      const { from, to, mode } = await pseudonyms.forRequest(wanted, service, target, invite);
      if (mode !== wanted) throw new Error(`The client sealed in ${mode}, not in ${wanted}`);
      const callId = randomToken();
      const request = { method: 'INVITE', uri: uriOf(to).toString(), username: from.user };
      const { data } = await sendAuthenticated(request, credentials, async ({ cseq, extraHeaders }) => {
        const params = { fromUri: uriOf(from), callId, cseq };
        const inviter = new Inviter(agent, uriOf(to), { params, extraHeaders });
        inviters.push(inviter);
        inviter.request.body = { body: offer, contentType: 'application/sdp' };
        const text = inviter.request.toString();
        return cseq === 1 ? { statusCode: 407, data: `Proxy-Authenticate: ${challenge}` } : { data: text };
      });
      if (!data.includes('Proxy-Authorization')) throw new Error('The INVITE has no credentials');
    });
    await Promise.all(inviters.map((inviter) => inviter.dispose()));
    return delay;
  };
}

let prepareOne: (mode: Mode) => Promise<number>;

const stage: InvitePage = {
  async load(answers) {
    prepareOne = await preparerOf(answers);
  },

  async prepare(mode, count) {
    const delays: number[] = [];
    while (delays.length < count) delays.push(await prepareOne(mode));
    return delays;
  },

  async calibrate() {
    const state = Uint32Array.of(1);
    const key = await crypto.subtle.importKey('raw', PBKDF2.salt, 'PBKDF2', false, ['deriveBits']);
    return {
      script: await timed(() => {
        for (let step = 0; step < SCRIPT_STEPS; step++) state[0] = Math.imul(state[0] ?? 0, 31) + step;
      }),
      webCrypto: await timed(() => crypto.subtle.deriveBits(PBKDF2, key, 256)),
    };
  },
};

Object.assign(globalThis, { stage });
