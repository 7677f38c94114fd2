import { expect, test } from 'vitest';
import { isRelayAvailable } from '../../relay/addon/relay.ts';
import { expectNone, RELAYED_EVERY, startSoak } from '../../testing/soak/soak.ts';

const CALLS = 200;

test.skipIf(!isRelayAvailable())(
  'mixed calls leave no call, dialog or allocation (skipped without the addon)',
  { timeout: 120_000 },
  async () => {
    const { run, finish, liveCounts } = await startSoak({ subject: false });
    await run(CALLS);
    await finish();
    expect(liveCounts.granted()).toBe((2 * CALLS) / RELAYED_EVERY);
    await expectNone(liveCounts.relays);
  },
);
