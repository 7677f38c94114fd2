/** The operator's commands and signals, on a running server. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SippPhone } from './sipp/sipp.ts';
import { Domain, expect, sotto, sottoDaemon, test, type Workspace } from './support/index.ts';

/** A stranger's phone, which stays in a call until the server ends it. Gives the final status. */
async function callFromOutside(workspace: Workspace, domain: Domain, user: string): Promise<string> {
  const socket = createSocket('udp4');
  workspace.defer(() => socket.close());
  socket.connect(domain.ports.sip, '127.0.0.1');
  await once(socket, 'connect');
  const { port } = socket.address();
  const offer = 'v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=offer\r\nt=0 0\r\nm=audio 9 RTP/AVP 0\r\n';
  const uri = `sip:${user}@${domain.name}`;
  const send = (method: string, to: string, body = '') => {
    const head = [
      `${method} ${uri} SIP/2.0`,
      `Via: SIP/2.0/UDP 127.0.0.1:${port};branch=z9hG4bK${method}${port}`,
      `From: <sip:goldstein@eurasia.test>;tag=1\r\nTo: ${to}\r\nCall-ID: ${port}\r\nCSeq: 1 ${method}`,
      `Contact: <sip:127.0.0.1:${port}>\r\nMax-Forwards: 70`,
      `Content-Type: application/sdp\r\nContent-Length: ${body.length}`,
    ];
    socket.send(`${head.join('\r\n')}\r\n\r\n${body}`);
  };
  send('INVITE', `<${uri}>`, offer);
  return new Promise((resolve) =>
    socket.on('message', (bytes) => {
      const [, status, to = ''] = /^SIP\/2\.0 ([2-6]\d\d).*?^To: ([^\r]*)/ms.exec(bytes.toString()) ?? [];
      if (status === '200') send('ACK', to);
      if (status) resolve(status);
    }),
  );
}

test('a day of an operator: import, rotate, back up, stop, reveal and restore', { tag: '@long' }, async ({
  workspace,
}) => {
  const domain = await Domain.init(workspace, 'minitrue.test');
  await appendFile(join(domain.data, 'sotto.toml'), '[records]\nenabled = true\n');
  const identity = await domain.setUpBackups(workspace);
  const server = sottoDaemon(['serve', '--data', domain.data]);
  workspace.defer(() => server.stop());
  const health = async () => (await fetch(`${domain.url}/healthz`)).status;
  const desk = await workspace.folder();
  const [sheet, links, backup] = [join(desk, 'staff.csv'), join(desk, 'links.csv'), join(desk, 'backup')];
  await server.ready(async () => (await health()) === 200);

  await test.step('an import is all or nothing', async () => {
    await writeFile(sheet, 'Name;User\r\nJulia;julia\r\n\r\nTom;tom parsons\r\n');
    await expect(domain.run('user', 'import', sheet, '--out', links)).rejects.toMatchObject({
      stdout: '',
      stderr: expect.stringMatching(/^sotto: Nobody was imported\. In row 4, .*\n$/),
    });
    await writeFile(sheet, 'Name;User\r\nJulia;julia\r\n\r\nTom;parsons\r\n');
    expect(await domain.run('user', 'import', sheet, '--out', links)).toEqual([
      { address: 'julia@minitrue.test' },
      { address: 'parsons@minitrue.test' },
    ]);
    expect(await readFile(links, 'utf8')).toMatch(/\nparsons@minitrue\.test;http\S+;Tom\r\n$/);
  });

  await test.step('keys rotate, and a backup is made, during a call', async () => {
    const hop = { transport: 'udp', port: domain.ports.sip } as const;
    const julia = await new SippPhone(workspace, await domain.addDevice('julia'), hop).registerAndAnswer();
    await expect.poll(() => julia.received().join()).toContain('SIP/2.0 200');
    const keys = async () =>
      (await (await fetch(`${domain.url}/.well-known/sotto.json`)).json()).keys[0].publicKey;
    const before = await keys();
    expect(await callFromOutside(workspace, domain, 'julia')).toBe('200');
    await Promise.all([domain.run('keys', 'rotate'), domain.run('user', 'disable', 'parsons')]);
    expect(await keys()).not.toBe(before);
    await domain.run('backup', backup);
  });

  await test.step('SIGTERM waits for the call, and a second signal does not', async () => {
    server.signal('SIGTERM');
    await expect.poll(health).toBe(503);
    expect(await callFromOutside(workspace, domain, 'julia')).toBe('503');
    expect(server.running).toBe(true);
    server.signal('SIGTERM');
    await expect.poll(() => server.running, { timeout: 10_000 }).toBe(false);
    const lines = server.output
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(expect.objectContaining({ calls: 1, seconds: 300 }));
    expect(server.output).not.toMatch(/julia|parsons|goldstein/);
  });

  await test.step("the call's record is revealed, with an audit entry", async () => {
    const [record] = await domain.run<[{ id: string }]>('records', 'list');
    expect(record).toMatchObject({ status: 200, caller: 'eurasia.test', callee: 'minitrue.test' });
    expect(await domain.run('reveal', record.id, '--reason', 'a complaint')).toMatchObject({
      caller: null,
      callee: 'julia@minitrue.test',
    });
    expect(await domain.run('audit')).toMatchObject([{ reason: 'a complaint', record: record.id }]);
  });

  await test.step('a restore needs no init', async () => {
    const data = ['--data', join(desk, 'restored')];
    await sotto('restore', backup, ...identity, ...data);
    expect(await sotto('user', 'list', ...data)).toMatchObject([{ devices: 1 }, { state: 'disabled' }]);
  });
});
