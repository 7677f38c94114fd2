/** PrivaSIP's figure 1 in browsers: Smith of minitrue roams at minipax, and talks with O'Brien of miniluv. */
import { checkScreen } from '../support/axe.ts';
import { Domain, expect, Person, test } from '../support/index.ts';

test('a browser roams through a visited proxy, which learns no home ID', { tag: '@long' }, async ({
  page,
  browser,
  workspace,
}) => {
  const [home, visited, far] = await Promise.all([
    Domain.init(workspace, 'minitrue.test'),
    Domain.init(workspace, 'minipax.test'),
    Domain.init(workspace, 'miniluv.test'),
  ]);
  const otherPage = await browser.newPage();
  workspace.defer(() => otherPage.close());
  /** What passed on each of Smith's sockets, by port. */
  const passed: Record<string, string[]> = { [home.ports.http]: [], [visited.ports.http]: [] };
  page.on('websocket', (socket) => {
    const note = ({ payload }: { payload: string | Buffer }) =>
      passed[new URL(socket.url()).port]?.push(`${payload}`);
    socket.on('framesent', note).on('framereceived', note);
  });
  const [atHome, atProxy] = [passed[home.ports.http], passed[visited.ports.http]] as [string[], string[]];

  const join = async (domain: Domain, peers: Domain[], user: string, at: typeof page) => {
    await Promise.all([domain.start(), ...peers.map((peer) => domain.addPeer(peer))]);
    return Person.join(at, await domain.addUser(user));
  };
  const [smith, obrien, guest] = await Promise.all([
    join(home, [visited, far], 'smith', page),
    join(far, [home], 'obrien', otherPage),
    visited.addUser('guest17').then(() => visited.addDevice('guest17')),
    visited.addPeer(home),
    visited.start([], { SOTTO_ROAMING_VISITORS: 'true' }),
  ]);

  async function roamWith(secret: string) {
    await page.getByLabel('Name at the visited server').fill(`${guest.username}@${guest.realm}`);
    await page.getByLabel('Secret', { exact: true }).fill(secret);
    await page.keyboard.press('Enter');
  }

  await test.step('in plain mode, a server on the way would read his name', async () => {
    await smith.chooseMode('plain');
    await expect.poll(() => atHome.join()).toContain('sip:smith@');
  });

  await test.step('a wrong secret is named, and the line does not go round the proxy', async () => {
    await smith.press('Settings');
    await checkScreen(page, 'roaming-off');
    await roamWith('doubleplusungood');
    await expect(page.getByText('The visited server refused you')).toBeVisible();
    atHome.length = 0;
    await smith.expectStatus('Offline');
    await expect(smith.button('Stop roaming')).toBeFocused();
    await checkScreen(page, 'roaming-refused');
    expect(atHome).toEqual([]);
    await page.keyboard.press('Enter');
  });

  await test.step('with the right one he registers, also after a reload', async () => {
    await roamWith(guest.password);
    await expect.poll(() => atProxy.join()).toContain('SIP/2.0 200');
    await page.reload();
    atHome.length = 0;
    await smith.expectStatus('Ready');
  });

  await test.step('calls go both ways, end to end encrypted and without a keypad', async () => {
    await smith.call(obrien);
    await expect(page.getByText('The visited server')).toBeVisible();
    await expect(smith.button('Keypad')).toHaveCount(0);
    await checkScreen(page, 'roaming-call');
    await obrien.hangUp(smith);
    await obrien.call(smith);
    await smith.hangUp(obrien);
  });

  await test.step('all of that went through the proxy, with a username for each realm and no ID of his', () => {
    const all = atProxy.join('\n');
    expect(atHome).toEqual([]);
    expect(all).toMatch(/^INVITE sip:~.*^BYE .*^INVITE sip:sotto@.*^BYE /ms);
    expect(all).not.toMatch(/smith|guest17|telephone-event/);
    const usernames = (realm: string) =>
      new Set(all.match(new RegExp(`(?<=username=")[^"]+(?=", realm="${realm}")`, 'g')));
    const [own, abroad] = [usernames(home.name), usernames(visited.name)];
    expect(Math.min(own.size, abroad.size)).toBeGreaterThan(2);
    expect([...own].filter((name) => abroad.has(name))).toEqual([]);
  });

  await test.step('the page itself still may not connect there', async () => {
    const blocked = await page.evaluate((url) => {
      new WebSocket(url, 'sip');
      return new Promise((resolve) =>
        document.addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective)),
      );
    }, `ws://127.0.0.1:${visited.ports.http}/sip?visit`);
    expect(blocked).toBe('connect-src');
  });

  await test.step('nor can it steer the worker there, or borrow its policy', async () => {
    const answer = await page.evaluate((url) => {
      const worker = new Worker('/visit-worker.js');
      worker.postMessage(url);
      return new Promise((resolve) => worker.addEventListener('message', ({ data }) => resolve(data)));
    }, `ws://127.0.0.1:${visited.ports.http}/sip?visit`);
    expect(answer).toBe(false);

    async function reaches(path: string) {
      const opened = page.context().waitForEvent('page');
      const handle = await page.evaluateHandle((path) => window.open(path), path);
      await (await opened).waitForLoadState();
      return handle.evaluate((other) => other?.closed === false);
    }
    expect([await reaches('/manifest.webmanifest'), await reaches('/visit-worker.js')]).toEqual([
      true,
      false,
    ]);
  });
});
