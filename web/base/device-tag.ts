import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import { utf8 } from '../../shared/base/bytes.ts';

/** Names a device where the browser may remember it, as in its history. Without the secret it means nothing. */
export const tagOf = ({ password }: DeviceCredentials): string =>
  bytesToHex(sha256(utf8(`sotto device tag v1\0${password}`))).slice(0, 16);
