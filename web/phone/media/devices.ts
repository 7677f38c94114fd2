/** The page's microphones, speakers and cameras, and which of them calls use. Nothing of it is stored. */
import { Observable } from '../../base/observable.ts';

export const DEVICE_KINDS = ['microphone', 'speaker', 'camera'] as const;
export type DeviceKind = (typeof DEVICE_KINDS)[number];

export interface Device {
  kind: DeviceKind;
  id: string;
  /** Empty until the person has allowed a device of this kind. */
  label: string;
}

type Choices = Partial<Record<DeviceKind, string>>;

export interface DevicesState {
  list: Device[];
  /** By the person, for as long as the page is open. */
  chosen: Choices;
  /** The system's defaults when the call began. A later change of default does not move the call. */
  pinned: Choices;
  /** Plugged in during the call, and not yet taken or turned down. */
  offered: Device[];
  /** The speaker in use is gone. No other plays until the person says so: the room may be listening. */
  speakerLost: boolean;
}

const KINDS: Record<MediaDeviceKind, DeviceKind> = {
  audioinput: 'microphone',
  audiooutput: 'speaker',
  videoinput: 'camera',
};
/** Chromium's names for whichever device the system prefers at the moment. */
const ALIASES = ['default', 'communications'];
const IDLE = { list: [], pinned: {}, offered: [], speakerLost: false };

const isIn = (list: Device[], kind: DeviceKind, id: string | undefined) =>
  list.some((device) => device.kind === kind && device.id === id);

/** The real device behind each default. */
function defaultsOf(found: MediaDeviceInfo[]): Choices {
  const twins = found.filter(
    ({ deviceId, groupId, kind }) =>
      !ALIASES.includes(deviceId) &&
      found.some((alias) => alias.deviceId === 'default' && alias.kind === kind && alias.groupId === groupId),
  );
  // One card can have several outputs, and the alias's label ends with that of the right one.
  const isMeant = ({ kind, label }: MediaDeviceInfo) =>
    found.some((alias) => alias.deviceId === 'default' && alias.kind === kind && alias.label.endsWith(label));
  return Object.fromEntries(twins.filter(isMeant).map(({ kind, deviceId }) => [KINDS[kind], deviceId]));
}

export class Devices extends Observable<DevicesState> {
  constructor() {
    super({ ...IDLE, chosen: {} });
  }

  /** Nothing for the system's default. */
  idOf(kind: DeviceKind): string | undefined {
    return this.state.chosen[kind] ?? this.state.pinned[kind];
  }

  /** Keeps the list up to date until the function that it returns is called. The microphone must be allowed. */
  watch(): () => void {
    const stop = new AbortController();
    const { signal } = stop;
    const list = async (isChange: boolean) => {
      const found = await navigator.mediaDevices.enumerateDevices();
      if (!signal.aborted) this.#take(found, isChange);
    };
    navigator.mediaDevices.addEventListener('devicechange', () => void list(true), { signal });
    void list(false);
    return () => {
      stop.abort();
      this.update(IDLE);
    };
  }

  /** For when a permission has made more devices known. None of them is new. */
  async refresh(): Promise<void> {
    const found = await navigator.mediaDevices.enumerateDevices();
    if (this.state.list.length > 0) this.#take(found, false);
  }

  /** Without an `id`, the system's default. */
  choose(kind: DeviceKind, id: string | undefined): void {
    const { chosen, pinned, offered, speakerLost } = this.state;
    this.update({
      chosen: { ...chosen, [kind]: id },
      pinned: { ...pinned, [kind]: undefined },
      offered: offered.filter((device) => device.kind !== kind),
      speakerLost: speakerLost && kind !== 'speaker',
    });
  }

  turnDown(): void {
    this.update({ offered: [] });
  }

  loseSpeaker(): void {
    this.update({ speakerLost: true });
  }

  #take(found: MediaDeviceInfo[], isChange: boolean): void {
    const list = found
      .filter(({ deviceId }) => deviceId && !ALIASES.includes(deviceId))
      .map(({ kind, deviceId, label }) => ({ kind: KINDS[kind], id: deviceId, label }));
    const isFirst = this.state.list.length === 0 && !isChange;
    if (isFirst && !isIn(list, 'speaker', this.idOf('speaker'))) this.choose('speaker', undefined);
    const before = this.state;
    const added = isChange ? list.filter(({ kind, id }) => !isIn(before.list, kind, id)) : [];
    const speaker = this.idOf('speaker');
    const wasLost = before.speakerLost || isIn(before.list, 'speaker', speaker);
    this.update({
      list,
      pinned: isFirst ? defaultsOf(found) : before.pinned,
      offered: [...before.offered.filter(({ kind, id }) => isIn(list, kind, id)), ...added],
      speakerLost: wasLost && !isIn(list, 'speaker', speaker),
    });
  }
}

export const devices = new Devices();

/** Calls back whenever another device of this kind is to be used, until `ended` aborts. */
export function followChoice(kind: DeviceKind, ended: AbortSignal, onChoice: () => void): void {
  let current = devices.idOf(kind);
  const unsubscribe = devices.subscribe(() => {
    const [previous, next] = [current, devices.idOf(kind)];
    current = next;
    if (next !== undefined && next !== previous) onChoice();
  });
  ended.addEventListener('abort', unsubscribe);
}
