/** The browser's side of OPAQUE (RFC 9807). The password never leaves the page. */
import { ACCOUNT_ROUTES, type LoginStart, type PasswordProof } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { type Address, formatAddress } from '../../../shared/base/address.ts';
import { type Bytes, fromBase64url } from '../../../shared/base/bytes.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { hkdf } from '../../../shared/base/hashes.ts';
import { KEY_LENGTH } from '../../../shared/base/layout.ts';
import { Failure } from '../../base/failure.ts';
import { isAtEntry } from '../../base/homes.ts';
import { request } from '../../base/request.ts';
import { oldKeysOf } from './old-password.ts';
import { loading } from './password.ts';

/** RFC 9106's second recommendation. It is spelt out, since a change would lock everyone out. Memory is in KiB. */
const keyStretching = { 'argon2id-custom': { memory: 64 * 1024, iterations: 3, parallelism: 4 } };

/** They are new with each registration, even of the same password. */
export interface PasswordKeys {
  vaultSecret: Bytes;
  vaultKey: CryptoKey;
  /** For the records of the account's browsers. No browser keeps it. */
  recordKey: CryptoKey;
}

export interface Login extends PasswordKeys {
  proof: PasswordProof;
  /** Only if the account is still one of release 0.1.0. */
  voucherFor?: (publicKey: string) => Promise<string>;
}

async function keysOf(exportKey: string): Promise<PasswordKeys> {
  const derive = (info: string) => hkdf(fromBase64url(exportKey), new Uint8Array(), info, KEY_LENGTH);
  const vaultSecret = await derive('sotto vault v2');
  const recordKey = await importAesKey(await derive('sotto device records v1'));
  return { vaultSecret, vaultKey: await importAesKey(vaultSecret, true), recordKey };
}

async function begin({ user, domain }: Address, typed: string) {
  const { client, ready } = await loading(import('./opaque.ts'));
  await ready;
  const password = typed.normalize('NFKC');
  return {
    client,
    password,
    options: { password, keyStretching, identifiers: { client: user, server: domain } },
  };
}

/** It changes nothing until the home is given the `record`. */
export async function register(address: Address, typed: string, device?: DeviceCredentials) {
  const { client, password, options } = await begin(address, typed);
  const { clientRegistrationState, registrationRequest } = client.startRegistration({ password });
  const json = { user: address.user, request: registrationRequest };
  const { response } = await request<{ response: string }>('POST', ACCOUNT_ROUTES.register, {
    device,
    home: address.domain,
    json,
  });
  const done = client.finishRegistration({
    ...options,
    clientRegistrationState,
    registrationResponse: response,
  });
  return { record: done.registrationRecord, ...(await keysOf(done.exportKey)) };
}

export type Registration = Awaited<ReturnType<typeof register>>;

/** Only the home can say whether an old password is right, so its proof may still be refused. */
export async function logIn(address: Address, typed: string, device?: DeviceCredentials): Promise<Login> {
  const wrong = new Failure(device ? 'password_wrong' : 'sign_in_failed');
  if (!typed) throw wrong;
  const { client, password, options } = await begin(address, typed);
  const { clientLoginState, startLoginRequest } = client.startLogin({ password });
  const json = { user: address.user, request: startLoginRequest };
  const start = await request<LoginStart>('POST', ACCOUNT_ROUTES.login, {
    device,
    home: address.domain,
    json,
  });
  const done = client.finishLogin({ ...options, clientLoginState, loginResponse: start.response });
  if (done)
    return {
      proof: { login: start.login, finish: done.finishLoginRequest },
      ...(await keysOf(done.exportKey)),
    };
  // An entry's homes share one origin, so a password manager may fill in one home's password for another.
  if (!start.hasOldPasswords || isAtEntry()) throw wrong;
  const { signInKey, vaultSecret, voucherFor } = await oldKeysOf(typed, formatAddress(address));
  const vaultKey = await importAesKey(vaultSecret, true);
  return { proof: { signInKey }, vaultSecret, vaultKey, recordKey: vaultKey, voucherFor };
}
