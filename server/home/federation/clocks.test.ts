/** Two homes whose clocks differ. Whatever is begun inside `slowly` sees the slow clock, from then on. */
import { AsyncLocalStorage } from 'node:async_hooks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { federate, startHome } from '../../testing/home.ts';
import { talk } from '../../testing/phone.ts';

const place = new AsyncLocalStorage();
const slowly = (work) => place.run('slow', work);
let behindSeconds = 0;
const realNow = Date.now;
vi.spyOn(Date, 'now').mockImplementation(() => realNow() - (place.getStore() ? behindSeconds * 1000 : 0));

test('a home whose clock is 310 s slow tells its caller so, and both logs name the clock', async () => {
  behindSeconds = 310;
  const [slow, right] = [await slowly(() => startHome('minitrue.org')), await startHome('miniluv.org')];
  onTestFinished(() => Promise.all([slow.close(), right.close()]));
  await federate(slow, right);
  // A connection that the home accepts would not inherit its slow clock.
  const [caller, callee] = [await slow.phone({ transport: 'udp' }), await right.registered()];

  const call = await slowly(() => caller.call(callee));
  expect((await call.final()).status).toBe(412);
  await vi.waitFor(() => {
    expect(slow.logs.join('')).toMatch(/"peer":"miniluv.org".*clock is 3\d\d s behind/);
    expect(right.logs.join('')).toMatch(/"peer":"minitrue.org".*clock is 3\d\d s ahead/);
  });

  // Neither needs a restart once the clock is set.
  behindSeconds = 0;
  expect((await talk(caller, callee)).answer.status).toBe(200);
});
