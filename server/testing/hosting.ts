/** Domains with a public name, on loopback, and clients that reach them as the world would. */
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { onTestFinished, vi } from 'vitest';
import { ROUTES } from '../../shared/api/home.ts';
import { createAuthority, issueCertificate } from '../base/certificates/authority.ts';
import { party } from '../relay/addon/testing/relays.ts';
import { overConnection } from '../relay/client/turn-client.ts';
import { startHome } from './home.ts';
import { connectPhone } from './phone.ts';

export const NAME = 'minitrue.test';
export const [SIP_NAME, TURN_NAME] = [`sip.${NAME}`, `turn.${NAME}`];

export const PUBLIC = `[public]\nhost = "${NAME}"\nbind = "127.0.0.1"\n`;
export const SINGLE_PORT = `${PUBLIC}sip_name = "${SIP_NAME}"\nturn_name = "${TURN_NAME}"\n`;
export const FILES = '[tls]\ncertificate = "cert.pem"\nkey = "key.pem"\n';

/** Stands for a public CA. */
export const authority = await createAuthority(NAME);

/** Like those of public CAs, it is for servers only. */
export async function writeCertificate(folder, names = [NAME, SIP_NAME, TURN_NAME, '127.0.0.1']) {
  const certificate = await issueCertificate(authority, names, 'ecdsa', { serverAuth: true });
  await writeFile(join(folder, 'cert.pem'), certificate.cert);
  await writeFile(join(folder, 'key.pem'), certificate.key);
  return certificate;
}

/** No name is looked up. The domain ends with the test. */
export async function hostedHome(settings, address = '127.0.0.1') {
  vi.stubEnv('SOTTO_RELAY_ADDRESS', address);
  const home = await startHome(NAME, settings).finally(() => vi.unstubAllEnvs());
  onTestFinished(home.close);
  return Object.assign(home, { ca: authority.cert });
}

/** A registered phone that reaches `port` over TLS or WSS, and asks for `servername`. */
export async function phoneAt(home, transport, port, servername, more = {}) {
  const credentials = await home.domain.devices.addPhone((await home.addUser()).user);
  const there = { ...home, ports: { https: port, sips: port }, client: { servername, ...more } };
  const phone = await connectPhone(there, credentials, { transport });
  onTestFinished(phone.close);
  return Object.assign(phone, { registration: await phone.register() });
}

export async function handshake(home, port, servername, more = {}) {
  const socket = tls.connect({ host: '127.0.0.1', port, servername, ca: home.ca, ...more });
  onTestFinished(() => void socket.destroy());
  await once(socket, 'secureConnect');
  return socket.on('error', () => {});
}

export const serialAt = async (home, port, servername) =>
  (await handshake(home, port, servername)).getPeerCertificate().serialNumber;

export async function page(home, port, path, { body = undefined, ...more } = {}) {
  const request = httpsRequest({
    host: '127.0.0.1',
    port,
    path,
    servername: NAME,
    ca: home.ca,
    agent: false,
    ...more,
  });
  const [response] = await once(request.end(body), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** An allocation over TLS, with the home's own grant. */
export async function relayedAt(home, port, servername, more = {}) {
  const as = await home.domain.devices.addPhone((await home.addUser()).user);
  const { access } = await (await home.api(ROUTES.relays, { as, body: { domain: NAME } })).json();
  const socket = await handshake(home, port, servername, more);
  return Object.assign(await party(overConnection(socket), access[0].call), { socket, urls: access[0].urls });
}
