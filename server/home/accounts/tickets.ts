import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { DEVICE_ID_LENGTH } from '../../../shared/api/account.ts';
import type { Tickets } from '../../../shared/api/home.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import type { Keyring } from '../keys/keyring.ts';

const BATCH = 32;

/** AES key wrap with its default check value (RFC 3394) turns 24 bytes into the 32 of a ticket. */
const KEY_WRAP = 'id-aes256-wrap';
const CHECK_VALUE = Buffer.alloc(8, 0xa6);
const CONTENT_LENGTH = 24;

export interface Ticket {
  device: string;
  expires: number;
}

/**
 * Tickets let the home find the key of an `aes` pseudonym without naming its sender. Each is a device's id,
 * an expiry and 12 random bytes under the ticket key, so nothing is stored until one is spent.
 */
export class TicketIssuer {
  readonly #keyring: Keyring;

  constructor(keyring: Keyring) {
    this.#keyring = keyring;
  }

  async issue(device: string): Promise<Tickets> {
    const current = (await this.#keyring.current()).tickets;
    const key = Buffer.from(current.key, 'base64url');
    const expires = now() + ACCOUNT_LIMITS.ticketSeconds;
    const tickets = Array.from({ length: BATCH }, () => {
      const content = randomBytes(CONTENT_LENGTH);
      content.write(device, 'hex');
      content.writeUInt32BE(expires, DEVICE_ID_LENGTH);
      return createCipheriv(KEY_WRAP, key, CHECK_VALUE).update(content).toString('base64url');
    });
    return { id: current.id, tickets, expires };
  }

  async read(keyId: number, ticket: Uint8Array): Promise<Ticket | undefined> {
    const key = await this.#keyring.ticketKey(keyId);
    if (!key) return undefined;
    let content: Buffer;
    try {
      content = createDecipheriv(KEY_WRAP, key, CHECK_VALUE).update(ticket);
    } catch {
      return undefined;
    }
    const expires = content.readUInt32BE(DEVICE_ID_LENGTH);
    return expires > now() ? { device: content.toString('hex', 0, DEVICE_ID_LENGTH), expires } : undefined;
  }
}
