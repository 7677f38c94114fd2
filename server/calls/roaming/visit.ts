/** One visitor at this domain's outbound proxy: the "local outbound proxy" of PrivaSIP's figure 1. */
import { hash } from 'node:crypto';
import { formatChallenge, parseChallenges, parseCredentials } from '../../../shared/sip/digest.ts';
import type { Device } from '../../home/accounts/devices.ts';
import {
  type Header,
  headerValue,
  isResponse,
  looseResponse,
  type ParsedMessage,
  type ParsedRequest,
  parseAddress,
  parseMessage,
  responseHeaders,
  SipSyntaxError,
  serializeMessage,
} from '../../sip/edge/index.ts';
import { readParty } from '../../sip/protocol/party.ts';
import { DOMAIN_UNREACHABLE, FORBIDDEN, Refusal } from '../../sip/protocol/refusal.ts';
import type { SocketPair } from '../../sip/protocol/socket-pairs.ts';

const CREDENTIALS = 'Proxy-Authorization';
/** RFC 3261 section 21. */
const REASONS: Record<number, string> = {
  403: 'Forbidden',
  407: 'Proxy Authentication Required',
  502: 'Bad Gateway',
  503: 'Service Unavailable',
};

export interface VisitParts {
  realm: string;
  /** `credentials` are those for this realm alone, and `username` is theirs. Both may be empty. */
  authenticate(request: ParsedRequest, credentials: string, username: string): Promise<Device | Refusal>;
  /** Opens the pair's other socket, to that domain. */
  connect(home: string, visitor: Device): Promise<Refusal | undefined>;
  onAuthenticated(): void;
}

/** The same for a request and the ACK of its refusal, which so needs no memory (RFC 3261 section 16.11). */
const tagFor = ({ via, callId, cseq }: ParsedRequest) =>
  hash('sha256', `${via.branch} ${callId} ${cseq}`).slice(0, 12);

/**
 * Challenges each new request in its own realm, takes its own credentials off, and passes the rest to the
 * visitor's home. Each visitor has a connection of their own there, so no Via or Record-Route is needed to find
 * the way back, and the home rings them over it.
 */
export class Visit {
  readonly #pair: Pick<SocketPair, 'toClient' | 'toServer'>;
  readonly #parts: VisitParts;
  #home: string | undefined;

  constructor(pair: Pick<SocketPair, 'toClient' | 'toServer'>, parts: VisitParts) {
    this.#pair = pair;
    this.#parts = parts;
  }

  /** One message at a time, so that a CANCEL cannot overtake its INVITE. */
  async receive(bytes: Buffer): Promise<void> {
    const message = this.#parse(bytes);
    if (!message) return;
    if (isResponse(message)) return this.#pair.toServer(serializeMessage(message));
    if (message.method === 'ACK' && message.toTag === tagFor(message)) return;

    const own = message.headers.filter((header) => this.#usernameIn(header) !== undefined);
    const refusal = await this.#admit(message, own[0]);
    if (refusal) return this.#refuse(message, refusal);
    const headers = message.headers.filter((header) => !own.includes(header));
    this.#pair.toServer(serializeMessage({ ...message, headers }));
  }

  #parse(bytes: Buffer): ParsedMessage | undefined {
    try {
      return parseMessage(bytes);
    } catch (error) {
      if (!(error instanceof SipSyntaxError)) throw error;
      const answer = error.answerable && looseResponse(error.answerable, error.status, 'refused');
      if (answer) this.#pair.toClient(serializeMessage(answer));
    }
  }

  #usernameIn([name, value]: Header): string | undefined {
    if (name.toLowerCase() !== CREDENTIALS.toLowerCase()) return undefined;
    return parseCredentials(value).find(({ realm }) => realm === this.#parts.realm)?.username;
  }

  async #admit(request: ParsedRequest, own: Header | undefined): Promise<Refusal | undefined> {
    const { method, toTag, headers } = request;
    // These cannot be challenged (RFC 3261 section 22.1), or belong to a call that the home knows or refuses.
    if (method === 'ACK' || method === 'CANCEL' || (toTag && method !== 'REGISTER')) {
      return this.#home ? undefined : FORBIDDEN;
    }
    const visitor = await this.#parts.authenticate(
      request,
      own?.[1] ?? '',
      (own && this.#usernameIn(own)) ?? '',
    );
    if (visitor instanceof Refusal) return visitor;
    this.#parts.onAuthenticated();

    const home = readParty(parseAddress(headerValue(headers, 'From') ?? '')?.uri ?? '')?.domain;
    if (this.#home) return home === this.#home ? undefined : FORBIDDEN;
    const refusal = home ? await this.#parts.connect(home, visitor) : DOMAIN_UNREACHABLE;
    if (!refusal) this.#home = home;
    return refusal;
  }

  #refuse(request: ParsedRequest, refusal: Refusal): void {
    if (request.method === 'ACK') return;
    const challenges = parseChallenges(Object.values(refusal.headers ?? {}).join());
    // A proxy challenges with 407, a REGISTER too (RFC 3261 section 22.3).
    const status = challenges.length > 0 ? 407 : refusal.status;
    const headers: Header[] = [
      ...responseHeaders(request.headers, request.toTag ? '' : tagFor(request)),
      ...challenges.map((challenge): Header => ['Proxy-Authenticate', formatChallenge(challenge)]),
      // Tells this proxy's refusals from the home's (RFC 3261 section 20.43).
      ['Warning', `399 ${this.#parts.realm} "Visited proxy"`],
    ];
    this.#pair.toClient(
      serializeMessage({ status, reason: REASONS[status] ?? 'Refused', headers, body: '' }),
    );
  }
}
