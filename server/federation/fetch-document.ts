import { DOCUMENT_PATH, type DomainDocument, verifyDocument } from '../../shared/domain-document.ts';
import { now } from '../clock.ts';
import { fetchJson } from './fetch-json.ts';
import type { Peer } from './peers.ts';

export async function fetchDocument(domain: string, peer: Peer | undefined): Promise<DomainDocument> {
  const json = await fetchJson(`${peer?.url ?? `https://${domain}`}${DOCUMENT_PATH}`, peer);
  return verifyDocument(json, domain, now());
}
