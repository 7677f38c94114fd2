/**
 * Steps 3 and 4, on the data channel: ML-KEM-768 (FIPS 203), then the opening of the caller's commitment.
 *
 *     caller                     callee
 *       kem-key         ------>
 *                       <------  kem-ciphertext
 *       opening         ------>
 *
 * The callee's last free choice is made before it knows the opening, and the caller's before it knows the
 * ciphertext. So someone in the middle has one guess at making the words agree.
 */
import { ml_kem768 } from '@noble/post-quantum/ml-kem.js';
import { type Bytes, base64url, concat, equalBytes, fromBase64url, utf8 } from '../base/bytes.ts';
import { hkdf, sha256 } from '../base/hashes.ts';
import { KEY_LENGTH, split } from '../base/layout.ts';
import type { Agreement } from './answer.ts';
import type { ChannelMessage } from './channel.ts';
import { CallKeyError, orRefuse } from './errors.ts';
import { commitTo } from './hello.ts';
import { type Words, wordsOf } from './words.ts';

export interface Step {
  send?: ChannelMessage;
  /** K0 is the receiver's to erase. */
  done?: { k0: Bytes } & Words;
}

/** Takes the one message that is due, and gives the state after it, if there is one. */
type State = (message: ChannelMessage) => Promise<Step & { next?: State }>;

/** Takes one message at a time. After one that is wrong or out of turn, it refuses all others. */
export class KeyExchange {
  /** To be sent as soon as the channel opens. */
  readonly first: ChannelMessage | undefined;
  #state: State | undefined;

  constructor(agreement: Agreement) {
    if (agreement.role === 'caller') {
      const pair = ml_kem768.keygen();
      this.first = { type: 'kem-key', key: base64url(pair.publicKey) };
      this.#state = awaitCiphertext(agreement, pair, agreement.opening);
    } else {
      this.#state = awaitKey(agreement, agreement.commitment);
    }
  }

  receive(message: ChannelMessage): Promise<Step> {
    const state = this.#state;
    this.#state = undefined;
    return orRefuse('bad_message', async () => {
      check(state);
      const { next, ...step } = await state(message);
      this.#state = next;
      return step;
    });
  }
}

const awaitKey =
  (agreement: Agreement, commitment: Bytes): State =>
  async (message) => {
    check(message.type === 'kem-key');
    const key = fromBase64url(message.key);
    const { cipherText, sharedSecret } = ml_kem768.encapsulate(key);
    const keys = await derive(agreement, key, cipherText, sharedSecret);
    return {
      send: {
        type: 'kem-ciphertext',
        ciphertext: base64url(cipherText),
        confirmation: base64url(keys.callee),
      },
      next: awaitOpening(keys, commitment),
    };
  };

const awaitCiphertext =
  (agreement: Agreement, pair: { publicKey: Uint8Array; secretKey: Uint8Array }, opening: Bytes): State =>
  async (message) => {
    check(message.type === 'kem-ciphertext');
    const ciphertext = fromBase64url(message.ciphertext);
    const sharedSecret = ml_kem768.decapsulate(ciphertext, pair.secretKey);
    pair.secretKey.fill(0);
    const { k0, caller, callee } = await derive(agreement, pair.publicKey, ciphertext, sharedSecret);
    check(equalBytes(fromBase64url(message.confirmation), callee));
    return {
      send: { type: 'opening', opening: base64url(opening), confirmation: base64url(caller) },
      done: { k0, ...(await wordsOf(k0, opening)) },
    };
  };

const awaitOpening =
  ({ k0, caller }: { k0: Bytes; caller: Bytes }, commitment: Bytes): State =>
  async (message) => {
    check(message.type === 'opening');
    const opening = fromBase64url(message.opening);
    check(equalBytes(await commitTo(opening), commitment));
    check(equalBytes(fromBase64url(message.confirmation), caller));
    return { done: { k0, ...(await wordsOf(k0, opening)) } };
  };

/** K0 and each side's proof that it has it. The secrets that went in are erased. */
async function derive(
  { hello, answer, secret }: Agreement,
  key: Uint8Array,
  ciphertext: Uint8Array,
  shared: Uint8Array,
) {
  const transcript = await sha256(concat(utf8(hello), utf8(answer), key, ciphertext));
  const both = concat(secret, shared);
  const output = await hkdf(both, transcript, 'sotto first key v1', 3 * KEY_LENGTH);
  const [k0, caller, callee] = split(output, KEY_LENGTH, KEY_LENGTH, KEY_LENGTH);
  for (const used of [secret, shared, both, output]) used.fill(0);
  return { k0, caller, callee };
}

function check(condition: unknown): asserts condition {
  if (!condition) throw new CallKeyError('bad_message');
}
