import { CLOCKS_DIFFER, saysClocksDiffer } from '../../home/federation/clocks.ts';
import type { Directory } from '../../home/federation/directory.ts';
import { consentOf } from '../../home/federation/ordinary.ts';
import { ORIGIN_HEADER, signOrigin } from '../../home/federation/origin.ts';
import type { Engine, Reply, Request, Response } from '../../sip/protocol/engine.ts';
import { uriOf } from '../../sip/protocol/party.ts';
import {
  DOMAIN_BUSY,
  DOMAIN_UNREACHABLE,
  Refusal,
  saysBusy,
  UNAVAILABLE,
} from '../../sip/protocol/refusal.ts';
import { ABSENT, CHOSEN } from '../../sip/protocol/statuses.ts';
import type { Admitted } from '../admission/admission.ts';
import type { Branch, Target } from '../b2bua/branch.ts';
import { TIMEOUT } from '../b2bua/fork.ts';
import { type Ringer, ring } from '../b2bua/ringer.ts';
import { dialogHeaders } from './dialog-headers.ts';

interface Parts {
  engine: Engine;
  directory: Directory;
  signingKey: CryptoKey;
}

/** Sends requests on to other domains, signed by this one, and notes whether those domains answer. */
export class DomainRouter {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gives the function that starts the ringing. */
  async call(
    request: Request,
    admitted: Admitted,
    seconds: number,
  ): Promise<((reply: Reply) => Ringer) | Refusal> {
    const target = await this.#targetOf(request, admitted);
    if (!target) return DOMAIN_UNREACHABLE;
    const { engine, directory } = this.#parts;
    const { domain } = admitted.to;
    const branch: Branch = {
      target,
      onResponse: (response, rang) => directory.outages.noteResponse(domain, response, rang),
      failed: statusForCaller,
    };
    return (reply) => {
      let rang = false;
      const onRinging = () => {
        rang = true;
        reply.send(180);
      };
      const { outcome, cancel } = ring(engine, [branch], { offer: request.body, seconds, onRinging });
      const judged = outcome.then((result) => {
        if (rang || !(result instanceof Refusal) || result.status !== TIMEOUT) return result;
        // The time ran out before the domain rang. The caller must not be told that nobody answered.
        void directory.outages.failed(domain, 'sip', TIMEOUT);
        return DOMAIN_UNREACHABLE;
      });
      return { outcome: judged, cancel };
    };
  }

  /** Sends a MESSAGE on. Gives the final response, or nothing if none came within `ms`. */
  async message(
    request: Request,
    admitted: Admitted,
    type: string,
    ms: number,
  ): Promise<Response | undefined> {
    const target = await this.#targetOf(request, admitted);
    if (!target) return undefined;
    const { engine, directory } = this.#parts;
    const headers = { ...target.headers, 'content-type': type };
    const options = { method: 'MESSAGE', proxy: target.nextHop, headers, body: request.body };
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Response | undefined>((resolve) => {
      timer = setTimeout(resolve, ms, undefined);
      engine.request(target.uri, options, (error, sent) => {
        if (error) return resolve(undefined);
        sent.on('response', (response) => {
          directory.outages.noteResponse(admitted.to.domain, response, false);
          if (response.status >= 200) resolve(response);
        });
      });
    }).finally(() => clearTimeout(timer));
  }

  async #targetOf(request: Request, { from, to, caller }: Admitted): Promise<Target | undefined> {
    const { directory, signingKey } = this.#parts;
    const { method, body, source_address: address } = request;
    const asker = caller ? { address, device: caller.device } : address;
    const nextHop = await directory.route(to.domain, asker, consentOf(request, from, to));
    if (!nextHop) return undefined;
    const uri = uriOf(to);
    const origin = signOrigin({ method, from: uriOf(from), uri, body }, signingKey);
    return { uri, nextHop, headers: { ...dialogHeaders(request, from, to), [ORIGIN_HEADER]: origin } };
  }
}

function statusForCaller(status: number, rang: boolean, response?: Response): number {
  if (saysBusy(response)) return DOMAIN_BUSY.status;
  if (saysClocksDiffer(response)) return CLOCKS_DIFFER.status;
  if (CHOSEN.has(status) || (status === TIMEOUT && rang)) return status;
  return ABSENT.has(status) ? UNAVAILABLE.status : DOMAIN_UNREACHABLE.status;
}
