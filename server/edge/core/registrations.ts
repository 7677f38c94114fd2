import type { Flow } from '../flow.ts';
import { addressUri, param, parseAddress } from '../sip/grammar.ts';
import { type Content, headerValue, headerValues } from '../sip/message.ts';

/** RFC 3261 §10.3 step 8: the 200 lists each current binding with the seconds that it has left. */
function grantedSeconds(contact: string, response: Content): number {
  const bindings = headerValues(response.headers, 'Contact').map(parseAddress);
  const asked = parseAddress(contact);
  const binding = bindings.find((listed) => listed?.uri === asked?.uri);
  if (!binding && bindings.length > 0) return 0;
  return Number(param(binding?.params ?? '', 'expires') ?? headerValue(response.headers, 'Expires') ?? 0);
}

/** Notes on a connection which Contact users the application has just let register, or leave, over it. */
export function noteRegistration(flow: Flow, register: Content, response: Content, now: number): void {
  const granted = new Map<string, number>();
  for (const contact of headerValues(register.headers, 'Contact')) {
    if (contact === '*') flow.unregisterAll();
    const user = addressUri(contact)?.user;
    if (user === undefined) continue;
    // One REGISTER may remove a user's old Contact and add its new one, in either order.
    granted.set(user, Math.max(granted.get(user) ?? 0, grantedSeconds(contact, response) || 0));
  }
  for (const [user, seconds] of granted) {
    if (seconds > 0) flow.register(user, now + seconds * 1000);
    else flow.unregister(user);
  }
}
