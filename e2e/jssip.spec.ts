/** JsSIP, a browser SIP stack other than the client's own, as a plain phone over WSS (RFC 7118). */
import { once } from 'node:events';
import JsSIP from 'jssip';
import type { RTCSession } from 'jssip/lib/RTCSession.js';
import { imitateBrowser } from './jssip/browser.ts';
import { Domain, expect, Person, sharedWorkspace, test, type Workspace } from './support/index.ts';

const NO_MEDIA = { mediaConstraints: { audio: false, video: false } };

const shared = sharedWorkspace();
let domain: Domain;

test.beforeAll(async () => {
  domain = await Domain.start(shared, 'minitrue.org');
  imitateBrowser(shared, domain.caFile);
});

/** Makes a user, starts their phone, and gives the final status of its registration. */
async function register(workspace: Workspace, user: string, password?: string) {
  await domain.addUser(user);
  const device = await domain.addDevice(user);
  const phone = new JsSIP.UA({
    sockets: new JsSIP.WebSocketInterface(`wss://127.0.0.1:${domain.ports.https}/sip`),
    uri: `sip:${device.username}@${device.realm}`,
    password: password ?? device.password,
  });
  workspace.defer(() => phone.stop());
  phone.start();
  const [{ response }] = await Promise.race([once(phone, 'registered'), once(phone, 'registrationFailed')]);
  return { phone, status: response?.status_code };
}

/** Fills, as the call goes on, with what happens to it and which side is the cause. */
function historyOf(session: RTCSession): string[] {
  const history: string[] = [];
  for (const event of ['confirmed', 'ended', 'failed']) {
    once(session, event).then(([{ originator, cause = '' }]) =>
      history.push(`${event} ${originator} ${cause}`.trim()),
    );
  }
  return history;
}

async function ring(workspace: Workspace, from: string, to: string) {
  const [caller, callee] = [await register(workspace, from), await register(workspace, to)];
  expect([caller.status, callee.status]).toEqual([200, 200]);
  const outgoing = caller.phone.call(`sip:${to}@${domain.name}`, NO_MEDIA);
  const [[{ session }]] = await Promise.all([
    once(callee.phone, 'newRTCSession'),
    once(outgoing, 'progress'),
  ]);
  const incoming: RTCSession = session;
  return { outgoing, incoming, caller: historyOf(outgoing), callee: historyOf(incoming) };
}

test('JsSIP registers and calls, and the callee hangs up', async ({ workspace }) => {
  const { outgoing, incoming, caller, callee } = await ring(workspace, 'smith', 'julia');
  incoming.answer(NO_MEDIA);
  await expect.poll(() => [caller, callee]).toEqual([['confirmed local'], ['confirmed remote']]);
  expect(incoming.connection.remoteDescription?.sdp).toContain('s=offer');
  expect(outgoing.connection.remoteDescription?.sdp).toContain('s=answer');

  incoming.terminate();
  await expect.poll(() => caller).toEqual(['confirmed local', 'ended remote Terminated']);
});

test('JsSIP stops ringing when the caller gives up', async ({ workspace }) => {
  const { outgoing, callee } = await ring(workspace, 'syme', 'tillotson');
  outgoing.terminate();
  await expect.poll(() => callee).toEqual(['failed remote Canceled']);
});

test('JsSIP hears that the callee declines', async ({ workspace }) => {
  const { incoming, caller } = await ring(workspace, 'ampleforth', 'charrington');
  incoming.terminate({ status_code: 603 });
  await expect.poll(() => caller).toEqual(['failed remote Rejected']);
});

test('JsSIP rings a browser, which says that the call is not end-to-end encrypted', async ({
  page,
  workspace,
}) => {
  const winston = await Person.join(page, await domain.addUser('winston'));
  const { phone } = await register(workspace, 'obrien');
  const outgoing = phone.call(`sip:${winston.address}`, NO_MEDIA);
  const history = historyOf(outgoing);
  outgoing.on('sdp', (event) => {
    event.sdp += `a=rtpmap:0 opus/48000/2\r\na=fingerprint:sha-256 ${Array(32).fill('AB').join(':')}\r\n`;
  });
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('obrien@minitrue.org');
  await expect(page.getByText('Not end-to-end encrypted')).toBeVisible();
  await winston.press('Decline');
  await expect.poll(() => history).toEqual(['failed remote Rejected']);
});

test('JsSIP with a wrong password gets 403', async ({ workspace }) => {
  const { status } = await register(workspace, 'parsons', 'doubleplusungood');
  expect(status).toBe(403);
});
