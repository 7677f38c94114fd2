import type { Core, URI } from 'sip.js';
import type { Address } from '../../../shared/base/address.ts';
import { abortable } from '../../base/waiting.ts';
import { type Connection, uriOf } from './connection.ts';
import { type Attempt, sendAuthenticated } from './digest.ts';
import { randomToken } from './random.ts';

interface Request {
  method: 'REGISTER' | 'MESSAGE';
  uri: URI;
  from: Address;
  to: Address;
  headers?: string[];
  body?: Core.Body;
}

/** Sends a request outside any dialog and gives its final response. No two requests share a value. */
export function sendRequest(
  connection: Connection,
  { method, uri, from, to, headers = [], body }: Request,
): Promise<Core.IncomingResponseMessage> {
  const core = connection.agent.userAgentCore;
  const dialog = { callId: randomToken(), fromTag: randomToken() };
  const send = ({ cseq, extraHeaders }: Attempt) => {
    const all = [...headers, ...extraHeaders];
    const message = core.makeOutgoingRequestMessage(
      method,
      uri,
      uriOf(from),
      uriOf(to),
      { ...dialog, cseq },
      all,
      body,
    );
    const response = new Promise<Core.IncomingResponseMessage>((resolve) => {
      const settle = ({ message }: Core.IncomingResponse) => resolve(message);
      core.request(message, { onAccept: settle, onRedirect: settle, onReject: settle });
    });
    return abortable(response, connection.closed);
  };
  return sendAuthenticated(
    { method, uri: uri.toString(), username: from.user },
    connection.credentials,
    send,
  );
}
