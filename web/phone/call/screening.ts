/** Works out who rings, before the phone does. */
import type { Core } from 'sip.js';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import type { Address } from '../../../shared/base/address.ts';
import type { AccountKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Holder, Issuer } from '../../../shared/call-keys/certificate.ts';
import { checkDescription, readAttribute } from '../../../shared/call-keys/description.ts';
import { openHello, type ReceivedHello } from '../../../shared/call-keys/hello.ts';
import type { LinkNotice } from '../../../shared/links/notice.ts';
import { CALLING_DOMAIN_HEADER, readCallingDomain } from '../../../shared/sip/calling-domain.ts';
import { HELLO_TAG_HEADER } from '../../../shared/sip/headers.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { ContactKeyChanged, Failure } from '../../base/failure.ts';
import type { PskFor } from '../home/hello-secrets.ts';
import { contactOf, followRenewal, hasChanged, trustIn } from '../keys/contacts.ts';
import { secretOf } from '../sip/digest.ts';
import type { Peer, PeerLink } from './call-state.ts';

/** Gives the link that a guest's call came by, and the keys that may open its hello. Rejects if the account has no such link. */
export type FindLink = (
  notice: LinkNotice,
  vault: VaultContents,
) => Promise<{ link: PeerLink; keys: AccountKeys[] }>;

export interface CallerIdentity {
  peer: Peer;
  /** The caller's keys, if they proved their name. */
  holder?: Holder;
  /** Why the call may not be answered. */
  obstacle?: Failure;
}

export interface Screening extends CallerIdentity {
  hello?: ReceivedHello;
  issuer?: Issuer;
}

/** Throws for a hello that does not open. It does the same, whether the caller is hidden, named or a fraud. */
export async function screen(
  invite: Core.IncomingRequestMessage,
  from: Peer,
  device: DeviceCredentials,
  vault: VaultContents,
  now: number,
  pskFor: PskFor,
): Promise<Screening> {
  if (readAttribute(invite.body, 'sotto-hello') === undefined) return judge(vault, from, undefined);
  const { username: user, realm: domain } = device;
  const hello = await helloOf(invite, { user, domain }, vault.keys, pskFor);
  const secret = secretOf(device);
  const calling = readCallingDomain(
    invite.getHeader(CALLING_DOMAIN_HEADER),
    from.domain,
    secret,
    invite.body,
  );
  const signingKey = new Map(vault.domains).get(from.domain) ?? calling?.signingKey;
  const issuer = from.verified && signingKey ? { domain: from.domain, signingKey } : undefined;
  const claim = await hello
    .identify(issuer, now)
    .then((holder) => holder && followRenewal(vault, holder))
    .catch(() => 'invalid' as const);
  const recordDays = from.domain === domain ? undefined : calling?.recordDays;
  return { ...judge(vault, { ...from, recordDays }, claim), hello, issuer };
}

async function helloOf(
  invite: Core.IncomingRequestMessage,
  address: Address,
  keys: AccountKeys,
  pskFor?: PskFor,
): Promise<ReceivedHello> {
  const text = readAttribute(invite.body, 'sotto-hello') ?? '';
  const addressed = { text, target: invite.to.uri.user ?? '', tag: invite.getHeader(HELLO_TAG_HEADER) ?? '' };
  const hello = await openHello(addressed, { address, keys, pskFor });
  checkDescription(invite.body, hello.fingerprint);
  return hello;
}

/** The alias is in the hello's context, so the home cannot pass one link's call off as another's. */
export async function screenGuest(
  invite: Core.IncomingRequestMessage,
  notice: LinkNotice,
  domain: string,
  vault: VaultContents,
  findLink: FindLink,
): Promise<Screening> {
  const { link, keys } = await findLink(notice, vault);
  const address = { user: link.alias, domain };
  const hello = await Promise.any(keys.map((one) => helloOf(invite, address, one)));
  const { line, bar: token } = notice;
  return {
    peer: { domain, verified: true, link: { ...link, ...(line && token && { bar: { line, token } }) } },
    hello,
  };
}

/** `from` is what the servers say of the caller, and `claim` what the hello does. */
export function judge(
  vault: VaultContents,
  from: Peer,
  claim: Holder | 'invalid' | undefined,
): CallerIdentity {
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
