/**
 * Who is asking: the checks that routes make before they act. Of all secrets, only a person's password can be guessed,
 * so only wrong passwords are counted. Tokens, links, recovery codes and devices' passwords have at least 128 random
 * bits, and a count of the wrong ones would do nothing but let one person lock out the others at their address.
 */
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { PasswordProof } from '../../../shared/api/account.ts';
import { HttpError } from '../../base/errors.ts';
import type { Device } from '../../home/accounts/devices.ts';
import { type Asker, bySource, type Quota } from '../../storage/state/quotas.ts';
import type { ApiParts } from './api-parts.ts';

export type Guards = ReturnType<typeof createGuards>;

/** RFC 6750 section 2.1; empty if there is none. */
export const bearerOf = ({ headers }: Pick<FastifyRequest, 'headers'>): string =>
  /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';

export function createGuards({ domain: { devices }, quotas, logins }: ApiParts) {
  /** So that a request is checked and counted once, however often it is asked about. */
  const senders = new WeakMap<FastifyRequest, Device>();

  /** Basic authentication (RFC 7617) with a device's credentials. The request counts against that device. */
  async function deviceOf(request: FastifyRequest): Promise<Device> {
    const known = senders.get(request);
    if (known) return known;
    const encoded = /^Basic +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const [user = '', password = ''] = Buffer.from(encoded, 'base64').toString().split(':');
    const device = await devices.withPassword(user, password);
    if (!device) throw new HttpError('unauthorized');
    if (!(await quotas.take('requests', request.ip, device.id))) throw new HttpError('too_many_requests');
    senders.set(request, device);
    return device;
  }

  const askerOf = async (request: FastifyRequest): Promise<Asker> => ({
    address: request.ip,
    device: (await deviceOf(request)).id,
  });

  /** A phone's credentials come from the operator, not from the password, so they give no say over keys. */
  async function browserOf(request: FastifyRequest): Promise<Device> {
    const device = await deviceOf(request);
    if (device.kind !== 'browser') throw new HttpError('unauthorized');
    return device;
  }

  /** Sees whether there is room for a try at a password, counts one, or takes the count back. */
  async function countTry(request: FastifyRequest, user: string, step: 'allows' | 'take' | 'refund') {
    const device = senders.get(request);
    const counts: [Quota, key?: string][] = device
      ? [['passwords', device.id]]
      : [['passwords', bySource(request.ip, user)], ['guesses']];
    for (const [quota, key] of counts) {
      if (!(await quotas[step](quota, request.ip, key)) && step !== 'refund')
        throw new HttpError('too_many_requests');
    }
  }

  /**
   * A try is counted before its work, or a burst would have the work of any number done. It is given back after a
   * fault of ours, so an outage of the database locks nobody out.
   */
  async function asTry<T>(request: FastifyRequest, user: string, answer: () => Promise<T>): Promise<T> {
    await countTry(request, user, 'allows');
    await countTry(request, user, 'take');
    return answer().catch(async (error) => {
      if (!(error instanceof HttpError)) await countTry(request, user, 'refund');
      throw error;
    });
  }

  /**
   * Gives the account's verifier. With OPAQUE the browser learns from the first answer whether its guess was right. So
   * each try is counted when it begins, and a sign-in that succeeds gets its count back.
   */
  async function requirePassword(
    request: FastifyRequest,
    user: string,
    proof: PasswordProof,
  ): Promise<string> {
    const device = senders.get(request)?.id;
    const isOld = 'signInKey' in proof;
    const verify = () => logins.verify({ user, device }, proof);
    const verifier = await (isOld ? asTry(request, user, verify) : verify());
    if (!verifier) throw new HttpError('sign_in_failed');
    // A signed-in browser can show one proof many times.
    if (isOld || !device) await countTry(request, user, 'refund');
    return verifier;
  }

  /** The handler of a route that a browser asks with a body. */
  const asBrowser =
    <T>(body: z.ZodType<T>, act: (user: string, body: T) => Promise<unknown>) =>
    async (request: FastifyRequest) => {
      const { user } = await browserOf(request);
      return (await act(user, body.parse(request.body))) ?? {};
    };

  return { deviceOf, askerOf, browserOf, asBrowser, asTry, requirePassword };
}
