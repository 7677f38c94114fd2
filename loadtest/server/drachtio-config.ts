import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export interface DrachtioSettings {
  secret: string;
  ports: { control: number; sip: number; sips: number; ws: number };
  /** In PEM. Without it, there is no TLS listener. */
  tls?: { cert: string; key: string };
}

/**
 * Writes the configuration of `docs/drachtio.md` with every listener on loopback, and gives the arguments that
 * start a drachtio-server with it. Left to itself, that server listens on every interface and logs each message.
 */
export async function configureDrachtio(folder: string, { secret, ports, tls }: DrachtioSettings) {
  const write = async (name: string, text: string) => {
    await writeFile(join(folder, name), text);
    return join(folder, name);
  };
  const secure = tls && {
    contact: `<contact>sips:127.0.0.1:${ports.sips};transport=tls</contact>`,
    files: `<tls>
      <cert-file>${await write('drachtio.crt', tls.cert)}</cert-file>
      <chain-file>${join(folder, 'drachtio.crt')}</chain-file>
      <key-file>${await write('drachtio.key', tls.key)}</key-file>
      <min-tls-version>1.2</min-tls-version>
    </tls>`,
  };
  const configuration = `<drachtio>
  <admin port="${ports.control}" secret="${secret}">127.0.0.1</admin>
  <sip>
    <contacts>
      <contact>sip:127.0.0.1:${ports.sip};transport=udp,tcp</contact>
      <contact>sip:127.0.0.1:${ports.ws};transport=ws</contact>
      ${secure?.contact ?? ''}
    </contacts>
    ${secure?.files ?? ''}
  </sip>
  <cdrs>false</cdrs>
  <logging><console/><loglevel>notice</loglevel><sofia-loglevel>0</sofia-loglevel></logging>
</drachtio>
`;
  return ['--file', await write('drachtio.conf.xml', configuration), '--mtu', '8192'];
}
