/** The search of `eavesdropping.spec.ts`, in calls that are cancelled, declined, or move to another network. */
import { expect, sharedWorkspace, test } from '../support/index.ts';
import { findId } from './find-ids.ts';
import { linksInTurns } from './find-links.ts';
import { type Fixture, fromNow, lastTrace, type Subject, setUp } from './fixture.ts';
import { requireKamailio } from './kamailio.ts';
import { kindOf, type Trace } from './traffic.ts';

/** Calls by each user. */
const ROUNDS = 3;

interface Course {
  /** What the two do once the callee's phone rings. */
  play(caller: Subject, callee: Subject): Promise<void>;
  /** The message that is new in this course, as the finder names it, and the one that ends the trace. */
  novelty: string;
  last: string;
}

const COURSES: Record<string, Course> = {
  'are cancelled': {
    async play(caller) {
      await caller.person.expectStatus('Ringing');
      await caller.person.hangUp();
    },
    novelty: 'CANCEL #1',
    last: 'ACK',
  },
  'are declined': {
    play: (_, callee) => callee.person.press('Decline'),
    novelty: '603 INVITE #1',
    last: 'ACK',
  },
  'move to another network': {
    async play(caller, callee) {
      await callee.person.answer();
      await Promise.all([caller, callee].map(({ person }) => person.expectStatus('Connected')));
      const leg = fromNow(callee);
      caller.network?.change();
      await expect.poll(() => leg.messages().map(kindOf).join()).toMatch(/200 INVITE.*ACK/);
      await caller.person.expectStatus('Connected');
      await caller.person.hangUp();
    },
    novelty: 'INVITE #2',
    last: '200 BYE',
  },
};

const workspace = sharedWorkspace();
let stage: Fixture;

test.beforeAll(async ({ browser }) => {
  requireKamailio();
  stage = await setUp(workspace, browser, { mobile: true });
});

for (const [course, { play, novelty, last }] of Object.entries(COURSES)) {
  test(`calls that ${course} show no ID, and nothing that links them`, async () => {
    const seen = { proxy: [] as Trace[], callers: [] as Trace[], callees: [] as Trace[] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const turn of [0, 1] as const) {
        const [caller, callee] = [stage.callers[turn], stage.callees[turn]];
        const taps = { proxy: fromNow(stage.proxy), callers: fromNow(caller), callees: fromNow(callee) };
        await caller.person.dial(callee.person.address);
        await callee.person.expectStatus('Incoming call');
        await play(caller, callee);
        await Promise.all([caller, callee].map(({ person }) => person.expectStatus('Ready')));
        // A message that is sent again would move the later ones out of their places.
        for (const place of ['proxy', 'callers', 'callees'] as const)
          seen[place].push([...new Set(await lastTrace(taps[place], 'INVITE', last))]);
      }
    }

    for (const [place, traces] of Object.entries(seen)) {
      for (const { person } of [...stage.callers, ...stage.callees])
        expect.soft(findId(person.address, traces.flat()), place).toEqual([]);
      expect.soft(linksInTurns(traces), place).toEqual([]);
      const marked = traces.map((trace, i) =>
        trace.map((text) => text.replace('\r\n', `\r\nX-Device: ${i % 2}\r\n`)),
      );
      expect.soft(linksInTurns(marked), place).toContain(`${novelty}, x-device #1, word 1: 0`);
    }
  });
}
