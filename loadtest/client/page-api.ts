/** What the scenario's two scripts offer to the process that drives them. */
import type { DeviceCredentials, Service, Tickets } from '../../shared/api/home.ts';
import type { Mode } from '../../shared/sealed-id/modes.ts';

/** A real home's answers, fetched ahead so that no network is timed. */
export interface Answers {
  credentials: DeviceCredentials;
  service: Service;
  document: unknown;
  tickets: Tickets;
  offer: string;
}

export interface InvitePage {
  load(answers: Answers): Promise<void>;
  /** The milliseconds that each of `count` INVITEs took. */
  prepare(mode: Mode, count: number): Promise<number[]>;
  /** The milliseconds that a fixed piece of each kind of work takes. */
  calibrate(): Promise<{ script: number; webCrypto: number }>;
}

export type Mark = 'socket' | 'registered' | 'call' | 'invite' | 'answer' | 'sound';

export type RelayPorts = Record<'udp' | 'tcp', number>;

/** Watches the real client from inside its page. */
export interface Probe {
  /** When it first happened since `reset`, in Unix milliseconds. Waits for it. */
  when(mark: Mark): Promise<number>;
  /** With `ports`, the next call reaches its relay through those. */
  reset(ports?: RelayPorts): void;
  /** The milliseconds of the call that were played from frames, and those that the browser had to make up. */
  heard(): Promise<{ played: number; concealed: number }>;
}
