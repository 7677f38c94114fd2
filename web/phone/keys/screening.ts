/** Works out who rings, before the phone does. */
import type { Core } from 'sip.js';
import type { Address } from '../../../shared/address.ts';
import { HELLO_TAG_HEADER } from '../../../shared/api.ts';
import type { AccountKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Holder, Issuer } from '../../../shared/call-keys/certificate.ts';
import { checkDescription, readAttribute } from '../../../shared/call-keys/description.ts';
import { orRefuse } from '../../../shared/call-keys/errors.ts';
import { openHello, type ReceivedHello } from '../../../shared/call-keys/hello.ts';
import type { VaultContents } from '../../../shared/call-keys/vault.ts';
import { LINK_HEADER } from '../../../shared/links/api.ts';
import type { LinkNotice } from '../../../shared/links/notice.ts';
import { ContactKeyChanged, Failure } from '../../failure.ts';
import { findLink, readNotice } from '../../links/answering.ts';
import { linkApiOf } from '../../links/api.ts';
import type { Parts } from '../call.ts';
import type { Peer } from '../call-state.ts';
import type { Home } from '../home.ts';
import { BUSY_HERE } from '../sip/status.ts';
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
 * caller is hidden, named, known or a fraud: the same requests are made, and the phone rings. A shared line's
 * call does not wait for a person who is in a call, so unless the phone `isIdle` it gets a status, and the home keeps it queued.
 */
export async function screen(
  { home, keyring, documents }: Parts,
  invite: Core.IncomingRequestMessage,
  from: Peer,
  sayRinging: () => Promise<unknown>,
  isIdle: boolean,
): Promise<Screening | typeof BUSY_HERE> {
  const header = invite.getHeader(LINK_HEADER);
  const notice = header ? await readNotice(header, home.credentials) : undefined;
  if (notice?.line && !isIdle) return BUSY_HERE;

  const vault = await keyring.sync();
  if (notice) {
    const found = await screenGuest(home, vault, notice, invite);
    await sayRinging();
    return found;
  }
  const text = readAttribute(invite.body, 'sotto-hello');
  if (text === undefined) {
    await sayRinging();
    return judge(vault, from, undefined);
  }

  const { username: user, realm: domain } = home.credentials;
  const hello = await helloOf(invite, { user, domain }, vault.keys);

  const { now } = await home.service();
  // Without a good document there is no issuer, and a name that needs one is not shown.
  const issuer = from.verified ? await documents.checked(from.domain, now).catch(() => undefined) : undefined;
  // Before the name is checked, which takes a time that a hidden caller would not.
  await sayRinging();
  const claim = await hello.identify(issuer, now).catch(() => 'invalid' as const);
  return { ...judge(vault, from, claim), hello, issuer };
}

async function helloOf(
  invite: Core.IncomingRequestMessage,
  address: Address,
  keys: AccountKeys,
): Promise<ReceivedHello> {
  const text = readAttribute(invite.body, 'sotto-hello') ?? '';
  const addressed = { text, target: invite.to.uri.user ?? '', tag: invite.getHeader(HELLO_TAG_HEADER) ?? '' };
  const hello = await openHello(addressed, { address, keys });
  checkDescription(invite.body, hello.fingerprint);
  return hello;
}

/** The alias is in the hello's context, so the home cannot pass one link's call off as another's. */
async function screenGuest(
  { credentials }: Home,
  vault: VaultContents,
  notice: LinkNotice,
  invite: Core.IncomingRequestMessage,
): Promise<Screening> {
  const { username, realm: domain } = credentials;
  const { link, keys } = await findLink(notice, username, vault, linkApiOf(credentials));
  const address = { user: link.alias, domain };
  const hello = await orRefuse('bad_hello', () =>
    Promise.any(keys.map((one) => helloOf(invite, address, one))),
  );
  return { peer: { domain, verified: true, link }, hello };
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
