/** The generator's user agent. It answers every call at once, and sends nothing twice: a loss is a failure. */
import { randomUUID } from 'node:crypto';
import {
  HASHES,
  headerValue,
  headerValues,
  isResponse,
  type ParsedRequest,
  type ParsedResponse,
  parseAddress,
  parseMessage,
} from '../../server/app/index.ts';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import {
  cnonceFor,
  digestSecret,
  formatCredentials,
  parseChallenges,
  responder,
} from '../../shared/sip/digest.ts';
import { type Access, type Link, openLink } from './link.ts';
import { OFFER } from './offer.ts';

/** Timer B of RFC 3261 section 17.1.1.2. */
const TIMEOUT_MS = 32_000;
/** RFC 3261 sections 8.2.6.2 and 12.1.1. */
const COPIED = new Set(['Via', 'From', 'Call-ID', 'CSeq', 'Record-Route']);
const WITH_OFFER = `Content-Type: application/sdp\r\nContent-Length: ${OFFER.length}\r\n\r\n${OFFER}`;
const NO_BODY = 'Content-Length: 0\r\n\r\n';

/** A device, and the name that it goes by in one request: a pseudonym, or its user's own. */
export interface Sender {
  device: DeviceCredentials;
  name: string;
}

interface Request {
  method: string;
  uri: string;
  /** The From and Call-ID lines. */
  call: string;
  to: string;
  cseq: number;
  /** Further header lines. */
  extra?: string;
}

interface Transaction {
  onResponse(response: ParsedResponse): void;
  onFailure(reason: string): void;
}

export class Phone {
  readonly #transactions = new Map<string, Transaction>();
  #link!: Link;
  #via = '';
  #contact = '';
  #open = true;

  static async open(access: Access): Promise<Phone> {
    const phone = new Phone();
    phone.#link = await openLink(access, {
      message: (bytes) => phone.#receive(bytes),
      closed: () => phone.close(),
    });
    const { address } = phone.#link;
    phone.#via = `Via: SIP/2.0/${access.transport.toUpperCase()} ${address};rport;branch=`;
    phone.#contact = `Contact: <sip:line@${address};transport=${access.transport}>\r\n`;
    return phone;
  }

  get session(): Buffer | undefined {
    return this.#link.session();
  }

  /** Any answer will do. A server closes a connection on which nothing is ever said. */
  async greet(domain: string): Promise<void> {
    await this.#transact(newRequest('OPTIONS', `sip:anonymous@${domain}`, `sip:${domain}`));
  }

  /** Rejects with the reason, as `call` does. */
  async register(sender: Sender): Promise<void> {
    const request = newRequest('REGISTER', uriOf(sender), `sip:${sender.device.realm}`, uriOf(sender));
    await this.#authenticated(sender, { ...request, extra: 'Expires: 3600\r\n' });
  }

  /**
   * A whole call, hung up as soon as it is answered. Resolves to the time at which the callee's ring was heard of.
   * That is its 200, which it sends as it rings. A home says 180 by itself, before it has even looked for the callee.
   */
  async call(sender: Sender, uri: string): Promise<number> {
    return (await this.connect(sender, uri)).hangUp();
  }

  /** A call that lasts until `hangUp`, which resolves as `call` does. */
  async connect(sender: Sender, uri: string): Promise<{ hangUp(): Promise<number> }> {
    const invite = newRequest('INVITE', uriOf(sender), uri);
    const { headers, cseq } = await this.#authenticated(sender, invite);
    const rang = performance.now();
    const routes = headerValues(headers, 'Record-Route').reverse();
    const dialog = {
      call: invite.call,
      uri: parseAddress(headerValue(headers, 'Contact') ?? '')?.uri ?? uri,
      to: headerValue(headers, 'To') ?? '',
      extra: routes.map((route) => `Route: ${route}\r\n`).join(''),
    };
    this.#send({ ...dialog, method: 'ACK', cseq }, newBranch());
    const hangUp = async () => {
      const { status } = await this.#transact({ ...dialog, method: 'BYE', cseq: cseq + 1 });
      if (status !== 200) throw new Error(`${status} to BYE`);
      return rang;
    };
    return { hangUp };
  }

  /** Safe to repeat. */
  close(): void {
    if (!this.#open) return;
    this.#open = false;
    this.#link?.close();
    for (const transaction of this.#transactions.values()) transaction.onFailure('connection closed');
  }

  /** RFC 3261 section 22, with the first challenge that the server offers. */
  async #authenticated(sender: Sender, request: Request): Promise<ParsedResponse> {
    const { status, headers } = await this.#transact(request);
    const [asked, answered] =
      status === 401 ? ['WWW-Authenticate', 'Authorization'] : ['Proxy-Authenticate', 'Proxy-Authorization'];
    const [challenge] = parseChallenges(headerValue(headers, asked) ?? '');
    if (!challenge) throw new Error(`${status} in place of a challenge${waitIn(headers)}`);

    const { device, name: username } = sender;
    const hash = HASHES[challenge.algorithm];
    const cnonce = cnonceFor(hash, username, challenge.nonce);
    const fields = { ...challenge, username, uri: request.uri, nc: '00000001', cnonce };
    const secret = digestSecret(hash, device.username, device.realm, device.password);
    const response = responder(hash, request.method, fields)(secret);
    const extra = `${request.extra ?? ''}${answered}: ${formatCredentials({ ...fields, response })}\r\n`;
    const final = await this.#transact({ ...request, cseq: request.cseq + 1, extra });
    if (final.status !== 200) throw new Error(`${final.status} to ${request.method}${waitIn(final.headers)}`);
    return final;
  }

  #transact(request: Request): Promise<ParsedResponse> {
    return new Promise((resolve, reject) => {
      if (!this.#open) return reject(new Error('connection closed'));
      const branch = newBranch();
      const finish = () => {
        clearTimeout(timer);
        this.#transactions.delete(branch);
      };
      const onFailure = (reason: string) => {
        finish();
        reject(new Error(reason));
      };
      const onResponse = (response: ParsedResponse) => {
        if (response.status < 200) return;
        finish();
        if (request.method === 'INVITE' && response.status >= 300) {
          const to = headerValue(response.headers, 'To') ?? '';
          this.#send({ ...request, method: 'ACK', to, extra: '' }, branch);
        }
        resolve(response);
      };
      const timer = setTimeout(onFailure, TIMEOUT_MS, `no answer to ${request.method}`);
      this.#transactions.set(branch, { onResponse, onFailure });
      this.#send(request, branch);
    });
  }

  #send({ method, uri, call, to, cseq, extra = '' }: Request, branch: string): void {
    if (!this.#open) return;
    const contact = method === 'INVITE' || method === 'REGISTER' ? this.#contact : '';
    this.#link.send(
      `${method} ${uri} SIP/2.0\r\n${this.#via}${branch}\r\nMax-Forwards: 70\r\n${call}To: ${to}\r\n` +
        `CSeq: ${cseq} ${method}\r\n${contact}${extra}${method === 'INVITE' ? WITH_OFFER : NO_BODY}`,
    );
  }

  #receive(bytes: Buffer): void {
    try {
      const message = parseMessage(bytes);
      if (isResponse(message)) this.#transactions.get(message.via.branch)?.onResponse(message);
      else if (message.method !== 'ACK') this.#answer(message);
    } catch {
      // What is not SIP fails every call on its connection.
      this.close();
    }
  }

  #answer({ method, headers, toTag }: ParsedRequest): void {
    let head = `To: ${headerValue(headers, 'To')}${toTag ? '' : ';tag=callee'}\r\n`;
    for (const [name, value] of headers) if (COPIED.has(name)) head += `${name}: ${value}\r\n`;
    if (method === 'INVITE') this.#link.send(`SIP/2.0 180 Ringing\r\n${head}${this.#contact}${NO_BODY}`);
    this.#link.send(`SIP/2.0 200 OK\r\n${head}${method === 'INVITE' ? this.#contact + WITH_OFFER : NO_BODY}`);
  }
}

const newBranch = () => `z9hG4bK${randomUUID()}`;

function waitIn(headers: ParsedResponse['headers']): string {
  const seconds = headerValue(headers, 'Retry-After');
  return seconds ? `, Retry-After ${Number.parseInt(seconds, 10)}` : '';
}

const uriOf = ({ device, name }: Sender) => `sip:${name}@${device.realm}`;

function newRequest(method: string, from: string, uri: string, to = uri): Request {
  const id = randomUUID();
  const call = `From: <${from}>;tag=${id.slice(-12)}\r\nCall-ID: ${id}\r\n`;
  return { method, uri, call, to: `<${to}>`, cseq: 1 };
}
