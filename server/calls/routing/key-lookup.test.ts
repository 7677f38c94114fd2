import { randomBytes } from 'node:crypto';
import { ed25519 } from '@noble/curves/ed25519.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { base64url, fromBase64url } from '../../../shared/base/bytes.ts';
import { createAccountKeys } from '../../../shared/call-keys/account-keys.ts';
import { verifyCertificate } from '../../../shared/call-keys/certificate.ts';
import { pskOf } from '../../../shared/call-keys/hello-psk.ts';
import { beginLookup } from '../../../shared/call-keys/lookup.ts';
import { sealingKeyOf } from '../../../shared/federation/domain-document.ts';
import { bindingOf } from '../../../shared/sealed-id/seal.ts';
import { HELLO_TAG_HEADER, LOOKUP_TYPE, REPLY_HEADER } from '../../../shared/sip/headers.ts';
import { now } from '../../base/clock.ts';
import { Generations, OVERLAP_SECONDS } from '../../home/keys/generations.ts';
import { federate, startHome } from '../../testing/home.ts';
import { sealFor, talk } from '../../testing/phone.ts';

let here;
let there;
let asker;
beforeAll(async () => {
  [here, there] = [await startHome('minitrue.test'), await startHome('miniluv.test')];
  await federate(here, there);
  asker = await here.phone({ mode: 'privasip2-ecies' });
});
afterAll(() => Promise.all([here.close(), there.close()]));

async function userWithKeys(home) {
  const { user, inviteUrl } = await home.addUser();
  const as = await home.domain.accounts.accept(
    inviteUrl.split('=')[1],
    randomBytes(32).toString('base64url'),
  );
  const keys = (await createAccountKeys()).public;
  await home.api(ROUTES.vault, { as, method: 'PUT', body: { revision: 0, blob: 'AQ', keys } });
  return { user, keys, as };
}

const begin = ({ name, document }) => beginLookup(name, sealingKeyOf(document, 'ecies', now()));

async function ask(home, user, { sent = undefined, lookup = undefined } = {}) {
  lookup ??= await begin(home);
  const target = await sealFor(home, 'ecies', { user, binding: await bindingOf('MESSAGE', lookup.question) });
  async function send() {
    const options = {
      method: 'MESSAGE',
      target,
      body: sent ?? lookup.question,
      headers: { 'Content-Type': LOOKUP_TYPE },
    };
    const request = await asker.prepareCall({ home }, options);
    const start = performance.now();
    return { ...(await asker.send(request).final()), ms: performance.now() - start };
  }
  const response = await send();
  const reply = response.get(REPLY_HEADER);
  const opened = reply && (await lookup.open(reply, target));
  const holder = reply && (await verifyCertificate(opened.certificate, home.document, now()));
  return { opened, response, reply, holder, lookup, target, again: send };
}

test('a lookup gives the certificate, at home and from another domain, once for each target', async () => {
  for (const home of [here, there]) {
    const { user, keys } = await userWithKeys(home);
    const { holder, response, again } = await ask(home, user);
    expect(holder).toMatchObject({ address: { user, domain: home.name }, keys });
    expect(response.text).not.toContain(user);
    expect((await again()).status).toBe(480);
  }
});

test('an unknown user and one without keys get decoys: lasting, distinct, and like the real thing', async () => {
  const users = [(await userWithKeys(there)).user, (await there.addUser()).user, 'a', 'b'.repeat(48)];
  const found = [];
  for (const user of users) found.push(await ask(there, user));
  expect(found.map(({ holder }) => holder.address.user)).toEqual(users);
  expect(new Set(found.map(({ response }) => response.text.length)).size).toBe(1);
  expect(new Set(found.flatMap(({ holder }) => Object.values(holder.keys))).size).toBe(8);
  for (const { holder, response } of found) {
    expect(ed25519.Point.fromBytes(fromBase64url(holder.keys.signing)).isTorsionFree()).toBe(true);
    expect(fromBase64url(holder.keys.sealing)[31]).toBeLessThan(128);
    expect(response.ms).toBeGreaterThan(45);
  }
  await there.restart();
  expect((await ask(there, 'a')).holder).toEqual(found[2].holder);
});

test("a thief of a user's browser gets the secret behind a hello only until its generation has ended", async () => {
  const home = await startHome('minipax.test');
  onTestFinished(() => home.close());
  await federate(here, home);
  const [{ user, as }, other] = [await userWithKeys(home), await userWithKeys(home)];
  const [{ pskId, psk }, again] = [(await ask(home, user)).opened, (await ask(home, user)).opened];
  expect(again.psk).not.toEqual(psk);
  async function psksAt(device) {
    const secrets = await (await home.api(ROUTES.helloSecrets, { as: device, method: 'GET' })).json();
    return Promise.all(Object.values(secrets).map((secret) => pskOf(fromBase64url(secret), pskId)));
  }
  expect(await psksAt(other.as)).not.toContainEqual(psk);
  await new Generations(home.domain).rotate();
  expect(await psksAt(as)).toContainEqual(psk);
  const ended = { retired: now() - OVERLAP_SECONDS };
  await home.domain.db.updateTable('key_generations').set(ended).where('retired', 'is not', null).execute();
  expect(await psksAt(as)).not.toContainEqual(psk);
});

test('a reply opens only for its own question, and a target takes no other', async () => {
  const [one, other] = [await ask(there, 'julia'), await ask(there, 'julia')];
  await expect(one.lookup.open(other.reply, other.target)).rejects.toThrow('bad_lookup');
  expect((await ask(there, 'julia', { sent: other.lookup.question })).response.status).toBe(480);
});

test("the reply to a proxy's copy of a question never opens, even if the guess is right", async () => {
  const lookup = await begin(there);
  const [own, guessed] = [await ask(there, 'julia', { lookup }), await ask(there, 'julia', { lookup })];
  await expect(lookup.open(guessed.reply, own.target)).rejects.toThrow('bad_lookup');
});

test('a question in version 1, whose reply was bound to no target, is refused', async () => {
  const question = base64url(fromBase64url((await begin(there)).question).with(0, 1));
  expect((await ask(there, 'julia', { lookup: { question } })).response.status).toBe(480);
});

test('a malformed question is refused, and so is any other MESSAGE', async () => {
  const send = async (options) =>
    (await asker.call({ home: there }, { method: 'MESSAGE', target: 'julia', ...options })).final();
  for (const body of ['AQ', 'é', 'A'.repeat(1100)]) {
    expect((await send({ body, headers: { 'Content-Type': LOOKUP_TYPE } })).status).toBe(480);
  }
  const request = { method: 'MESSAGE', uri: `sip:julia@${here.name}`, body: 'Hello' };
  const headers = { From: `<sip:a@${here.name}>;tag=1`, To: `<${request.uri}>`, 'Call-ID': 'text' };
  expect((await asker.send({ ...request, headers }).final()).status).toBe(415);
});

test("a hello's tag reaches the callee, and nothing else under its name does", async () => {
  const callee = await there.registered();
  for (const [tag, expected] of [
    ['A'.repeat(22), 'A'.repeat(22)],
    ['winston@minitrue.test', undefined],
  ]) {
    const { invite } = await talk(asker, callee, { headers: { [HELLO_TAG_HEADER]: tag } });
    expect(invite.get(HELLO_TAG_HEADER)).toBe(expected);
  }
});
