import type { Bytes } from '../../../shared/base/bytes.ts';
import type { Holder, Issuer } from '../../../shared/call-keys/certificate.ts';
import { IN_CALL_TYPES, type InCallMessage } from '../../../shared/call-keys/in-call.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { abortable, deadline } from '../../base/waiting.ts';
import type { FrameChoices } from '../frames/protection.ts';
import type { Keyring } from '../home/home.ts';
import { pinContact, repinContact } from '../keys/contacts.ts';
import { EndToEndSession, type HelloSource, type SessionEvents } from '../keys/end-to-end-session.ts';
import { takes } from './call-machine.ts';
import type { CallHandle } from './dependencies.ts';

/** How long the home may take to store a call's pins. */
const PIN_MS = 15_000;

/** A call's end-to-end session, and what the account remembers of the other side's keys. */
export class CallKeys {
  /** The other side's address and keys, if they are known. */
  holder: Holder | undefined;
  /** The domain that vouched for the other side. */
  issuer: Issuer | undefined;
  readonly #call: CallHandle;
  readonly #keyring: Keyring;
  #session: EndToEndSession | undefined;

  constructor(call: CallHandle, keyring: Keyring) {
    this.#call = call;
    this.#keyring = keyring;
  }

  open(
    hello: HelloSource,
    choices: FrameChoices,
    ended: AbortSignal,
    onChunk: SessionEvents['onChunk'],
  ): EndToEndSession {
    const call = this.#call;
    this.#session = new EndToEndSession(hello, choices, ended, {
      accepts: IN_CALL_TYPES.filter((type) => takes(call.state, type)),
      onMessage: (message) => call.dispatch({ type: 'message', from: 'there', message }),
      onChunk,
      onKeyed: (words, numbers) => call.dispatch({ type: 'keyed', words, numbers }),
      onFrames: (frames) => call.dispatch({ type: 'frames', frames }),
      onFailure: (failure) => call.dispatch({ type: 'keys_failed', failure }),
    });
    return this.#session;
  }

  /** Gives false if the other side does not accept this type of message, or cannot be reached. */
  send(message: InCallMessage): boolean {
    return this.#session?.send(message) ?? false;
  }

  sendChunk(sealed: Bytes): boolean {
    return this.#session?.sendChunk(sealed) ?? false;
  }

  pause(paused: boolean): void {
    this.#session?.pause(paused);
  }

  /**
   * Pins the other side's keys, and its domain's even if the caller is hidden. The pins count on this device at once.
   * This rejects if the home does not store them in time. A home could otherwise keep them from the user's other
   * devices, where every call would then look like a first one.
   */
  async pin(): Promise<void> {
    const { holder, issuer } = this;
    // This throws if another call or device has pinned other keys meanwhile.
    const check = (vault: VaultContents) => holder && pinContact(vault, holder);
    check(await this.#keyring.pin({ holder, issuer }));
    await abortable(this.#keyring.update(check), deadline(PIN_MS));
  }

  async markVerified(): Promise<void> {
    const { holder } = this;
    await this.#keyring.update((vault) => holder && repinContact(vault, holder, true));
  }
}
