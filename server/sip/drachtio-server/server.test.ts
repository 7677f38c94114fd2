/** The application's own tests again, with every domain on a real drachtio-server. */
import { describe, expect, test, vi } from 'vitest';
import { findProgram } from '../../../loadtest/find-program.ts';
import { startHome } from '../../testing/home.ts';
import { connect, talk } from '../../testing/phone.ts';

vi.mock('../../testing/home.ts', async (original) => {
  const [homes, { onDrachtio }] = [await original(), await import('./testing/home.ts')];
  return { ...homes, startHome: async (...parameters) => onDrachtio(await homes.startHome(...parameters)) };
});

const program = findProgram('drachtio');

test.skipIf(!program)(
  'drachtio-server runs the call tests (skipped unless `drachtio` is on PATH)',
  async () => {
    const home = await startHome('minitrue.test');
    try {
      // Every scripted phone has the same Contact, as every browser has.
      const [caller, callee] = [
        await home.phone({ transport: 'wss' }),
        await home.registered({ transport: 'wss' }),
      ];
      const { answer } = await connect(caller, callee);
      const newcomer = await home.registered({ transport: 'wss' });
      const thief = await home.phone();
      await thief.register({ headers: { Contact: `<sip:line@${home.name};transport=tcp>` } });
      await caller.inDialog(answer, 'BYE').final();
      callee.respond(await callee.receive('BYE'), 200);
      await talk(caller, callee);
      expect(newcomer.seen[0].text.match(/^WWW-Authenticate/gim)).toHaveLength(2);
      expect([...newcomer.seen, ...thief.seen].filter(({ status }) => !status)).toEqual([]);
    } finally {
      await home.close();
    }
  },
);

if (program) {
  describe('calls', () => import('../../calls/tests/calls.test.ts'));
  describe('pseudonyms', () => import('../../calls/tests/pseudonyms.test.ts'));
  describe('registrar', () => import('../../calls/registrar/registrar.test.ts'));
  describe('lookup', () => import('../../calls/routing/key-lookup.test.ts'));
}
