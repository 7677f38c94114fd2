/** The file in which an operator keeps the private key that opens backups. No error quotes it. */
import { Decrypter } from 'age-encryption';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { OperatorError } from '../../base/errors.ts';
import { readUpTo } from '../../base/files.ts';

/** Bech32 has no case, and an identity may have been typed from paper. */
const IDENTITY = /AGE-SECRET-KEY-[A-Z\d-]*/gi;

/** Up to the end of the line that has the identity, so that one can be pasted. */
async function readStandardInput(): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > FILE_LIMITS.textBytes) break;
    if (process.stdin.isTTY && bytes.toString().match(IDENTITY)) break;
  }
  return bytes;
}

/** Finds every identity, whatever stands around it. The path `-` is standard input. */
export async function readIdentities(path: string): Promise<string[]> {
  if (path.match(/AGE-SECRET-KEY-(?:PQ-)?1/i))
    throw new OperatorError('--identity takes a file, and not the key. Give "-" to paste the key.');
  const name = path === '-' ? 'Standard input' : path;
  const bytes = await (path === '-' ? readStandardInput() : readUpTo(path, FILE_LIMITS.textBytes));
  // An identity is ASCII. Without the zeros it is that in UTF-16 too, which PowerShell's ">" writes.
  const found = bytes.toString('latin1').replaceAll('\0', '').match(IDENTITY);
  if (!found) {
    throw new OperatorError(
      `${name} has no line that begins with AGE-SECRET-KEY-. Give what "sotto backup-key" printed, and decrypt it first if it is encrypted.`,
    );
  }
  const identities = [...new Set(found.map((identity) => identity.toUpperCase()))];
  if (identities.length > FILE_LIMITS.identities)
    throw new OperatorError(`${name} has more than ${FILE_LIMITS.identities} identities. Give fewer.`);
  try {
    for (const identity of identities) new Decrypter().addIdentity(identity);
  } catch {
    throw new OperatorError(
      `${name} has an identity that is mistyped or cut short. Compare it with your copy, and keep it on one line.`,
    );
  }
  return identities;
}
