/** Roaming: the line goes through another domain's proxy, which has credentials and a key of its own. */
import type { DeviceCredentials, Service } from '../../../shared/api/home.ts';
import { Failure } from '../../base/failure.ts';
import type { Home } from './home.ts';
import type { Pseudonyms } from './pseudonyms.ts';

/** A visited proxy, as a connection needs it. */
export interface Visit {
  /** For that realm alone. */
  credentials: DeviceCredentials;
  /** The home's leave to connect there. */
  pass(): Promise<string>;
  /** A fresh Digest username for one request, which only that domain can open. */
  username(): Promise<string>;
}

export function visitAt(home: Home, pseudonyms: Pseudonyms, credentials: DeviceCredentials): Visit {
  return {
    credentials,
    async pass() {
      const given = await home.visitPass?.(credentials.realm).catch(asVisitFailure);
      if (!given) throw new Failure('visit_unreachable');
      return given.pass;
    },
    username: async () => pseudonyms.forVisited(credentials, await home.service()).catch(asVisitFailure),
  };
}

/** Plain mode would show the proxy the person's name at home, so while they roam it is not among the allowed. */
export const whileRoaming = (service: Service): Service => ({
  ...service,
  modes: service.modes.filter((mode) => mode !== 'plain'),
});

/** The usual words for this would blame the domain that was dialled. */
function asVisitFailure(cause: unknown): never {
  const blamed = cause instanceof Failure && cause.code === 'domain_unreachable';
  throw blamed ? new Failure('visit_unreachable', { cause }) : cause;
}
