/** The set-up of `docs/drachtio.md`: `sotto serve --drachtio`, with Kamailio as the filter before that server. */
import { certificateIn, startDrachtio } from '../../server/sip/drachtio-server/testing/drachtio.ts';
import { runKamailio } from '../privacy/kamailio.ts';
import { Domain, findProgram, Person, test } from '../support/index.ts';
import { fromManual } from './manual.ts';

const program = findProgram('drachtio');
test.skip(!program, 'drachtio-server is in no package registry, and `drachtio` is not on PATH');

test('browsers call through a real drachtio-server', async ({ browser, workspace }) => {
  const [domain, other] = [
    await Domain.init(workspace, 'minitrue.test'),
    await Domain.init(workspace, 'miniluv.test'),
  ];
  const base = await workspace.portBase();
  const ports = { control: base, sip: base + 1, sips: base + 2, ws: base + 3 };
  const { daemon, address } = await startDrachtio(program as string, domain.data, ports);
  workspace.defer(() => daemon.kill());
  const filter = (await fromManual('drachtio.md', 'kamailio.cfg'))
    .replace(/^listen=tls.*|^modparam\("tls", "(?:certificate|private_key)".*/gm, '')
    .replaceAll('5070', String(ports.sip))
    .replaceAll('5075', String(base + 4));
  await runKamailio(workspace, [filter], domain.ports.sips, await certificateIn(domain.data));
  await Promise.all([
    domain.start(
      ['--drachtio', `${address.host}:${address.port}`, '--drachtio-filter', `127.0.0.1:${base + 4}`],
      {
        SOTTO_DRACHTIO_SECRET: address.secret,
      },
    ),
    other.start(),
    domain.addPeer(other),
    other.addPeer(domain),
  ]);

  async function join(home: Domain, user: string) {
    const page = await browser.newPage();
    workspace.defer(() => page.close());
    return Person.join(page, await home.addUser(user));
  }
  const [winston, julia, obrien] = await Promise.all([
    join(domain, 'winston'),
    join(domain, 'julia'),
    join(other, 'obrien'),
  ]);

  for (const [title, caller, callee, ender] of [
    ['within the domain', winston, julia, julia],
    ['to another domain', winston, obrien, obrien],
    ['from another domain, which hangs up', obrien, winston, obrien],
    ['from another domain, and hangs up', obrien, julia, julia],
  ] as const) {
    await test.step(title, async () => {
      await caller.call(callee);
      await ender.hangUp(caller, callee);
    });
  }
});
