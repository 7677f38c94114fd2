/** At an entry, the entry alone says where the access relay is. Any other relay would see the browser's address. */
import type { RelayGrant, TurnCredential } from '../../../shared/api/home.ts';
import { isAtEntry } from '../../base/homes.ts';
import { relayUrlsOfEntry } from '../../base/request.ts';

/** A credential is spread into the settings of a connection, where a further field could name a server. */
const credentialOf = ({ username, credential }: TurnCredential): TurnCredential => ({ username, credential });

/** Keeps of a home's grant only what the entry's own relay needs. */
export function confinedTo(urls: string[], { access: [relay] }: RelayGrant): RelayGrant {
  if (!relay) return { access: [] };
  return {
    access: [{ urls, probe: credentialOf(relay.probe), call: credentialOf(relay.call), path: 'pair' }],
  };
}

export const withOwnRelay = (grant: Promise<RelayGrant>): Promise<RelayGrant> =>
  isAtEntry() ? Promise.all([relayUrlsOfEntry(), grant]).then((both) => confinedTo(...both)) : grant;
