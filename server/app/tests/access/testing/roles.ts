/** A domain with one of everything that can be owned, and everyone who might ask for it over HTTP. */

import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { ACCOUNT_ROUTES } from '../../../../../shared/api/account.ts';
import { ROUTES } from '../../../../../shared/api/home.ts';
import { signJson } from '../../../../../shared/base/signatures.ts';
import { ticketHashOf } from '../../../../../shared/links/join-code.ts';
import { PUBLISHED_WEEKS, weekOf } from '../../../../../shared/messages/api.ts';
import { now } from '../../../../base/clock.ts';
import { sha256 } from '../../../../base/hashes.ts';
import { makeAdminToken } from '../../../../home/accounts/admin-token.ts';
import { Passwords } from '../../../../home/accounts/passwords.ts';
import { importSigningKey } from '../../../../home/keys/keys-file.ts';
import { acceptAsOld } from '../../../../testing/passwords.ts';

export const random = (bytes = 32) => randomBytes(bytes).toString('base64url');
export const relayKey = () => generateKeyPairSync('x25519').publicKey.export({ format: 'jwk' }).x;
const basic = ({ username, password }) => `Basic ${btoa(`${username}:${password}`)}`;

/** `secrets` are what nobody else may ever be shown. */
async function person({ domain }, user) {
  const { inviteUrl } = await domain.accounts.add(user);
  const [secret, blob, sealedKey, card, sealing] = Array.from({ length: 5 }, () => random());
  const credentials = await acceptAsOld(domain, { inviteUrl }, secret);
  const [device] = await domain.devices.of(user);
  await domain.vaults.write(device, { revision: 0, blob, keys: { sealing, signing: random() } });
  const recovery = { revision: 1, blob, recoveryKey: secret, sealedKey };
  await new Passwords(domain).setRecovery(user, { verifier: secret }, recovery);
  const endpoint = `https://push.example.org/${random()}`;
  await domain.push.put({
    device: device.id,
    endpoint,
    keys: { p256dh: random(65), auth: random(16) },
    publicKey: random(65),
    privateKey: random(),
  });
  const { alias } = await domain.links.add(user, { card });
  const grant = random();
  return {
    ...{ user, device: device.id, alias, card, endpoint, secret, authorization: basic(credentials) },
    membership: { user, sealing, grant, owner: user === 'owner' },
    secrets: [blob, sealedKey, endpoint, alias, device.id, grant, device.sha256, sha256(secret)],
  };
}

async function foundLine({ domain: { lines, links } }, { owner, member, invited, removed }) {
  const line = { id: randomBytes(16).toString('hex'), card: random(), roster: random(), ticket: random() };
  const membersOf = (...people) => people.map(({ membership }) => membership);
  await lines.write('owner', { ...line, revision: 0, members: membersOf(owner, member, invited, removed) });
  for (const user of ['member', 'removed']) await lines.stand(user, line.id, 'on_duty');
  await lines.write('owner', {
    ...line,
    revision: 1,
    ticketHash: await ticketHashOf(line.ticket),
    members: membersOf(owner, member, invited),
  });
  return { ...line, alias: (await links.add('owner', { line: line.id })).alias };
}

/** A mailbox with one message of one chunk, made by the first of its readers. */
async function mailboxFor({ domain }, mailbox, alias, readers) {
  const week = weekOf(now());
  const [keys, grants] = [
    Array(PUBLISHED_WEEKS).fill('a.b.c'),
    readers.map((user) => ({ user, grant: random() })),
  ];
  for (const user of readers) await domain.mailboxes.setReaderKey(user, 'key');
  const renewal = { mailbox, revision: 0, week, keys, grants, kept: [week] };
  await domain.mailboxes.renew(readers[0], renewal);
  async function solved(chunks) {
    const { challenge } = await domain.deliveries.offer(await domain.links.open(alias));
    return { chunks, challenge, solution: await solveChallenge({ challenge, deriveKey }) };
  }
  const [beginning, head, chunk] = [await solved(1), random(), random()];
  const id = beginning.challenge.parameters.nonce;
  await domain.deliveries.begin(beginning, async () => {});
  await domain.deliveries.addChunk(id, 0, Buffer.from(chunk));
  await domain.deliveries.finish(id, { key: keys[0], head });
  return { alias, id, renewal, solved, secrets: [id, head, chunk], grants };
}

/**
 * Each role has an Authorization header, the best `secret` that it knows, which it tries wherever a route takes
 * one, and what it `owns`. All that is asked for is Winston's, or the line's.
 */
export async function rolesOf(home, away) {
  const { accounts, devices, relays, passes, db } = home.domain;
  const people = {};
  for (const user of ['winston', 'other', 'owner', 'member', 'invited', 'removed', 'disabled'])
    people[user] = await person(home, user);
  const { winston } = people;
  const line = await foundLine(home, people);
  const mail = {
    own: await mailboxFor(home, `link ${winston.alias}`, winston.alias, ['winston']),
    line: await mailboxFor(home, `line ${line.id}`, line.alias, ['owner', 'member']),
  };
  winston.secrets.push(...mail.own.secrets);
  for (const { user, grant } of [...mail.own.grants, ...mail.line.grants]) people[user].secrets.push(grant);
  const [unfinished, unbegun] = [await mail.own.solved(1), await mail.own.solved(0)];
  const upload = unfinished.challenge.parameters.nonce;
  await home.domain.deliveries.begin(unfinished, async () => {});
  await accounts.disable('disabled');
  // The first request of OPAQUE makes the home's secret.
  await home.api(ACCOUNT_ROUTES.login, { body: { user: 'winston', request: 'malformed' } });

  const revoked = await accounts.signIn('winston', winston.secret);
  await home.api(ROUTES.signOut, { as: revoked });
  const thief = await accounts.signIn('winston', winston.secret);
  const phone = await devices.addPhone('winston');
  const [[visitor], [namesake]] = [
    await devices.provision(['visitor']),
    await away.domain.devices.provision(['winston']),
  ];
  const invitation = (await accounts.add('newcomer')).inviteUrl.split('=')[1];
  const admin = await makeAdminToken(db);

  const ports = { turn: 1, link: 2, media: { first: 3, last: 4 } };
  const site = { address: '127.0.0.1', roles: ['access', 'exit'], ports };
  const password = random();
  await relays.join({ invitation: await relays.invite('paris', site), publicKey: relayKey(), password });
  const joining = await relays.invite('london', site);
  await relays.share(away.name, { exit: 'paris' });
  const proofBy = async ({ domain }) =>
    signJson('sotto-relay-offer', { to: home.name, at: now() }, await importSigningKey(domain.keys));

  const as = (credentials, ...owns) => ({
    authorization: basic(credentials),
    secret: credentials.password,
    owns,
  });
  const bearing = (secret, ...owns) => ({ authorization: `Bearer ${secret}`, secret, owns });
  const browser = (user, ...more) => ({ ...people[user], owns: [user, ...more] });
  const roles = {
    nobody: { secret: random(), owns: [] },
    guest: as(passes.issue(winston.alias)),
    sender: bearing(upload, 'winston'),
    winston: browser('winston'),
    thief: as(thief, 'winston'),
    other: browser('other'),
    owner: browser('owner', 'line'),
    member: browser('member', 'line'),
    invited: browser('invited', 'line'),
    removed: browser('removed'),
    revoked: as(revoked),
    disabled: { ...people.disabled, owns: [] },
    phone: as(phone, 'winston'),
    visitor: as(visitor, 'visitor'),
    namesake: as(namesake),
    newcomer: bearing(invitation, 'newcomer'),
    relay: bearing(password, 'paris'),
    joining: bearing(joining, 'london'),
    peer: { secret: random(), proof: await proofBy(away), owns: [] },
    admin: bearing(admin, 'winston', 'imported'),
  };
  // A desk phone and the admin can change Winston's rows, but may not read what his browsers can.
  const hidden = (name) => [
    ...Object.values(people).flatMap(({ user, secrets }) =>
      user === name || (name === 'thief' && user === 'winston') ? [] : secrets,
    ),
    ...(roles[name].owns.includes('line') ? [] : [line.id, line.roster]),
    ...(['owner', 'member'].includes(name) ? [] : [line.alias, ...mail.line.secrets]),
    upload,
    ...[admin, password, invitation, joining].flatMap((secret) => [secret, sha256(secret)]),
  ];
  const phoneId = (await devices.of('winston')).find(({ kind }) => kind === 'phone').id;
  return {
    roles,
    hidden,
    people,
    winston: { ...winston, phone: phoneId },
    line,
    mail: { ...mail, unbegun },
    away: away.name,
    forged: await proofBy(home),
  };
}
