/** Whose request it is, when a reverse proxy may stand between. */
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { inAnyOf } from '../../base/network/address-guard.ts';
import { withoutZone } from '../../base/network/sources.ts';
import { circuitOf } from './onion.ts';

/** For `sotto doctor`: tells whoever asks what their own request counts as. */
export const SOURCE_PATH = '/healthz/source';

export interface SourceReport {
  address: string;
  /** The request had a forwarded address, but did not come from a trusted proxy. */
  ignored: boolean;
}

export class Proxies {
  readonly #isTrusted: (address: string) => boolean;

  constructor(trusted: string[] = []) {
    this.#isTrusted = inAnyOf(trusted);
  }

  trusts(peer: string | undefined): boolean {
    return !!peer && this.#isTrusted(withoutZone(peer));
  }

  /**
   * Only the last forwarded address counts, which the proxy itself wrote: a client can send any before it. If that is
   * no address, such as `unknown`, the request counts as the proxy's own. Gives nothing if the connection is gone.
   */
  sourceOf({ socket, headers }: Pick<IncomingMessage, 'socket' | 'headers'>): string | undefined {
    const circuit = circuitOf({ socket });
    if (circuit) return circuit;
    const forwarded = headers['x-forwarded-for'];
    const peer = socket.remoteAddress && withoutZone(socket.remoteAddress);
    if (forwarded === undefined || !this.trusts(peer)) return peer;
    // RFC 9110 section 5.6.1.2: a list's empty elements are ignored.
    const nodes = String(forwarded)
      .split(',')
      .map((node) => node.trim());
    return addressOf(nodes.findLast(Boolean) ?? '') ?? peer;
  }
}

/** Proxies write a client as RFC 7239 section 6 does, with or without a port, or as a bare IPv6 address. */
function addressOf(node: string): string | undefined {
  const [, bracketed, dotted] = /^(?:\[(.+)\]|([\d.]+))(?::[\w.-]+)?$/.exec(node) ?? [];
  const address = withoutZone(bracketed ?? dotted ?? node);
  return isIP(address) && ipaddr.isValid(address) ? ipaddr.process(address).toString() : undefined;
}
