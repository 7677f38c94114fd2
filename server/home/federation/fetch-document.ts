import {
  DOCUMENT_PATH,
  type DomainDocument,
  verifyDocument,
} from '../../../shared/federation/domain-document.ts';
import { now } from '../../base/clock.ts';
import { fetchJson } from '../../base/network/fetch-json.ts';
import type { Peer } from './peers.ts';

export async function fetchDocument(domain: string, peer: Peer | undefined): Promise<DomainDocument> {
  const json = await fetchJson(`${peer?.url ?? `https://${domain}`}${DOCUMENT_PATH}`, peer);
  return verifyDocument(json, domain, now());
}
