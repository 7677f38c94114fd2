import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { utf8 } from '../../../shared/base/bytes.ts';
import {
  type Challenge,
  cnonceFor,
  digestSecret,
  formatCredentials,
  parseChallenges,
  responder,
} from '../../../shared/sip/digest.ts';
import { Failure } from '../../base/failure.ts';
import type { Visit } from '../home/visit.ts';

export interface DigestRequest {
  method: string;
  /** The Request-URI. */
  uri: string;
  /** The user part of From. */
  username: string;
}

export interface Attempt {
  cseq: number;
  extraHeaders: string[];
}

interface Response {
  statusCode?: number;
  /** The whole message. */
  data: string;
}

const HEADERS: Record<number, { challenge: RegExp; credentials: string }> = {
  401: { challenge: /^WWW-Authenticate\s*:(.*)$/gim, credentials: 'Authorization' },
  407: { challenge: /^Proxy-Authenticate\s*:(.*)$/gim, credentials: 'Proxy-Authorization' },
};

/** For each realm: with credentials, and once more if the nonce was stale. */
const MAX_ANSWERS = 2;

const hash = (text: string) => bytesToHex(sha256(utf8(text)));

/** A device's credentials at its home, and the proxy that its requests go through first. */
export interface Realms extends DeviceCredentials {
  visit?: Pick<Visit, 'credentials' | 'username'> | undefined;
}

/** A challenge that is being answered. */
interface Answer {
  header: string;
  challenge: Challenge;
  device: DeviceCredentials;
  username: string;
  /** How many challenges of this realm have been answered, and how many requests have had this one's nonce. */
  answers: number;
  uses: number;
}

/**
 * Sends a request, answers the SHA-256 challenges of the home and of a visited proxy, and gives the final
 * response. Each realm gets a username of its own. A nonce is never kept for a later request, which it would
 * link to this one.
 */
export async function sendAuthenticated<R extends Response>(
  request: DigestRequest,
  { visit, ...home }: Realms,
  send: (attempt: Attempt) => Promise<R>,
): Promise<R> {
  const byRealm = new Map<string, Answer>();
  for (let cseq = 1; ; cseq++) {
    const extraHeaders = [...byRealm.values()].map((answer) => use(answer, request));
    const response = await send({ cseq, extraHeaders });
    const headers = HEADERS[response.statusCode ?? 0];
    if (!headers) return visit ? unlessRefusedBy(visit.credentials.realm, response) : response;
    // SIP.js keeps only the last of several challenges, so they are read from the message itself.
    const challenge = [...response.data.matchAll(headers.challenge)]
      .flatMap(([, value = '']) => parseChallenges(value))
      .find(
        ({ algorithm, realm }) =>
          algorithm === 'SHA-256' && [home.realm, visit?.credentials.realm].includes(realm),
      );
    const last = challenge && byRealm.get(challenge.realm);
    if (!challenge || (last && (!challenge.stale || last.answers === MAX_ANSWERS))) return response;
    const abroad = challenge.realm === home.realm ? undefined : visit;
    byRealm.set(challenge.realm, {
      header: headers.credentials,
      challenge,
      device: abroad?.credentials ?? home,
      username: abroad ? await abroad.username() : request.username,
      answers: (last?.answers ?? 0) + 1,
      uses: 0,
    });
  }
}

/** A nonce that goes out again has the next count (RFC 7616 section 3.4). */
function use(answer: Answer, { method, uri }: DigestRequest): string {
  const { header, challenge, device, username } = answer;
  const nc = (++answer.uses).toString(16).padStart(8, '0');
  const fields = { ...challenge, username, uri, nc, cnonce: cnonceFor(hash, username, challenge.nonce) };
  const secret = secretOf(device);
  return `${header}: ${formatCredentials({ ...fields, response: responder(hash, method, fields)(secret) })}`;
}

/** A visited proxy signs its refusals with a Warning, so that the person is not told that their home refused. */
function unlessRefusedBy<R extends Response>(realm: string, response: R): R {
  const [head = ''] = response.data.split('\r\n\r\n');
  if (/^Warning: 399 (\S+)/m.exec(head)?.[1] !== realm) return response;
  throw new Failure(response.statusCode === 403 ? 'visit_refused' : 'visit_unreachable');
}

/** The device's H(A1) for SHA-256, in hexadecimal. Only it and its home have that. */
export function secretOf({ username, realm, password }: DeviceCredentials): string {
  return digestSecret(hash, username, realm, password);
}
