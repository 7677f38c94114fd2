import {
  type DeviceCredentials,
  ROUTES,
  type StoredVault,
  type VaultUpdate,
} from '../../../shared/api/home.ts';
import { Failure } from '../../base/failure.ts';
import { Conflict, request } from '../../base/request.ts';

/** When a call ends, all eight browsers of an account may write. Each conflict means that one of them has succeeded. */
const MAX_WRITES = 16;

export const getVault = (device: DeviceCredentials) => request<StoredVault>('GET', ROUTES.vault, { device });

export const putVault = (device: DeviceCredentials, json: VaultUpdate) =>
  request<unknown>('PUT', ROUTES.vault, { device, json });

/** Repeats `attempt`, which reads the vault and writes it, for as long as another device gets in between. */
export async function untilWritten<T>(attempt: () => Promise<T>): Promise<T> {
  for (let writes = 0; writes < MAX_WRITES; writes++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
    }
  }
  throw new Failure('overloaded');
}
