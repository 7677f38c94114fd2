/** Finds the certificate that the configuration asks for, and keeps it fresh. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Certified } from '../../base/certificates/authority.ts';
import { localCertificate, readCertified } from '../../base/certificates/certificates.ts';
import { RenewingCertificate, type Source } from '../../base/certificates/renewing-certificate.ts';
import { CaUnavailable, fromAcme, fromFiles, fromLocalAuthority } from '../../base/certificates/sources.ts';
import { type Defer, startAll } from '../../base/closers.ts';
import type { Config } from '../../base/config/config.ts';
import type { Log } from '../../base/log.ts';
import { Challenges, ORDERING } from '../ports/challenges.ts';
import { openWebPorts } from '../ports/ports.ts';
import type { Order } from './acme.ts';
import { storedCertificate } from './acme-state.ts';

/** While a CA is away, the pause before the next order for a first certificate doubles between these. */
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15 * 60 * 1000;

interface Options {
  folder: string;
  config: Config;
  lan: string | undefined;
  log: Log;
}

export interface Certificates {
  certificates: RenewingCertificate;
  challenges: Challenges;
  /** The local CA's own certificate, if it is the issuer. */
  ca: string | undefined;
}

/** Rejects if there is none to start with. It never takes one from another source instead. */
export async function startCertificates(options: Options, onClose: Defer): Promise<Certificates> {
  const { folder, config, lan, log } = options;
  const challenges = new Challenges();
  function keep(first: Certified, source: Source, ca?: string): Certificates {
    const certificates = new RenewingCertificate(first, source, log);
    onClose(certificates.close);
    return { certificates, challenges, ca };
  }

  const { certificate, key } = config.tls;
  if (certificate && key)
    return keep(await readCertified(folder, certificate, key), fromFiles(folder, certificate, key));

  if (config.acme) {
    const order = { folder, config, settings: config.acme, challenges };
    const first = (await storedCertificate(folder, config)) ?? (await firstOrder(order, log));
    return keep(
      first,
      fromAcme({
        ask: async (current, stopped) =>
          (await import('./renewal-info.ts')).askAdvice(order, current, stopped),
        order: (replaces, stopped) => place(order, replaces, stopped),
      }),
    );
  }

  const issue = async () => (await localCertificate(folder, config, lan)).certificate;
  const local = await localCertificate(folder, config, lan);
  return keep(local.certificate, fromLocalAuthority(issue), local.ca);
}

/** The library is large, and only a server with `[acme]` needs it. */
const place = async (order: Order, replaces?: string, stopped?: AbortSignal) =>
  (await import('./acme.ts')).orderCertificate(order, replaces, stopped);

/** It waits here, because a supervisor would start the server again within seconds, whatever the CA has asked. */
async function placeUntilAnswered(order: Order, log: Log): Promise<Certified> {
  for (let pauseMs = FIRST_RETRY_MS; ; pauseMs = Math.min(2 * pauseMs, LAST_RETRY_MS)) {
    try {
      return await place(order);
    } catch (error) {
      if (!(error instanceof CaUnavailable)) throw error;
      const ms = Math.max(pauseMs, error.retryAfterMs);
      log.warn({ cause: error.message, seconds: Math.ceil(ms / 1000) }, 'The order will be tried again');
      await sleep(ms);
    }
  }
}

/** Meanwhile the ports are open for the CA's challenges alone. */
async function firstOrder(order: Order, log: Log): Promise<Certified> {
  log.info({ directory: order.settings.directory }, 'Ordering a certificate');
  const { certificate, close } = await startAll(async (onClose) => {
    await openWebPorts(
      { ...order, request: (_, response) => response.writeHead(503).end(ORDERING) },
      onClose,
    );
    return { certificate: await placeUntilAnswered(order, log) };
  });
  await close();
  return certificate;
}
