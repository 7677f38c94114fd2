import { hash } from 'node:crypto';
import { isUser, readUser } from '../../../shared/base/address.ts';
import {
  BINDING_LENGTH,
  bindingInput,
  type Claim,
  decodeClaim,
  decodeEnvelope,
  type Envelope,
  isSealed,
  LIFETIME,
  TICKET_LENGTH,
} from '../../../shared/sealed-id/format.ts';
import type { Opener } from '../../../shared/sealed-id/open.ts';
import { now } from '../../base/clock.ts';
import type { Devices } from '../../home/accounts/devices.ts';
import type { TicketIssuer } from '../../home/accounts/tickets.ts';
import type { DatedReplayMemory } from '../../storage/state/dated-replay.ts';

/** Who a From says it is. Anyone can seal any name, so Digest must still prove it. */
export interface ClaimedSender {
  user: string;
  /** To be spent once the sender is authenticated. */
  ticket?: { value: string; device: string; expires: number };
}

/** Turns the user parts of a request, sealed or clear, into this domain's user IDs. */
export class Identities {
  readonly #opener: Opener;
  readonly #tickets: TicketIssuer;
  readonly #devices: Devices;
  readonly #dated: DatedReplayMemory;

  constructor(parts: { opener: Opener; tickets: TicketIssuer; devices: Devices; dated: DatedReplayMemory }) {
    this.#opener = parts.opener;
    this.#tickets = parts.tickets;
    this.#devices = parts.devices;
    this.#dated = parts.dated;
  }

  async sender(userPart: string): Promise<ClaimedSender | undefined> {
    if (!isSealed(userPart)) return isUser(userPart) ? { user: userPart } : undefined;
    const envelope = decodeEnvelope(userPart);
    if (envelope?.suite !== 'aes') return envelope && this.#open(envelope);

    const value = Buffer.from(envelope.body.subarray(0, TICKET_LENGTH));
    const ticket = await this.#tickets.read(envelope.keyId, value);
    const device = ticket && (await this.#devices.get(ticket.device));
    const claim = device && (await this.#open(envelope, undefined, Buffer.from(device.sha256, 'hex')));
    return claim && { user: claim.user, ticket: { ...ticket, value: value.toString('base64url') } };
  }

  /** The user whom a request is for. A sealed target is spent by this, so the sender must be admitted first. */
  async spendTarget(
    userPart: string,
    { method, body }: { method: string; body: string },
  ): Promise<string | undefined> {
    if (!isSealed(userPart)) return readUser(userPart);
    const envelope = decodeEnvelope(userPart);
    if (!envelope || !body) return undefined;
    const binding = hash('sha256', bindingInput(method, body), 'buffer').subarray(0, BINDING_LENGTH);
    const claim = await this.#open(envelope, binding);
    if (!claim) return undefined;
    const { user, expires } = claim;
    return (await this.#dated.spend(`target ${userPart}`, { made: expires - LIFETIME, expires }))
      ? user
      : undefined;
  }

  async #open(
    envelope: Envelope,
    binding?: Uint8Array,
    secret?: Buffer<ArrayBuffer>,
  ): Promise<Claim | undefined> {
    const plaintext = await this.#opener.open(envelope, secret);
    return plaintext && decodeClaim(plaintext, now(), binding);
  }
}
