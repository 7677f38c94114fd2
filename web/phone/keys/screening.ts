/** Works out who rings, before the phone does. */
import type { Core } from 'sip.js';
import { HELLO_TAG_HEADER } from '../../../shared/api.ts';
import type { Holder, Issuer } from '../../../shared/call-keys/certificate.ts';
import { checkDescription, readAttribute } from '../../../shared/call-keys/description.ts';
import { openHello, type ReceivedHello } from '../../../shared/call-keys/hello.ts';
import type { VaultContents } from '../../../shared/call-keys/vault.ts';
import { ContactKeyChanged, Failure } from '../../failure.ts';
import type { Parts } from '../call.ts';
import type { Peer } from '../call-state.ts';
import { contactOf, hasChanged, trustIn } from './contacts.ts';

export interface Verdict {
  peer: Peer;
  /** The caller's keys, if they proved their name. */
  holder?: Holder;
  /** Why the call may not be answered. */
  obstacle?: Failure;
}

export interface Screening extends Verdict {
  hello?: ReceivedHello;
  issuer?: Issuer;
}

/**
 * Throws for a hello that does not open. From there on, all that a server can see is the same whether the
 * caller is hidden, named, known or a fraud: the same requests are made, and the phone rings.
 */
export async function screen(
  { home, keyring, documents }: Parts,
  invite: Core.IncomingRequestMessage,
  from: Peer,
  sayRinging: () => Promise<unknown>,
): Promise<Screening> {
  const vault = await keyring.sync();
  const text = readAttribute(invite.body, 'sotto-hello');
  if (text === undefined) {
    await sayRinging();
    return judge(vault, from, undefined);
  }

  const { username: user, realm: domain } = home.credentials;
  const addressed = { text, target: invite.to.uri.user ?? '', tag: invite.getHeader(HELLO_TAG_HEADER) ?? '' };
  const hello = await openHello(addressed, { address: { user, domain }, keys: vault.keys });
  checkDescription(invite.body, hello.fingerprint);

  const { now } = await home.service();
  // Without a good document there is no issuer, and a name that needs one is not shown.
  const issuer = from.verified ? await documents.checked(from.domain, now).catch(() => undefined) : undefined;
  // Before the name is checked, which takes a time that a hidden caller would not.
  await sayRinging();
  const claim = await hello.identify(issuer, now).catch(() => 'invalid' as const);
  return { ...judge(vault, from, claim), hello, issuer };
}

/** `from` is what the servers say of the caller, and `claim` what the hello does. */
export function judge(vault: VaultContents, from: Peer, claim: Holder | 'invalid' | undefined): Verdict {
  const { user, domain } = from;
  if (typeof claim === 'object' && (user ?? claim.address.user) === claim.address.user) {
    const contact = contactOf(vault, claim.address);
    const peer = { ...from, user: claim.address.user };
    return hasChanged(contact, claim)
      ? { peer, holder: claim, obstacle: new ContactKeyChanged(claim) }
      : { peer: { ...peer, trust: trustIn(contact) }, holder: claim };
  }
  const peer: Peer = user || claim ? { ...from, trust: 'unproven' } : from;
  // It rings all the same. A refusal would tell a server that made the name up whom this person knows.
  return user && contactOf(vault, { user, domain })
    ? { peer, obstacle: new Failure('contact_unproven') }
    : { peer };
}
