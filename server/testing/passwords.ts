/** Passwords at a test's home. Tests that are not about OPAQUE use accounts of release 0.1.0, whose proof is one key. */
import { randomBytes } from 'node:crypto';
import { ACCOUNT_ROUTES } from '../../shared/api/account.ts';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import type { Domain } from '../home/domain.ts';

export const random = (bytes = 32) => randomBytes(bytes).toString('base64url');
export const anyDevice = () => ({ password: random(), record: random() });

/** The fields that set a password which nobody knows. */
export const anyPassword = () => ({ record: random(192), device: anyDevice() });

export const oldSignIn = (user: string, signInKey: string) => ({
  user,
  proof: { signInKey },
  device: anyDevice(),
});

/** Accepts the invitation as release 0.1.0 did, and gives the browser's credentials. */
export async function acceptAsOld(
  { accounts, db }: Domain,
  { inviteUrl }: { inviteUrl: string },
  signInKey: string,
) {
  const credentials = (await accounts.accept(inviteUrl.split('=')[1] ?? '', signInKey)) as DeviceCredentials;
  await db
    .updateTable('accounts')
    .set({ opaque_record: null })
    .where('user', '=', credentials.username)
    .execute();
  return credentials;
}

export const CHEAP = { 'argon2id-custom': { memory: 8, iterations: 1, parallelism: 1 } };

/** A client of OPAQUE that is written apart from the real one. `post` gives a route's response. */
export async function opaqueClient(post: (path: string, body: object) => Promise<Response>, domain: string) {
  const { client, ready } = await import('@serenity-kit/opaque');
  await ready;
  const optionsOf = (user: string, password: string) => ({
    password,
    keyStretching: CHEAP,
    identifiers: { client: user, server: domain },
  });
  return {
    async register(user: string, password: string) {
      const { clientRegistrationState, registrationRequest: request } = client.startRegistration({
        password,
      });
      const { response } = await (await post(ACCOUNT_ROUTES.register, { user, request })).json();
      const options = {
        ...optionsOf(user, password),
        clientRegistrationState,
        registrationResponse: response,
      };
      return client.finishRegistration(options).registrationRecord;
    },
    /** There is no `proof` for a wrong password. */
    async logIn(user: string, password: string) {
      const { clientLoginState, startLoginRequest: request } = client.startLogin({ password });
      const answer = await post(ACCOUNT_ROUTES.login, { user, request });
      const { response, login } = await answer.clone().json();
      const done =
        response &&
        client.finishLogin({ ...optionsOf(user, password), clientLoginState, loginResponse: response });
      return { answer, login, proof: done && { login, finish: done.finishLoginRequest } };
    },
  };
}
