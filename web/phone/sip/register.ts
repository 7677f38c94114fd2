import { URI } from 'sip.js';
import type { Address } from '../../../shared/base/address.ts';
import { ACCOUNT_EVENT } from '../../../shared/sip/account-watch.ts';
import type { Connection } from './connection.ts';
import { sendRequest } from './request.ts';
import { failureOfStatus } from './status.ts';

const MIN_EXPIRY_SECONDS = 60;

/**
 * Registers once and gives the seconds granted. SIP.js's Registerer keeps one From and one Call-ID
 * for all refreshes; here no two registrations share a value.
 */
export async function register(connection: Connection, self: Address, seconds: number): Promise<number> {
  const response = await sendRequest(connection, {
    method: 'REGISTER',
    uri: new URI('sip', '', self.domain),
    from: self,
    to: self,
    // The same `reg-id` for everyone: it asks the home to forget this device's last socket (RFC 5626 section 4.2).
    headers: [
      `Contact: ${connection.agent.contact};reg-id=1`,
      `Expires: ${seconds}`,
      `Supported: ${ACCOUNT_EVENT}`,
    ],
  });
  if (response.statusCode !== 200) throw failureOfStatus(response.statusCode ?? 0);
  const granted = Number(
    response.parseHeader('contact')?.getParam('expires') ?? response.getHeader('expires'),
  );
  return Math.min(seconds, Math.max(MIN_EXPIRY_SECONDS, granted || seconds));
}
