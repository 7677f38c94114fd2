/** Whether this domain's server runs on this machine and, if not, whether it could. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, isIPv6 } from 'node:net';
import { DOCUMENT_PATH } from '../../../shared/federation/domain-document.ts';
import { type Config, LOOPBACK } from '../../base/config/config.ts';
import { ORDERING } from '../../http/ports/challenges.ts';
import { type Finding, fault, ok, type Subject, warning } from './finding.ts';
import { codeOf, get, placeOf } from './probes.ts';

/** The signing key tells this domain's document from that of any other server. */
export const isOwnDocument = ({ domain }: Subject, body: string): boolean =>
  body.includes(`"${domain.keys.signing.publicKey}"`);

export async function checkServer(subject: Subject): Promise<{ runs: boolean; findings: Finding[] }> {
  const { config } = subject.domain;
  const ask = (path: string) => {
    const url = new URL(`http://${LOOPBACK}:${config.ports.http}${path}`);
    // Whatever keeps it from answering, binding the port will show.
    return get(subject, placeOf(url, LOOPBACK), url).catch(() => undefined);
  };
  const [document, health] = await Promise.all([ask(DOCUMENT_PATH), ask('/healthz')]);
  if (health?.body === ORDERING) {
    const text = 'The server is waiting for its first certificate';
    return { runs: false, findings: [fault('server_ordering', text, 'Ask again in some seconds.')] };
  }
  if (health?.body.startsWith('not ready')) {
    const text = `The server runs, but is ${health.body.trim().slice(0, 200)}`;
    return { runs: true, findings: [fault('server_unready', text, 'Its log says what it waits for.')] };
  }
  if (document && isOwnDocument(subject, document.body))
    return { runs: true, findings: [ok('The server runs')] };
  const stopped = fault(
    'server_stopped',
    'The server does not run',
    'Start it with "sotto serve" or its service, and ask again. If it has stopped by itself, its log says why.',
  );
  return { runs: false, findings: [stopped, ...(await obstacles(config))] };
}

async function obstacles({ ports, public: reach, relay }: Config): Promise<Finding[]> {
  const own = { tcp: ['http', 'https', 'sip', 'sips'], udp: ['sip'] } as const;
  const relays = relay.embedded
    ? ({ tcp: ['turn', 'turns'], udp: ['turn', 'link'] } as const)
    : { tcp: [], udp: [] };
  const findings = new Map<string, Finding>();
  for (const protocol of ['tcp', 'udp'] as const) {
    for (const key of [...own[protocol], ...relays[protocol]]) {
      const host = key === 'http' ? LOOPBACK : (reach?.bind ?? LOOPBACK);
      await bind(protocol, host, ports[key]).catch((error) => {
        const found = refusal(codeOf(error), `${protocol.toUpperCase()} ${ports[key]}`, key, host);
        findings.set(found.text, found);
      });
    }
  }
  return [...findings.values()];
}

async function bind(protocol: 'tcp' | 'udp', host: string, port: number): Promise<void> {
  const socket =
    protocol === 'tcp'
      ? createServer().listen(port, host)
      : createSocket(isIPv6(host) ? 'udp6' : 'udp4').bind(port, host);
  try {
    await once(socket, 'listening');
  } finally {
    await new Promise((resolve) => socket.close(() => resolve(undefined)));
  }
}

export function refusal(code: string, port: string, key: string, host: string): Finding {
  if (code === 'EADDRINUSE')
    return fault(
      'port_taken',
      `Another program has ${port}`,
      `Stop it ("ss -tulpn" names it), or change ports.${key}.`,
    );
  if (code === 'EACCES') {
    const remedy = `Start the server with CAP_NET_BIND_SERVICE, as deploy/sotto.service does, or change ports.${key}.`;
    // No fault, since a service may well have the privilege that this command lacks.
    return warning('port_privileged', `This user may not open ${port}`, remedy);
  }
  const remedy = 'Correct public.bind. Behind NAT it is the inner address, or "0.0.0.0".';
  return fault('bind_address', `This machine cannot listen on ${host} (${code})`, remedy);
}
