import type { Environment } from '../../base/config/environment.ts';
import type { Domain } from '../../home/domain.ts';
import { encrypterFor, setUpRemedy } from '../backup/encryption.ts';
import { type Finding, fault, ok, warning } from './finding.ts';

export function checkBackup(domain: Domain, env: Environment): Finding[] {
  try {
    const opensWith = encrypterFor(domain, env)?.opensWith;
    if (opensWith) return [ok(`Backups are encrypted, and open with your ${opensWith}`)];
  } catch (error) {
    return [fault('backup_key_unusable', 'No backup can be made', (error as Error).message)];
  }
  const text = 'No backup can be made, because there is no key to encrypt it to';
  return [warning('backup_key_missing', text, setUpRemedy(domain.folder))];
}
