/** The home knows an account's devices only by their ids. Their names are kept in the vault. */
import { ACCOUNT_ROUTES, type OwnDevice } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { request } from '../../base/request.ts';
import type { AccountData } from '../contacts/account-data.ts';
import type { Edit } from '../contacts/edits.ts';
import { deviceNames } from '../contacts/sections.ts';
import type { Vault } from '../vault/vault.ts';

/** The first match counts, because each browser also names those that it descends from. */
const BROWSERS = {
  Edge: /Edg/,
  Opera: /OPR/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};

const SYSTEMS = {
  Android: /Android/,
  iOS: /iPhone|iPad/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Mac/,
  Linux: /Linux/,
};

const firstOf = (patterns: Record<string, RegExp>) =>
  Object.entries(patterns).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0];

export const listDevices = ({ device }: { device: DeviceCredentials }) =>
  request<OwnDevice[]>('GET', ACCOUNT_ROUTES.devices, { device });

/** Names this browser if it has no name yet, and then forgets the names of devices that are gone. */
export async function introduceDevice(account: {
  device: DeviceCredentials;
  data: AccountData;
  vault: Vault;
}): Promise<void> {
  const named = Object.keys(deviceNames.of(account.data.contents ?? (await account.vault.read())));
  const devices = await listDevices(account);
  const own = devices.find(({ current }) => current);
  if (!own || named.includes(own.id)) return;
  const gone = named.filter((id) => !devices.some((device) => device.id === id));
  // It is stored, and read in any language, so it has no words but these names.
  const name = [firstOf(BROWSERS), firstOf(SYSTEMS)].filter(Boolean).join(' · ');
  await account.data.edit(
    { type: 'device', id: own.id, name },
    ...gone.map((id): Edit => ({ type: 'device', id })),
  );
}
