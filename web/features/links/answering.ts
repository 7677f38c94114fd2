/** Which link a guest's call came by, and the keys that may open it. */

import type { DeviceCredentials } from '../../../shared/api/home.ts';
import type { AccountKeys } from '../../../shared/call-keys/account-keys.ts';
import { CallKeyError } from '../../../shared/call-keys/errors.ts';
import { keysOf } from '../../../shared/links/line.ts';
import type { LinkNotice } from '../../../shared/links/notice.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { sharedRequest } from '../../base/shared-request.ts';
import type { PeerLink } from '../../phone/call/call-state.ts';
import type { FindLink } from '../../phone/call/screening.ts';
import type { LinkApi } from './api.ts';
import { openOwnLine } from './renewals.ts';
import { joinedLines, ownLinks } from './sections.ts';
import type { TemporaryLinks } from './temporary-links.ts';

/** Throws for a link that is not in the vault, or in the latest roster that the person has seen of a line that they have joined. */
export async function findLink(
  { alias, line: id }: LinkNotice,
  user: string,
  vault: VaultContents,
  api: Pick<LinkApi, 'holdings'>,
): Promise<{ link: PeerLink; keys: AccountKeys[] }> {
  if (id === null) {
    const own = ownLinks.of(vault).find((link) => link.alias === alias);
    if (own) return { link: { alias, label: own.label }, keys: [own.keys] };
  } else if (Object.hasOwn(joinedLines.of(vault), id)) {
    const stored = (await api.holdings()).lines.find((line) => line.id === id);
    const line = stored && (await openOwnLine(stored, user, vault));
    const listed = line?.roster.links.find((link) => link.alias === alias);
    if (line && listed && line.roster.edition >= (joinedLines.of(vault)[id] ?? 0))
      return { link: { alias, label: listed.label, line: line.roster.name }, keys: keysOf(line) };
  }
  throw new CallKeyError('bad_hello');
}

export function linkFinder(
  { username }: DeviceCredentials,
  api: LinkApi,
  temporary: TemporaryLinks,
): FindLink {
  const holdings = sharedRequest(api.holdings);
  return async (notice, vault) => temporary.take(notice) ?? findLink(notice, username, vault, { holdings });
}
