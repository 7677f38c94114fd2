/** What a browser says and leaves behind when a call goes wrong. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type RelayGrant, ROUTES } from '../../shared/api/home.ts';
import { checkScreen } from '../support/axe.ts';
import { Domain, expect, Person, test, type Workspace } from '../support/index.ts';

/** RFC 8656 section 17: the types of a successful Allocate response and of a Refresh request. */
const [ALLOCATED, REFRESH] = [0x0103, 0x0004];

/** A way to a relay on which the news of an allocation is late. No call here lasts until an ordinary Refresh. */
async function detour(workspace: Workspace, turnPort: number, lateMs: number) {
  const near = createSocket('udp4');
  await once(near.bind(0, '127.0.0.1'), 'listening');
  const clients = new Map<string, ReturnType<typeof createSocket>>();
  const [granted, released] = [new Set<string>(), new Set<string>()];
  near.on('message', (request, { address, port }) => {
    const client = `${address} ${port}`;
    const far =
      clients.get(client) ??
      createSocket('udp4', (response) => {
        const isGrant = response.readUInt16BE() === ALLOCATED;
        if (isGrant) granted.add(client);
        setTimeout(() => clients.has(client) && near.send(response, port, address), isGrant ? lateMs : 0);
      });
    clients.set(client, far);
    if (request.readUInt16BE() === REFRESH) released.add(client);
    far.send(request, turnPort, '127.0.0.1');
  });
  workspace.defer(() => {
    for (const socket of [near, ...clients.values()]) socket.close();
    clients.clear();
  });
  return { url: `turn:127.0.0.1:${near.address().port}?transport=udp`, granted, released };
}

test('an allocation is released although the browser had not yet heard of it', async ({
  workspace,
  page,
}) => {
  const domain = await Domain.start(workspace, 'minitrue.test');
  const [quick, slow] = await Promise.all([
    detour(workspace, domain.ports.turn, 1000),
    detour(workspace, domain.ports.turn, 1700),
  ]);
  await page.route(`**${ROUTES.relays}`, async (route) => {
    const { access }: RelayGrant = await (await route.fetch()).json();
    await route.fulfill({
      json: { access: [quick, slow].map(({ url }) => ({ ...access[0], urls: [url] })) },
    });
  });
  const winston = await Person.join(page, await domain.addUser('winston'));
  await winston.dial('julia@minitrue.test');

  // The slow relay's probe loses its race, and the call ends while its own allocation is being made.
  const probes = () => Math.max(1, slow.granted.size);
  await expect.poll(() => quick.granted.size > probes(), { intervals: [20] }).toBe(true);
  await page.getByRole('button', { name: /^(Hang up|Cancel)$/ }).click();
  for (const [name, { granted, released }] of Object.entries({ slow, quick })) {
    expect(granted.size).toBeGreaterThan(0);
    await expect
      .configure({ soft: true, timeout: 10_000 })
      .poll(() => granted.size - released.size, name)
      .toBe(0);
  }
});

test('a domain that dies while it rings is said to be unreachable, and is called when it is back', async ({
  workspace,
  browser,
}) => {
  const [here, there] = [
    await Domain.init(workspace, 'minitrue.test'),
    await Domain.init(workspace, 'miniluv.test'),
  ];
  await Promise.all([here.addPeer(there), there.addPeer(here)]);
  await Promise.all([here.start(), there.start()]);
  const join = async (domain: Domain, user: string) => {
    const page = await browser.newPage();
    workspace.defer(() => page.close());
    return Person.join(page, await domain.addUser(user));
  };
  const [winston, julia] = await Promise.all([join(here, 'winston'), join(there, 'julia')]);
  await winston.dial(julia.address);
  await expect(julia.button('Answer')).toBeVisible();
  await there.stop();
  await expect(winston.page.getByRole('alert')).toContainText('That domain cannot be reached');

  const { url, token } = await here.run<{ url: string; token: string }>('admin', 'token');
  const admin = await browser.newPage();
  workspace.defer(() => admin.close());
  await admin.goto(url);
  await admin.getByLabel('Admin token').fill(token);
  await admin.keyboard.press('Enter');
  await expect(admin.getByText('Peers not answering')).toBeVisible();
  await checkScreen(admin, 'admin-peer-down');

  await there.start();
  await julia.expectStatus('Ready');
  await winston.call(julia);
  await expect(admin.getByText('Peers not answering')).toBeHidden();
  expect(here.logs.match(/A peer cannot be reached/g)).toHaveLength(1);
});
