/** Makes the key pair for a domain's backups. Only its public half stays on the server. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { generateX25519Identity, identityToRecipient } from 'age-encryption';
import { CONFIG_FILE, readConfig } from '../../base/config/config.ts';
import { withSetting } from '../../base/config/edit.ts';
import { OperatorError } from '../../base/errors.ts';
import { replaceFile } from '../../base/replace-file.ts';

export interface BackupKey {
  identity: string;
  recipient: string;
}

/** The configuration changes only after `show` has succeeded, so no backup is made for a key that nobody has. */
export async function makeBackupKey(
  folder: string,
  show: (key: BackupKey, domain: string) => Promise<void>,
): Promise<void> {
  const path = join(folder, CONFIG_FILE);
  const { domain, backup } = await readConfig(folder);
  if (backup.recipient) {
    throw new OperatorError(
      `Backups have a key already. To replace it, first remove backup.recipient from ${path} and from the environment.`,
    );
  }
  // The kind that every version of the age program knows.
  const identity = await generateX25519Identity();
  const recipient = await identityToRecipient(identity);
  const edited = withSetting(await readFile(path), 'backup', 'recipient', recipient);
  if (!edited)
    throw new OperatorError(`No line can be added to "backup" in ${path}. Remove it, and try again.`);
  await show({ identity, recipient }, domain);
  await replaceFile(path, edited);
}
