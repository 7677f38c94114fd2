/**
 * What a message costs its sender. Guests can share one address, or have any number, so a busy link asks each for
 * more work. The server keeps nothing of a challenge: it signs it.
 */
import { hkdfSync, randomInt } from 'node:crypto';
import { createChallenge, verifySolution } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import type { Beginning } from '../../../shared/messages/api.ts';
import { now } from '../../base/clock.ts';

/** One try. It is long enough that a browser spends its time hashing, and not in JavaScript. */
const HASH = { algorithm: 'PBKDF2/SHA-256', cost: 1000, deriveKey };
const LEAST_WORK = 16;
/** The slowest phone must be able to do the most work in this time. */
const CHALLENGE_SECONDS = 1800;

/** It is flat at first, so that it shows nothing of a link's ordinary use. */
export const workFor = (load: number): number =>
  Math.min(MESSAGE_LIMITS.mostWork, LEAST_WORK * 2 ** Math.floor(load / MESSAGE_LIMITS.messagesPerDoubling));

export class ProofOfWork {
  readonly #secrets: { hmacSignatureSecret: string; hmacKeySignatureSecret: string };

  constructor(masterSecret: string) {
    const secret = (use: string) =>
      Buffer.from(hkdfSync('sha256', masterSecret, '', `sotto proof of work v1 ${use}`, 32)).toString('hex');
    this.#secrets = { hmacSignatureSecret: secret('challenge'), hmacKeySignatureSecret: secret('solution') };
  }

  challenge(alias: string, work: number) {
    const expiresAt = now() + CHALLENGE_SECONDS;
    return createChallenge({
      ...HASH,
      ...this.#secrets,
      counter: randomInt(work),
      data: { alias, work },
      expiresAt,
    });
  }

  /** Gives what the challenge was made for, if it is this domain's and is solved. */
  async verify({ challenge, solution }: Beginning) {
    const { verified } = await verifySolution({ challenge, solution, deriveKey, ...this.#secrets });
    return verified ? (challenge.parameters.data as { alias: string; work: number }) : undefined;
  }
}
