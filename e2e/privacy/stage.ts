import { type Browser, expect } from '@playwright/test';
import { MAX_USER_LENGTH } from '../../shared/address.ts';
import { Domain, Person, type Workspace } from '../support/index.ts';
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
}

/** Two domains with Kamailio between them. On each, one user has a short ID and one the longest there is. */
export interface Stage {
  domains: [Domain, Domain];
  proxy: Tap;
  callers: [Subject, Subject];
  callees: [Subject, Subject];
}

export async function setStage(workspace: Workspace, browser: Browser): Promise<Stage> {
  const domains: Stage['domains'] = [
    await Domain.init(workspace, 'minitrue.test'),
    await Domain.init(workspace, 'miniluv.test'),
  ];
  const proxy = await startKamailio(workspace, domains);
  await Promise.all(domains.map((domain) => domain.start()));

  async function subject(domain: Domain, user: string): Promise<Subject> {
    const page = await browser.newPage();
    workspace.defer(() => page.close());
    const frames = tapWebSockets(page);
    return { person: await Person.join(page, await domain.addUser(user)), messages: () => [...frames] };
  }
  const pair = (domain: Domain, short: string, long: string) =>
    Promise.all([subject(domain, short), subject(domain, long.padEnd(MAX_USER_LENGTH, `.${long}`))]);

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
