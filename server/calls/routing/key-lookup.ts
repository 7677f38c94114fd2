import { PEER_LIMITS } from '../../../shared/base/limits.ts';
import { CallKeyError } from '../../../shared/call-keys/errors.ts';
import type { Replier } from '../../../shared/call-keys/lookup.ts';
import { LOOKUP_TYPE, REPLY_HEADER } from '../../../shared/sip/headers.ts';
import type { Certifier } from '../../home/accounts/certifier.ts';
import { CLOCKS_DIFFER, saysClocksDiffer } from '../../home/federation/clocks.ts';
import type { Request } from '../../sip/protocol/engine.ts';
import {
  DOMAIN_BUSY,
  DOMAIN_UNREACHABLE,
  type Refusal,
  saysBusy,
  UNAVAILABLE,
} from '../../sip/protocol/refusal.ts';
import type { Admitted } from '../admission/admission.ts';
import type { Identities } from '../admission/identities.ts';
import type { DomainRouter } from './domain-router.ts';

/** The form of a question and of a reply, with room for a later version. Nothing else is passed on. */
const OPAQUE = /^[\w-]{1,1024}$/;

interface Parts {
  domain: string;
  identities: Identities;
  domains: DomainRouter;
  certify: Certifier;
  reply: Replier;
}

/** Answers a MESSAGE that asks for a user's certificate. The user's home replies, and no device hears of it. */
export class KeyLookup {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gives the encrypted reply. */
  async answer(request: Request, admitted: Admitted): Promise<string | Refusal> {
    const { domain, identities, certify, reply } = this.#parts;
    if (!OPAQUE.test(request.body)) return UNAVAILABLE;
    if (admitted.to.domain !== domain) return this.#forward(request, admitted);
    const user = await identities.spendTarget(admitted.to.user, request);
    if (!user) return UNAVAILABLE;
    try {
      return await reply(request.body, { user, certificate: await certify(user) }, admitted.to.user);
    } catch (error) {
      if (error instanceof CallKeyError) return UNAVAILABLE;
      throw error;
    }
  }

  async #forward(request: Request, admitted: Admitted): Promise<string | Refusal> {
    const response = await this.#parts.domains.message(request, admitted, LOOKUP_TYPE, PEER_LIMITS.lookupMs);
    const reply = response?.headers[REPLY_HEADER.toLowerCase()] ?? '';
    if (response?.status === 200 && OPAQUE.test(reply)) return reply;
    if (saysBusy(response)) return DOMAIN_BUSY;
    if (saysClocksDiffer(response)) return CLOCKS_DIFFER;
    return response?.status === UNAVAILABLE.status ? UNAVAILABLE : DOMAIN_UNREACHABLE;
  }
}
