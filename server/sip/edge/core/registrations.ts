import { unescape as percentDecode } from 'node:querystring';
import type { Flow } from '../base/flow.ts';
import { addressUri, param, parseAddress, type SipUri } from '../syntax/grammar.ts';
import { type Content, headerValue, headerValues } from '../syntax/message.ts';

/** RFC 3261 §19.1.4: an escaped character equals the character. */
export const userOf = (uri: SipUri | undefined): string | undefined => uri && percentDecode(uri.user);

/** The seconds that a message gives each Contact user (RFC 3261 §10.2.1.1); with several Contacts, the most. */
function expiries({ headers }: Content, fallback: number): Map<string, number> {
  const seconds = new Map<string, number>();
  for (const contact of headerValues(headers, 'Contact')) {
    const user = userOf(addressUri(contact));
    if (user === undefined) continue;
    const given = param(parseAddress(contact)?.params ?? '', 'expires') ?? headerValue(headers, 'Expires');
    // RFC 3261 §20.10: a malformed value does not mean 0.
    const value = /^\d+$/.test(given ?? '') ? Number(given) : fallback;
    seconds.set(user, Math.max(seconds.get(user) ?? 0, value));
  }
  return seconds;
}

/** Notes on a connection which Contact users the application's 200 has let register, or leave, over it. */
export function noteRegistration(flow: Flow, register: Content, ok: Content, now: number): void {
  if (headerValue(register.headers, 'Contact') === '*') flow.unregisterAll();
  // RFC 3261 §10.3 step 8: the 200 lists the current bindings, those of the account's other devices too.
  const listed = expiries(ok, 0);
  const unlisted = listed.size > 0 ? 0 : Number(headerValue(ok.headers, 'Expires'));
  for (const [user, asked] of expiries(register, Number.POSITIVE_INFINITY)) {
    const granted = listed.get(user) ?? unlisted;
    if (asked > 0 && granted > 0) flow.register(user, now + granted * 1000);
    else flow.unregister(user);
  }
}
