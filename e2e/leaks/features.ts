/** Every feature once, in an order in which each step finds what it needs. Whatever is typed becomes a secret. */
import { join } from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { type Link, readLink } from '../../shared/links/link.ts';
import { fill, rowsOf, written } from '../account/fixture.ts';
import { checkbox, expectAlert, expectText, nameOn } from '../call-keys/screen.ts';
import { attach, comeBack, openUnread, reply, saved, send, textbox } from '../messages/steps.ts';
import { kindOf } from '../privacy/traffic.ts';
import type { Person } from '../support/index.ts';
import { DEAD_PEER, type Fixture } from './fixture.ts';

async function say(from: Person, to: Person, text: string): Promise<void> {
  await from.press('Text');
  await fill(from, { Message: text });
  await expect(to.page.getByRole('log')).toContainText(text);
}

const connected = (...people: Person[]) => Promise.all(people.map((one) => one.expectStatus('Connected')));

export async function talk({ ampleforth, rutherford, charrington, secrets, proxy }: Fixture): Promise<void> {
  await ampleforth.call(charrington);
  await expect(nameOn(charrington)).toContainText('Hidden caller');
  await say(ampleforth, charrington, secrets.add('private', 'Under the spreading chestnut tree'));
  await ampleforth.press('Hold');
  await expectText(charrington, 'They put you on hold');
  await ampleforth.press('Hold');
  await expect(charrington.page.getByText('They put you on hold')).toBeHidden();
  await ampleforth.press('Camera');
  await expect(charrington.page.locator('video')).not.toHaveJSProperty('videoWidth', 0);
  await ampleforth.press('Camera');

  const acks = () => new Set(proxy.messages().filter((message) => kindOf(message) === 'ACK')).size;
  const before = acks();
  ampleforth.network.change();
  await expect.poll(acks).toBeGreaterThan(before);
  await connected(ampleforth, charrington);

  await charrington.press('Transfer');
  await charrington.page.keyboard.insertText(rutherford.address);
  await charrington.page.keyboard.press('Enter');
  await ampleforth.press('Transfer me');
  await rutherford.answer();
  await connected(ampleforth, rutherford);
  await ampleforth.press('They match');
  await expectText(ampleforth, 'You compared these words');
  await ampleforth.hangUp(rutherford, charrington);
}

export async function failToTalk({ ampleforth, charrington, secrets }: Fixture): Promise<void> {
  await checkbox(ampleforth, 'Show my name').check();
  await ampleforth.dial(charrington.address);
  await expect(nameOn(charrington)).toContainText(ampleforth.address);
  await ampleforth.hangUp(charrington);

  // drachtio-srf cannot parse this reason phrase, and prints what it cannot parse.
  await charrington.page.evaluate((name) => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text: string) {
      if (!text.startsWith('SIP/2.0 180')) return send.call(this, text);
      WebSocket.prototype.send = send;
      send.call(this, text.replace('\r\n', `\u2028${name}\r\n`));
    };
  }, charrington.address);
  await ampleforth.dial(charrington.address);
  await written([charrington], () => charrington.press('Decline'));
  await ampleforth.expectStatus('Ready');

  await charrington.tab('History').click();
  await rowsOf(charrington).first().getByRole('button', { name: 'Declined' }).click();
  await charrington.press('Block');
  await ampleforth.dial(charrington.address);
  await ampleforth.expectStatus('Ringing');
  await ampleforth.hangUp(charrington);

  const [absent, unreachable] = ['goldstein@miniluv.test', `katharine@${DEAD_PEER}`];
  for (const address of [absent, unreachable]) secrets.addUser(address);
  await ampleforth.dial(absent);
  await ampleforth.expectStatus('Ringing');
  await ampleforth.hangUp();
  await ampleforth.dial(unreachable);
  await expectAlert(ampleforth, 'cannot be reached');
}

export async function addContact({ ampleforth, secrets }: Fixture): Promise<void> {
  secrets.addUser('aaronson.jones@miniluv.test');
  await ampleforth.tab('Contacts').click();
  await ampleforth.press('Add');
  const Name = secrets.add('private', 'The man from the Chestnut Cafe');
  await fill(ampleforth, { 'address or contact link': 'aaronson.jones@miniluv.test', Name });
  await expectText(ampleforth, Name);
}

/** The guest is on the page of a link that Rutherford reads. */
async function correspond({ rutherford, secrets }: Fixture, guest: Person): Promise<void> {
  const secret = (text: string) => secrets.add('private', text);
  await guest.press('Leave a message');
  await attach(guest, secret('Theory and Practice.txt'), Buffer.from(secret('Ignorance is strength')));
  const words = await send(guest, secret('The photograph was in my hand'));
  for (const gap of [' ', ',', '","']) secret(words.slice(0, 3).join(gap));
  await openUnread(rutherford);
  await saved(rutherford.page.getByRole('button', { name: 'Save' }));
  await reply(rutherford, secret('It never existed'));
  await guest.page.reload();
  await guest.press('Check for a reply');
  await comeBack(guest, words.join(' '));
  await expectText(guest, 'It never existed');
  await textbox(guest, 'Message').fill(secret('Unsent, after the reply'));
}

export async function takeGuests(stage: Fixture, guest: Person): Promise<void> {
  const { ampleforth, rutherford, secrets, guestNetwork } = stage;
  const { page } = ampleforth;
  const press = (within: Locator, name: string) => within.getByRole('button', { name, exact: true }).click();
  async function makeLink(card: string, label: string, greeting?: string) {
    const within = page.getByRole('region', { name: card });
    await press(within, 'New link');
    await within.getByLabel('Label').fill(secrets.add('private', label));
    if (greeting) await within.getByLabel('Name that guests see').fill(secrets.add('private', greeting));
    await press(within, 'Make link');
    const entry = page.getByRole('listitem', { name: label });
    const url = await entry.getByRole('textbox', { name: 'Link' }).inputValue();
    const { alias, pin } = readLink(new URL(url).hash) as Link;
    secrets.add('pin', pin);
    return { url, entry, alias };
  }
  async function callBy(url: string, callee: Person, text: string) {
    await guest.page.goto('about:blank');
    await guest.page.goto(guestNetwork.via(url));
    await guest.press('Call');
    await callee.answer();
    await connected(guest, callee);
    await say(guest, callee, secrets.add('private', text));
    const file = Buffer.from(secrets.add('private', `A file about "${text}"`));
    await attach(guest, secrets.add('private', `${text}.txt`), file);
    await callee.press('Accept');
    await expectText(guest, 'Delivered');
    await guest.page.getByLabel('Message').fill(secrets.add('private', `Unsent, after "${text}"`));
    await guest.press('Hang up');
    await callee.expectStatus('Ready');
  }

  await ampleforth.tab('Links').click();
  const poster = await makeLink('Your call links', 'Poster in Victory Square', 'The Brotherhood');
  await callBy(poster.url, ampleforth, 'I have read the book');
  await ampleforth.tab('Links').click();
  await press(poster.entry, 'Revoke');
  await press(poster.entry, 'Revoke for good');
  await expect(poster.entry).toHaveCount(0);
  secrets.add('erased', poster.alias);
  await guest.press('Call again');
  await expect(nameOn(guest)).toHaveText('This link does not work');

  const line = secrets.add('private', 'Fiction Department');
  await ampleforth.press('New line');
  await page.getByLabel('Name of the line').fill(line);
  await ampleforth.press('Make line');
  const leaflet = await makeLink(line, 'Leaflet for Hate Week');
  await ampleforth.press('Invite someone');
  await ampleforth.press('Invite');
  await expect(page.getByRole('listitem', { name: 'rutherford' })).toContainText('Invited');
  await rutherford.tab('Links').click();
  await rutherford.press('Join, and go on duty');
  await expectText(rutherford, '2 members can be rung');
  await callBy(leaflet.url, rutherford, 'There is a room above the shop');
  await correspond(stage, guest);
}

export async function wakeByPush({ ampleforth, charrington, pushService }: Fixture): Promise<void> {
  await charrington.tab('Settings').click();
  await Promise.all([
    charrington.page.waitForResponse((one) => one.url().endsWith('/push') && one.status() === 204),
    checkbox(charrington, 'Ring with a notification').check(),
  ]);
  await charrington.page.close();
  await ampleforth.tab('Phone').click();
  await ampleforth.dial(charrington.address);
  await expect.poll(() => pushService.pushes.length).toBe(1);
  await ampleforth.hangUp();
}

export async function changePassword({ ampleforth, here, secrets }: Fixture): Promise<void> {
  await ampleforth.tab('Settings').click();
  await ampleforth.press('Make a code');
  await fill(ampleforth, { 'Current password': ampleforth.password });
  const shownCode = ampleforth.page.locator('.recovery-code');
  async function noteCode(): Promise<string> {
    const code = secrets.add('private', await shownCode.innerText());
    secrets.add('private', code.replace(/\W/g, ''));
    return code;
  }
  const firstCode = await noteCode();

  // Every vault so far is under a password that is about to change, or of an account that is about to go.
  for (const [, blob = ''] of here.inbox.join().matchAll(/"blob":"(.{40})/g)) secrets.add('erased', blob);
  const twice = (text: string) => ({ 'New password': secrets.add('private', text), 'Repeat password': text });
  await ampleforth.press('Change');
  await fill(ampleforth, { 'Current password': ampleforth.password, ...twice('oranges and lemons') });
  await expectAlert(ampleforth, 'Your password was changed');
  await expect(shownCode).not.toHaveText(firstCode);
  const code = await noteCode();
  await ampleforth.press('I have written it down');

  await ampleforth.tab('Settings').click();
  await ampleforth.press('Sign out');
  await ampleforth.signIn('ampleforth', secrets.add('private', 'two and two make five'));
  await expectText(ampleforth, 'Wrong user name or password');
  await ampleforth.page.getByRole('link', { name: 'Forgot password?' }).click();
  await fill(ampleforth, {
    'User name': 'ampleforth',
    'Recovery code': code,
    ...twice('the golden country of rabbits'),
  });
  await ampleforth.expectStatus('Ready');
}

export async function deleteAccount({ rutherford }: Fixture): Promise<void> {
  await rutherford.tab('Settings').click();
  await rutherford.press('Sign out');
  await rutherford.signIn('rutherford', rutherford.password);
  await rutherford.tab('Settings').click();
  await rutherford.press('Delete…');
  await fill(rutherford, { 'Current password': rutherford.password });
  await expectText(rutherford, 'Your account was deleted');
}

/** Imports `users` on the admin page, and removes the last. Gives the page's token. */
export async function operate(
  { here, there, rutherford, secrets }: Fixture,
  users: string[],
  backups: string,
) {
  const { url, token } = await here.domain.run<{ url: string; token: string }>('admin', 'token');
  const { page } = rutherford;
  await page.goto(rutherford.network.via(url));
  await page.getByLabel('Admin token').fill(secrets.add('credential', token));
  await page.keyboard.press('Enter');
  for (const address of users) secrets.addUser(address);
  const buffer = Buffer.from(['user', ...users].join('\n'));
  await page.getByLabel('spreadsheet').setInputFiles({ name: 'staff.csv', mimeType: 'text/csv', buffer });
  await rutherford.press('Import');
  await rutherford.press(`Remove ${users.at(-1)}`);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(rutherford.button(`Remove ${users.at(-1)}`)).toHaveCount(0);
  await page.close();

  secrets.addFromApi(JSON.stringify(await here.domain.run('device', 'add', users[0] as string)));
  await there.domain.run('keys', 'rotate');
  const records = await here.domain.run<{ id: string }[]>('records', 'list');
  expect(secrets.foundIn([JSON.stringify(records)])).toEqual([]);
  const revealed = await here.domain.run('reveal', records.at(-1)?.id as string, '--reason', 'A court order');
  expect(JSON.stringify(revealed)).toContain('ampleforth');
  secrets.add('domain key', (await here.domain.run<{ identity: string }>('backup-key')).identity);
  await here.domain.run('backup', join(backups, 'monday.backup'));
  return token;
}
