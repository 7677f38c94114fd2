import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { momentOf, monotonic } from '../../base/clock.ts';

const SWEEP_SECONDS = 60;

/** Names a registration: a flow, and the user part of the Contact that was registered on it. */
export interface Place {
  /** The node that holds the connection. */
  node: string;
  /** The next hop that leads back over that connection. */
  flow: string;
  contactUser: string;
}

export interface Registration extends Place {
  user: string;
  device: string;
  /** A digest of the whole Contact URI, by which a phone is known again at another port. */
  contact?: string;
  /** Whether it was made under a pseudonym. Then no clear ID of its user is sent back over the flow. */
  sealed: boolean;
  /** By the date at which it was made. It lasts that long even if the clock is set meanwhile. */
  expires: number;
}

export interface Registrations {
  /** A place has one registration, so a reused address and port never get their former user's calls. */
  put(registration: Registration): Promise<void>;
  of(user: string): Promise<Registration[]>;
  remove(registration: Registration): Promise<void>;
  /** Removes the last one that was made over a connection of this node, which has closed. */
  closed(flow: string): void;
}

export const keyOf = ({ node, flow, contactUser }: Place) => `${node} ${flow} ${contactUser}`;

/** `onDropped` hears of each one that is removed, replaced, pushed out or swept. */
export function createRegistrations(onDropped?: (registration: Registration) => void): Registrations {
  const byPlace = new Map<string, Registration>();
  const byFlow = new Map<string, Registration>();
  /** With each one's expiry on the monotonic clock. */
  const byUser = new Map<string, Map<Registration, number>>();
  let sweptAt = monotonic();

  function drop(registration: Registration | undefined): void {
    if (!registration) return;
    const own = byUser.get(registration.user);
    if (!own?.delete(registration)) return;
    byPlace.delete(keyOf(registration));
    if (byFlow.get(registration.flow) === registration) byFlow.delete(registration.flow);
    if (own.size === 0) byUser.delete(registration.user);
    onDropped?.(registration);
  }

  function sweep(): void {
    if (monotonic() < sweptAt + SWEEP_SECONDS) return;
    sweptAt = monotonic();
    for (const own of byUser.values())
      for (const [registration, until] of own) if (until <= sweptAt) drop(registration);
  }

  return {
    async put(registration) {
      sweep();
      drop(byPlace.get(keyOf(registration)));
      const own = byUser.get(registration.user) ?? new Map<Registration, number>();
      byUser.set(registration.user, own.set(registration, momentOf(registration.expires)));
      byPlace.set(keyOf(registration), registration);
      byFlow.set(registration.flow, registration);
      const ofDevice = [...own.keys()].filter(({ device }) => device === registration.device);
      if (ofDevice.length > CALL_LIMITS.registrationsPerDevice) drop(ofDevice[0]);
    },
    async of(user) {
      return [...(byUser.get(user) ?? [])].flatMap(([one, until]) => (until > monotonic() ? one : []));
    },
    async remove(registration) {
      drop(registration);
    },
    closed: (flow) => drop(byFlow.get(flow)),
  };
}
