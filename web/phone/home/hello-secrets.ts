import { type Bytes, fromBase64url } from '../../../shared/base/bytes.ts';
import { CallKeyError } from '../../../shared/call-keys/errors.ts';
import { type HelloSecrets, keyIdOf, pskOf } from '../../../shared/call-keys/hello-psk.ts';
import { sharedRequest } from '../../base/shared-request.ts';
import type { Home } from './home.ts';

/** A tab may stay open for months, and must not keep a secret that its home has erased. */
const KEPT_MS = 3_600_000;

export type PskFor = (pskId: Bytes) => Promise<Bytes>;

/** Fetches the secrets behind the hellos' pre-shared keys when a call needs them. They are never stored. */
export function pskFinder(home: Pick<Home, 'helloSecrets'>): PskFor {
  let secrets: HelloSecrets = {};
  let timer: ReturnType<typeof setTimeout> | undefined;
  const refresh = sharedRequest(async () => {
    secrets = await home.helloSecrets();
    clearTimeout(timer);
    timer = setTimeout(() => {
      secrets = {};
    }, KEPT_MS);
  });
  return async (pskId) => {
    if (!secrets[keyIdOf(pskId)]) await refresh();
    const secret = secrets[keyIdOf(pskId)];
    if (!secret) throw new CallKeyError('bad_hello');
    return pskOf(fromBase64url(secret), pskId);
  };
}
