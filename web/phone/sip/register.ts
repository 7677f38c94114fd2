import { type Core, URI } from 'sip.js';
import type { Address } from '../../../shared/address.ts';
import { abortable } from '../waiting.ts';
import { type Connection, uriOf } from './connection.ts';
import { type Attempt, sendAuthenticated } from './digest.ts';
import { randomToken } from './random.ts';
import { failureOfStatus } from './status.ts';

const REQUEST_TIMEOUT = 408;
const MIN_EXPIRY_SECONDS = 60;

/**
 * Registers once and gives the seconds granted. SIP.js's Registerer keeps one From and one Call-ID
 * for all refreshes; here no two registrations share a value.
 */
export async function register(connection: Connection, self: Address, seconds: number): Promise<number> {
  const { userAgentCore: core, contact } = connection.agent;
  const registrar = new URI('sip', '', self.domain);
  const name = uriOf(self);
  const dialog = { callId: randomToken(), fromTag: randomToken() };

  const send = ({ cseq, extraHeaders }: Attempt) => {
    const headers = [`Contact: ${contact}`, `Expires: ${seconds}`, ...extraHeaders];
    const request = core.makeOutgoingRequestMessage(
      'REGISTER',
      registrar,
      name,
      name,
      { ...dialog, cseq },
      headers,
    );
    const response = new Promise<Core.IncomingResponseMessage>((resolve) => {
      const settle = ({ message }: Core.IncomingResponse) => resolve(message);
      core.register(request, { onAccept: settle, onRedirect: settle, onReject: settle });
    });
    return abortable(response, connection.closed);
  };
  const request = { method: 'REGISTER', uri: registrar.toString(), username: self.user };
  const response = await sendAuthenticated(request, connection.credentials, send);

  // A socket can look open long after the network under it has gone.
  if (response.statusCode === REQUEST_TIMEOUT) connection.close();
  connection.closed.throwIfAborted();
  if (response.statusCode !== 200) throw failureOfStatus(response.statusCode ?? 0);
  const granted = Number(
    response.parseHeader('contact')?.getParam('expires') ?? response.getHeader('expires'),
  );
  return Math.min(seconds, Math.max(MIN_EXPIRY_SECONDS, granted || seconds));
}
