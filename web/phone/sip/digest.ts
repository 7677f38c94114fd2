import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { DeviceCredentials } from '../../../shared/api.ts';
import { utf8 } from '../../../shared/bytes.ts';
import {
  type Challenge,
  cnonceFor,
  digestSecret,
  formatCredentials,
  parseChallenges,
  responder,
} from '../../../shared/digest.ts';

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

/** Without credentials, with them, and once more if the nonce was stale. */
const MAX_ATTEMPTS = 3;

export const hash = (text: string) => bytesToHex(sha256(utf8(text)));

/**
 * Sends a request, answers the home's SHA-256 challenge, and gives the final response. A nonce is never
 * kept for a later request, which it would link to this one.
 */
export async function sendAuthenticated<R extends Response>(
  request: DigestRequest,
  device: DeviceCredentials,
  send: (attempt: Attempt) => Promise<R>,
): Promise<R> {
  let extraHeaders: string[] = [];
  for (let cseq = 1; ; cseq++) {
    const response = await send({ cseq, extraHeaders });
    const headers = HEADERS[response.statusCode ?? 0];
    if (!headers || cseq === MAX_ATTEMPTS) return response;
    // SIP.js keeps only the last of several challenges, so they are read from the message itself.
    const challenge = [...response.data.matchAll(headers.challenge)]
      .flatMap(([, value = '']) => parseChallenges(value))
      .find(({ algorithm, realm }) => algorithm === 'SHA-256' && realm === device.realm);
    if (!challenge || (cseq > 1 && !challenge.stale)) return response;
    extraHeaders = [`${headers.credentials}: ${answer(challenge, request, device)}`];
  }
}

function answer(challenge: Challenge, { method, uri, username }: DigestRequest, device: DeviceCredentials) {
  const fields = {
    ...challenge,
    username,
    uri,
    nc: '00000001',
    cnonce: cnonceFor(hash, username, challenge.nonce),
  };
  const secret = digestSecret(hash, device.username, device.realm, device.password);
  return formatCredentials({ ...fields, response: responder(hash, method, fields)(secret) });
}
