import { expect, onTestFinished, test, vi } from 'vitest';
import { startHome } from '../testing/home.ts';
import { talk } from '../testing/phone.ts';
import { hasJustHung } from './process-hangs.ts';

test('after a hang, the INVITEs that waited ring nobody, and soon calls work again', async () => {
  const home = await startHome('minitrue.org');
  onTestFinished(() => home.close());
  const [caller, callee] = [await home.phone(), await home.registered()];
  const call = caller.send(await caller.prepareCall(callee));
  const { uptime } = process;
  const clock = vi.spyOn(process, 'uptime').mockImplementation(() => uptime() + 36);
  onTestFinished(() => clock.mockRestore());

  expect([(await call.final()).status, callee.rings()]).toEqual([503, 0]);
  await vi.waitFor(() => expect(hasJustHung()).toBe(false), 10_000);
  expect((await talk(caller, callee)).answer.status).toBe(200);
});
