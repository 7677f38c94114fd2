/** Two domains share an exit once each has fetched the other's half of the agreement. */
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { signJson, verifyJson } from '../../shared/base/signatures.ts';
import { now } from '../base/clock.ts';
import { HttpError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { FetchError, fetchJson } from '../base/network/fetch-json.ts';
import type { Domain } from '../home/domain.ts';
import type { Directory } from '../home/federation/directory.ts';
import { mayPlaceRelay, privateAddressOf } from '../home/federation/peer-addresses.ts';
import { type Offer, offer, RELAY_ROUTES, type Share } from '../home/relay-plan/model.ts';
import { offerOf, relaysIn } from '../home/relay-plan/topology.ts';

const TYPE = 'sotto-relay-offer';
const ASK_MS = 3000;
/** How far the asker's clock may be from ours, either way. */
const MAX_SKEW_SECONDS = 300;

export const offerRequest = z.object({ version: z.literal(1), from: z.string().max(253), proof: z.string() });
const claim = z.object({ to: z.string(), at: z.int() });

export interface ShareParts {
  domain: Domain;
  directory: Directory;
  signingKey: CryptoKey;
  log: Log;
}

/** A stranger, a forger and a peer to whom nothing is offered all get `not_found`. */
export async function answerOfferRequest(
  { domain, directory }: Pick<ShareParts, 'domain' | 'directory'>,
  { from, proof }: z.infer<typeof offerRequest>,
  source: string,
): Promise<Offer> {
  if (!(await directory.isPeer(from))) throw new HttpError('not_found');
  const listing = await directory.lookUp(from, source);
  if (!listing) throw new HttpError('domain_unreachable');
  // Why a proof is bad makes no difference to the answer.
  const { data } = claim.safeParse(
    await verifyJson(TYPE, proof, listing.verifyingKey).catch(() => undefined),
  );
  const proven = data?.to === domain.config.domain;
  const plan = await domain.relays.plan();
  const share = plan.shares.find((candidate) => candidate.domain === from);
  const ours = share && offerOf(plan, share.ours);
  if (!proven || !ours) throw new HttpError('not_found');
  directory.outages.clocks.compare(from, data.at);
  // `not_found` would make the asker end the share.
  if (Math.abs(now() - data.at) >= MAX_SKEW_SECONDS) throw new HttpError('clocks_differ');
  return ours;
}

/** Keeps the other halves up to date. Gives the function that stops it. */
export function followShares(parts: ShareParts): () => Promise<void> {
  const stopped = new AbortController();
  const failing = new Set<string>();

  /** A domain that cannot be asked keeps its last offer, so calls go on while its home is down. */
  async function update(share: Share): Promise<void> {
    try {
      const theirs = await fetchOffer(parts, share.domain, stopped.signal);
      if (!isDeepStrictEqual(theirs, share.theirs)) await parts.domain.relays.hear(share.domain, theirs);
      failing.delete(share.domain);
    } catch (error) {
      if (failing.has(share.domain) || stopped.signal.aborted) return;
      failing.add(share.domain);
      const { code = 'invalid' } = error as FetchError;
      parts.log.warn({ peer: share.domain, code }, "A peer's half of a shared exit could not be fetched");
    }
  }

  async function follow(): Promise<void> {
    while (!stopped.signal.aborted) {
      await parts.domain.relays.plan().then(
        ({ shares }) => Promise.all(shares.map(update)),
        (err) => parts.log.error({ err }, 'The shared exits could not be read'),
      );
      // It rejects only to say that this has stopped.
      await sleep(ASK_MS, undefined, { signal: stopped.signal }).catch(() => {});
    }
  }
  const following = follow();
  return () => {
    stopped.abort();
    return following;
  };
}

/** The answer is the peer's for the same reason as its document: it came from the URL that the operator gave. */
async function fetchOffer(
  { domain, signingKey }: ShareParts,
  to: string,
  signal: AbortSignal,
): Promise<Offer | undefined> {
  const peer = await domain.peers.get(to);
  if (!peer) return undefined;
  const proof = await signJson(TYPE, { to, at: now() }, signingKey);
  const post = { version: 1, from: domain.config.domain, proof };
  try {
    const theirs = offer.parse(await fetchJson(peer.url + RELAY_ROUTES.offer, peer, { post, signal }));
    const server = await privateAddressOf(peer);
    if (relaysIn(theirs).every(({ address }) => mayPlaceRelay(server, address.host))) return theirs;
    throw new FetchError('refused_address');
  } catch (error) {
    if (error instanceof FetchError && error.code === 'http_404') return undefined;
    throw error;
  }
}
