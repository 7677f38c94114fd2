import { randomBytes } from 'node:crypto';
import { appendFile, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { initDomain, openDomain } from '../home/domain.ts';
import { Generations } from '../home/keys/generations.ts';

const random = () => randomBytes(32).toString('base64url');

/**
 * A data folder that has been in use, with `settings` added. Smith has a browser, a vault and a desk phone, and Julia
 * has an invitation. `browser` is the credentials of Smith's browser.
 */
export async function sampleFolder(settings = '') {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
  await initDomain(folder, { domain: 'minitrue.test' });
  await appendFile(join(folder, 'sotto.toml'), settings);
  const domain = await openDomain(folder);
  const { accounts, devices, vaults } = domain;
  const [smith] = await accounts.addAll(['smith', 'julia']);
  const browser = await accounts.accept(smith.inviteUrl.split('=')[1], random());
  const [device] = await devices.of('smith');
  await vaults.write(device, { revision: 0, blob: 'AQID', keys: { sealing: random(), signing: random() } });
  await devices.addPhone('smith');
  await new Generations(domain).inUse();
  await domain.close();
  return { folder, browser };
}
