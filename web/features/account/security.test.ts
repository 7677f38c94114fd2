/** The client's own account code against a real home, with thieves. Argon2id is made cheap. */
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startHome } from '../../../server/testing/home.ts';
import { acceptAsOld, anyPassword, CHEAP, random } from '../../../server/testing/passwords.ts';
import { ACCOUNT_ROUTES, deviceIdOf } from '../../../shared/api/account.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { utf8 } from '../../../shared/base/bytes.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { sha256 } from '../../../shared/base/hashes.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { createAccountKeys } from '../../../shared/call-keys/account-keys.ts';
import { succeeds } from '../../../shared/call-keys/succession.ts';
import { openLine, sealLine } from '../../../shared/links/line.ts';
import { deviceRecord, handedKey } from '../../../shared/vault/device-keys.ts';
import { recovery } from '../../../shared/vault/recovery.ts';
import { lengthOf, openVault, sealVault } from '../../../shared/vault/vault.ts';
import { fetchCard } from '../../entries/guest/card.ts';
import { followRenewal, hasChanged } from '../../phone/keys/contacts.ts';
import { inboxApiOf } from '../messages/api.ts';
import { Inbox } from '../messages/inbox.ts';
import { leave } from '../messages/testing/guests.ts';
import { listDevices } from './device-names.ts';
import { SignIns, withHandedKey } from './device-news.ts';
import { createAccount, signIn } from './enrol.ts';
import { revokedVaults } from './last-seen.ts';
import { oldKeysOf } from './old-password.ts';
import { changePassword, makeRecoveryCode, recover, removeBrowser, removePhone } from './security.ts';
import { browserWith } from './testing/browsers.ts';
import { unkeptCodes } from './unkept-code.ts';

const kept = vi.hoisted(() => []);
vi.mock('./argon2.ts', () => ({ argon2id: ({ password }) => sha256(utf8(password)) }));
vi.mock('./opaque.ts', async (original) => {
  const { client, ready } = await original();
  const cheaply = (name) => [name, (options) => client[name]({ ...options, keyStretching: CHEAP })];
  return { ready, client: Object.fromEntries(Object.keys(client).map(cheaply)) };
});
vi.mock('../vault/store.ts', () => {
  const nothing = async () => {};
  const unused = Object.fromEntries(['enrolment', 'savePreferences', 'close'].map((name) => [name, nothing]));
  const store = { ...unused, held: async () => [], saveEnrolment: async (one) => kept.push(one) };
  return { storedAddresses: async () => [], AccountStore: { erase: nothing, open: async () => store } };
});

let home;
/** What happens to the next requests, each `[path, 'request' or 'reply']`: that part is lost. */
const losses = [];
/** By path, what happens before each request. */
const races = new Map();
beforeAll(async () => {
  home = await startHome('minitrue.test');
  const { fetch } = globalThis;
  vi.stubGlobal('fetch', async (path, options) => {
    await races.get(path)?.();
    const lost = losses[0]?.[0] === path && losses.shift()[1];
    const response = lost !== 'request' && (await fetch(new URL(path, home.url), options));
    if (lost) throw new TypeError('Failed to fetch');
    return response;
  });
});
afterAll(() => home.close());

const entered = async (step) => browserWith(await step.then(() => kept.at(-1)));
const idOf = ({ device }) => deviceIdOf(device.password);
const codeOf = ({ address }) => unkeptCodes.state[address];
const storedVault = async ({ user }) => (await home.domain.vaults.read(user)).blob;
const certified = async ({ user }) => {
  const { succession, ...keys } = await home.domain.vaults.keysOf(user);
  return { address: { user, domain: home.name }, keys, succession };
};

const remove = async (own, other, password = 'first') =>
  removeBrowser(
    own,
    idOf(other),
    password,
    (await listDevices(own)).map(({ id }) => id),
  );

async function person() {
  const { address, inviteUrl } = await home.addUser();
  const browser = await entered(createAccount(inviteUrl.split('=')[1], address, 'first'));
  await makeRecoveryCode(browser, 'first');
  return browser;
}

async function knows(browser, other) {
  await browser.data.edit({ type: 'verify', address: other.address, keys: other.vault.contents.keys.public });
}

const RENEWALS = {
  'removing the stolen browser': (own, thief) => remove(own, thief),
  'changing the password to itself': (own) => changePassword(own, 'first', 'first'),
  'using the recovery code': async (own) =>
    browserWith(await recover(own.user, codeOf(own), 'second').then(() => kept.at(-1)), own),
};

test.each(Object.keys(RENEWALS))(
  '%s shuts a thief out, and loses no contact, link or message',
  async (way) => {
    const [own, contact] = [await person(), await person()];
    await knows(contact, own);
    const alias = await own.links.addLink('Poster', 'The Times');
    await own.inbox.refresh();
    const [link] = own.links.overview.links;
    await leave(link, 'Before');
    const thief = await entered(signIn(own.user, 'first'));
    await thief.inbox.refresh();
    const [stolen, stolenCode] = [structuredClone(thief.vault.contents), codeOf(own)];
    const stolenGrant = (await home.domain.mailboxes.of(own.user))[0].grant;

    await RENEWALS[way](own, thief);
    await own.inbox.refresh();
    await expect(thief.vault.sync()).rejects.toThrow('device_revoked');
    await expect(openVault(await storedVault(own), thief.enrolment.vaultKey)).rejects.toThrow('bad_vault');
    await expect(recover(own.user, stolenCode, 'mine')).rejects.toThrow('recovery_failed');
    const holder = await certified(own);
    expect(Object.values(holder.keys)).not.toContain(stolen.keys.public.sealing);
    expect(hasChanged(contact.vault.contents.contacts[own.address], holder)).toBe(true);
    expect(
      hasChanged(
        contact.vault.contents.contacts[own.address],
        await followRenewal(contact.vault.contents, holder),
      ),
    ).toBe(false);

    const card = await fetchCard(link);
    expect([card.greeting, card.sealing === stolen.links[0].keys.public.sealing]).toEqual([
      'The Times',
      false,
    ]);
    expect((await own.finds(alias, null)).keys[0].public.sealing).toBe(card.sealing);
    await leave(link, 'After');
    await own.inbox.refresh();
    const textsIn = ({ inbox }) =>
      JSON.stringify(inbox.state.conversations)
        .match(/Before|After/g)
        .sort();
    expect(textsIn(own)).toEqual(['After', 'Before']);

    // The thief then gets all that the home has stored, and the keys for messages that they had.
    const api = inboxApiOf(own.device);
    const list = async () => {
      const listing = await api.list();
      return { ...listing, mailboxes: listing.mailboxes.map((one) => ({ ...one, grant: stolenGrant })) };
    };
    const keyring = { read: async () => stolen };
    const links = { self: thief.links.self, overview: thief.links.overview, async refresh() {} };
    const inbox = new Inbox({ ...api, list, async renew() {} }, links, keyring);
    await inbox.refresh();
    inbox.close();
    expect(textsIn({ inbox })).toEqual(['Before']);
    expect(await recover(own.user, codeOf(own), 'third')).toBe(own.address);
  },
);

test('the other browsers stay signed in through removals, and never go back to an earlier key', async () => {
  const own = await person();
  const [laptop, first, second] = [
    await entered(signIn(own.user, 'first')),
    await entered(signIn(own.user, 'first')),
    await entered(signIn(own.user, 'first')),
  ];
  await remove(own, first);
  const devices = home.domain.db.selectFrom('devices').select('handed_key').where('id', '=', idOf(laptop));
  const earlier = await devices.executeTakeFirst();
  await second.catchUp();
  await remove(own, second);
  await laptop.catchUp();
  expect(laptop.vault.contents.keys).toEqual(own.vault.contents.keys);
  await home.domain.db.updateTable('devices').set(earlier).where('id', '=', idOf(laptop)).execute();
  expect(await withHandedKey(laptop.enrolment)).toBeUndefined();
});

test('a thief with a browser can renew and remove nothing, and spoiling the vault does not stop the user', async () => {
  const own = await person();
  const thief = await entered(signIn(own.user, 'first'));
  const before = await certified(own);
  await expect(remove(thief, own, 'guess')).rejects.toThrow('password_wrong');
  const renewal = { proof: { signInKey: random() }, ...anyPassword(), kept: [], revision: 2, blob: 'AQID' };
  expect((await home.api(ACCOUNT_ROUTES.password, { as: thief.device, body: renewal })).status).toBe(403);
  const { revision } = await home.domain.vaults.read(own.user);
  const body = { revision, blob: 'AQID', keys: { sealing: random(), signing: random() } };
  expect((await home.api(ROUTES.vault, { as: thief.device, method: 'PUT', body })).status).toBe(204);
  expect(await certified(own)).toEqual(before);
  await remove(own, thief);
  expect(own.vault.contents.earlierKeys[0].public).toEqual(before.keys);
});

/** The thief's own client checks nothing. */
async function spoil(thief, change) {
  const { revision, blob } = await home.domain.vaults.read(thief.user);
  const vault = await openVault(blob, thief.enrolment.vaultKey);
  vault.edition++;
  await change(vault);
  const body = { revision, blob: await sealVault(vault, thief.enrolment.vaultKey), keys: vault.keys.public };
  expect((await home.api(ROUTES.vault, { as: thief.device, method: 'PUT', body })).status).toBe(204);
}

function filler(vault) {
  delete vault.history;
  return 'x'.repeat(ACCOUNT_LIMITS.vaultBytes - lengthOf(vault) - 30);
}

const SPOILINGS = {
  'a malformed section': (vault) => Object.assign(vault, { links: 1, recovery: 1 }),
  'keys of their own': async (vault) => Object.assign(vault, { keys: await createAccountKeys() }),
  'the last edition': (vault) => Object.assign(vault, { edition: Number.MAX_SAFE_INTEGER }),
  "the last count of a link's keys": ({ links }) =>
    Object.assign(links[0], { renewals: Number.MAX_SAFE_INTEGER }),
  'an unknown field that fills it': (vault) => Object.assign(vault, { junk: filler(vault) }),
  'a list that fills it': (vault) => Object.assign(vault, { junk: Array(filler(vault).length >> 1).fill(0) }),
  'a name that fills it': (vault) => Object.assign(vault, { names: { x: filler(vault) } }),
};

test.each(Object.keys(SPOILINGS))('a thief who writes %s into the vault stops no renewal', async (way) => {
  const own = await person();
  await own.links.addLink('Poster', 'The Times');
  const [thief, before] = [await entered(signIn(own.user, 'first')), await certified(own)];
  await spoil(thief, SPOILINGS[way]);
  await own.vault.sync().catch(() => {});
  await changePassword(own, 'first', 'second');
  expect(await succeeds(before.keys, await certified(own))).toBe(true);
  expect((await entered(signIn(own.user, 'second'))).vault.contents.links).toMatchObject([
    { label: 'Poster' },
  ]);
});

test.each(['password', 'recover'])(
  'a thief who wins every race to write does not stop the %s route',
  async (route) => {
    const own = await person();
    const thief = await entered(signIn(own.user, 'first'));
    races.set(ACCOUNT_ROUTES[route], () => thief.vault.update(() => {}));
    onTestFinished(() => races.clear());
    await (route === 'recover'
      ? recover(own.user, codeOf(own), 'second')
      : changePassword(own, 'first', 'second'));
    await expect(thief.vault.sync()).rejects.toThrow('device_revoked');
  },
);

test('a browser that the home left out of the list gets no new key', async () => {
  const own = await person();
  const [lost, hidden] = [await entered(signIn(own.user, 'first')), await entered(signIn(own.user, 'first'))];
  await removeBrowser(own, idOf(lost), 'first', [idOf(own), idOf(lost)]);
  await expect(withHandedKey(hidden.enrolment)).rejects.toThrow('device_revoked');
});

const vaultRow = ({ user }) =>
  home.domain.db.selectFrom('vaults').selectAll().where('user', '=', user).executeTakeFirst();
const putBack = (table, row) =>
  home.domain.db.updateTable(table).set(row).where('user', '=', row.user).execute();

test('a home that lets one browser renew an old vault undoes no block of another', async () => {
  const own = await person();
  const [laptop, lost] = [await entered(signIn(own.user, 'first')), await entered(signIn(own.user, 'first'))];
  const old = await vaultRow(own);
  await laptop.data.edit({ type: 'block', whom: 'obrien@miniluv.test', on: true });
  await putBack('vaults', old);
  await remove(own, lost);
  await laptop.catchUp();
  expect((await own.vault.sync()).peace.blocked).toEqual(['obrien@miniluv.test']);
});

test('a browser that comes back after a renewal does not undo what was changed since', async () => {
  const own = await person();
  await own.data.edit({ type: 'block', whom: 'julia@miniluv.test', on: true });
  const [laptop, lost] = [await entered(signIn(own.user, 'first')), await entered(signIn(own.user, 'first'))];
  await remove(own, lost);
  await own.data.edit({ type: 'block', whom: 'julia@miniluv.test', on: false });
  expect((await laptop.catchUp()).vault.contents.peace.blocked).toEqual([]);
});

test.each(['the old vault', 'no vault'])(
  'a home that goes back behind a renewal and serves %s gives the thief nothing, and loses nothing',
  async (served) => {
    const own = await person();
    const accounts = home.domain.db.selectFrom('accounts').selectAll().where('user', '=', own.user);
    const backup = { accounts: await accounts.executeTakeFirst(), vaults: await vaultRow(own) };
    const stolenKey = own.enrolment.vaultKey;
    await changePassword(own, 'first', 'first');
    await own.links.addLink('Poster', 'The Times');
    const pinned = await certified(own);
    for (const [table, row] of Object.entries(backup)) await putBack(table, row);
    if (served === 'no vault')
      await home.domain.db.deleteFrom('vaults').where('user', '=', own.user).execute();
    revokedVaults.set(own.address, own.vault.contents);
    const again = await entered(signIn(own.user, 'first'));
    expect(again.vault.contents.links).toMatchObject([{ label: 'Poster' }]);
    expect(await succeeds(pinned.keys, await certified(own))).toBe(true);
    await expect(openVault(await storedVault(own), stolenKey)).rejects.toThrow('bad_vault');
  },
);

async function lineOf(founder, other) {
  await knows(founder, other);
  await founder.links.addLine('Night desk', '');
  const { id } = founder.links.overview.lines[0].line;
  await founder.links.invite(id, other.user, true);
  await founder.links.addLineLink(id, 'Poster');
  await other.links.refresh();
  await other.links.setDuty(other.links.overview.lines[0], true);
  return founder.links.overview.lines[0];
}

test('a founder signs for their line anew, even if another owner renewed its keys first', async () => {
  const [founder, other] = [await person(), await person()];
  await lineOf(founder, other);
  await changePassword(founder, 'first', 'first');
  for (const one of [other, founder]) await one.links.refresh();
  expect(founder.links.overview.lines[0]).toMatchObject({ founder: 'verified', renewed: undefined });
});

test.each([
  [
    'counts it up as far as it goes',
    { edition: Number.MAX_SAFE_INTEGER, renewals: Number.MAX_SAFE_INTEGER },
    false,
  ],
  [
    'adds a member whose key is unusable',
    { members: [{ user: 'nobody', keys: { sealing: 'A'.repeat(43), signing: random() } }] },
    true,
  ],
])("if an owner's thief %s, the line is renewed or its owner is told", async (_, change, isTold) => {
  const [founder, other] = [await person(), await person()];
  await lineOf(founder, other);
  await founder.links.refresh();
  const [{ line, stored, links }] = founder.links.overview.lines;
  const members = [
    ...line.roster.members,
    ...(change.members ?? []).map((one) => ({ ...line.roster.members[1], ...one })),
  ];
  // Only the real members get grants.
  members.map = (grantTo) => line.roster.members.map(grantTo);
  const update = await sealLine({ ...line, roster: { ...line.roster, ...change, members } }, stored.revision);
  await founder.api.write(update);
  const stolen = await fetchCard(links[0]);
  await changePassword(founder, 'first', 'first');
  await founder.links.refresh();
  const isRenewed = (await fetchCard(links[0])).sealing !== stolen.sealing;
  expect([isRenewed, Boolean(founder.links.overview.lines[0].renewed)]).toEqual([!isTold, isTold]);
});

test("a line goes on ringing a member who has renewed, and gets new keys at its owner's next visit", async () => {
  const [owner, member] = [await person(), await person()];
  await knows(owner, member);
  await owner.links.addLine('Night desk', '');
  const { id } = owner.links.overview.lines[0].line;
  await owner.links.invite(id, member.user, false);
  const alias = await owner.links.addLineLink(id, 'Poster');
  await member.links.refresh();
  await member.links.setDuty(member.links.overview.lines[0], true);
  for (const one of [member, owner]) await one.inbox.refresh();
  const [link] = owner.links.overview.lines[0].links;
  await leave(link, 'A tip');
  const [stolen, before] = [{ user: member.user, keys: member.vault.contents.keys }, await fetchCard(link)];

  for (const one of [member, member, owner]) await changePassword(one, 'first', 'first');
  expect((await member.finds(alias, id)).keys[0].public.sealing).toBe(before.sealing);
  await owner.inbox.refresh();
  const after = await fetchCard(link);
  expect(after.sealing).not.toBe(before.sealing);
  expect((await member.finds(alias, id)).keys[0].public.sealing).toBe(after.sealing);
  const [stored] = (await member.api.holdings()).lines;
  await expect(openLine(stored, stolen)).rejects.toThrow('bad_roster');
  expect(owner.data.contents.contacts[member.address]).toEqual({
    keys: member.vault.contents.keys.public,
    verified: true,
    replaced: stolen.keys.public.signing,
  });
  await member.inbox.refresh();
  for (const one of [member, owner]) expect(JSON.stringify(one.inbox.state.conversations)).toContain('A tip');
  expect([stored.standing, owner.links.overview.lines[0].stored.renewed]).toEqual(['on_duty', []]);
});

test('a sign-in is announced on the other browsers, even after it has signed out, until each dismisses it', async () => {
  const own = await person();
  const thief = await entered(signIn(own.user, 'first'));
  await new SignIns(thief.device).dismiss();
  await home.api(ROUTES.signOut, { as: thief.device });
  const signIns = new SignIns(own.device);
  signIns.announce('tag');
  await expect.poll(() => signIns.state.signIn).toBeCloseTo(Date.now(), -5);
  await signIns.dismiss();
  expect(await (await home.api(ACCOUNT_ROUTES.news, { as: own.device, method: 'GET' })).json()).toEqual({
    id: idOf(own),
  });
});

test.each([true, false])(
  'an old account moves over at its sign-in, with its browsers and keys (its code is vouched for: %s)',
  async (isVouched) => {
    const invitation = await home.addUser();
    const { signInKey, vaultSecret } = await oldKeysOf('first', invitation.address);
    const vaultKey = await importAesKey(vaultSecret);
    const old = await browserWith({
      credentials: await acceptAsOld(home.domain, invitation, signInKey),
      vaultKey,
    });
    await makeRecoveryCode(old, 'first');
    if (!isVouched) await old.vault.update((vault) => recovery.set(vault, { publicKey: random() }));
    const [code, { keys }] = [codeOf(old), old.vault.contents];
    await expect(signIn(old.user, 'wrong')).rejects.toThrow('sign_in_failed');

    const moved = await entered(signIn(old.user, 'first'));
    expect([moved.vault.contents.keys, (await old.catchUp()).vault.contents.keys]).toEqual([keys, keys]);
    await expect(openVault(await storedVault(old), vaultKey)).rejects.toThrow('bad_vault');
    const rows = await home.domain.db
      .selectFrom('devices')
      .selectAll()
      .where('user', '=', old.user)
      .execute();
    for (const { id, handed_key, record } of rows) {
      await expect(handedKey.open(vaultKey, id, handed_key ?? '')).rejects.toThrow();
      await expect(deviceRecord.open(vaultKey, id, record ?? '')).rejects.toThrow();
    }
    expect(await home.domain.accounts.signIn(old.user, signInKey)).toBeUndefined();
    await signIn(old.user, 'first');
    expect(codeOf(old) === undefined).toBe(isVouched);
    expect(await recover(old.user, isVouched ? code : codeOf(old), 'second')).toBe(old.address);
  },
);

test.each(['request', 'reply'])(
  'a new password or code works, and is reported so, if its %s is lost',
  async (part) => {
    const own = await person();
    losses.push([ACCOUNT_ROUTES.password, part]);
    await changePassword(own, 'first', 'second');
    expect(await listDevices(own)).toMatchObject([{ current: true }]);
    losses.push([ACCOUNT_ROUTES.recovery, part]);
    await makeRecoveryCode(own, 'second');
    losses.push([ACCOUNT_ROUTES.recover, part]);
    await changePassword(await entered(recover(own.user, codeOf(own), 'third')), 'third', 'fourth');
    expect(losses).toEqual([]);
  },
);

test('a change of password that cannot be confirmed is not called a failure', async () => {
  const own = await person();
  losses.push(
    [ACCOUNT_ROUTES.password, 'reply'],
    [ACCOUNT_ROUTES.devices, 'request'],
    [ACCOUNT_ROUTES.devices, 'request'],
  );
  await expect(changePassword(own, 'first', 'second')).rejects.toThrow('password_unconfirmed');
});

test('a desk phone is removed only with the password', async () => {
  const own = await person();
  await home.domain.devices.addPhone(own.user);
  const { id } = (await listDevices(own)).find(({ kind }) => kind === 'phone');
  await expect(removePhone(own, id, 'wrong')).rejects.toThrow('password_wrong');
  await removePhone(own, id, 'first');
  expect(await listDevices(own)).toMatchObject([{ current: true }]);
});
