import { type Browser, expect } from '@playwright/test';
import { ACCOUNT_LIMITS } from '../../shared/base/limits.ts';
import { Domain, Person, type Workspace } from '../support/index.ts';
import { Network } from '../uptime/network.ts';
import { startKamailio } from './kamailio.ts';
import { kindOf, type Trace, tapWebSockets, tracesOf } from './traffic.ts';

/** Somewhere that an eavesdropper could sit. */
export interface Tap {
  /** All that has passed, in both directions. */
  messages(): string[];
}

/** A person, and the traffic between their browser and their home. */
export interface Subject extends Tap {
  person: Person;
  network: Network | undefined;
}

/** Two domains with Kamailio between them. On each, one user has a short ID and one the longest there is. */
export interface Fixture {
  domains: [Domain, Domain];
  proxy: Tap;
  callers: [Subject, Subject];
  callees: [Subject, Subject];
}

/** With `mobile`, each person is behind a network that can change. */
export async function setUp(
  workspace: Workspace,
  browser: Browser,
  { mobile = false } = {},
): Promise<Fixture> {
  const domains: Fixture['domains'] = [
    await Domain.init(workspace, 'minitrue.test'),
    await Domain.init(workspace, 'miniluv.test'),
  ];
  const proxy = await startKamailio(workspace, domains);
  await Promise.all(domains.map((domain) => domain.start()));

  async function subject(domain: Domain, user: string): Promise<Subject> {
    const page = await browser.newPage();
    workspace.defer(() => page.close());
    const frames = tapWebSockets(page);
    const network = mobile ? await Network.before(workspace, domain) : undefined;
    const { address, inviteUrl } = await domain.addUser(user);
    const person = await Person.join(page, { address, inviteUrl: network?.via(inviteUrl) ?? inviteUrl });
    return { person, network, messages: () => [...frames] };
  }
  const pair = (domain: Domain, short: string, long: string) =>
    Promise.all([
      subject(domain, short),
      subject(domain, long.padEnd(ACCOUNT_LIMITS.userLength, `.${long}`)),
    ]);

  const callers = await pair(domains[0], 'winston', 'ampleforth');
  const callees = await pair(domains[1], 'parsons', 'charrington');
  return { domains, proxy, callers, callees };
}

/** The same tap, without what has passed so far. */
export function fromNow(tap: Tap): Tap {
  const start = tap.messages().length;
  return { messages: () => tap.messages().slice(start) };
}

/** The newest trace that begins with `first`, once it has reached `last`. */
export async function lastTrace(tap: Tap, first: string, last: string): Promise<Trace> {
  const newest = () => tracesOf(first, tap.messages()).at(-1) ?? [];
  await expect.poll(() => newest().map(kindOf)).toContain(last);
  return newest();
}
