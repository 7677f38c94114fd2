import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, vi } from 'vitest';
import { authority, FILES, hostedHome, writeCertificate } from '../../../testing/hosting.ts';
import { diagnose } from '../index.ts';

export const DAY_MS = 86_400_000;

const resolve = async () => ['127.0.0.1'];
export const subjectOf = ({ domain }, more = {}) => ({
  domain,
  resolve,
  roots: [authority.cert],
  patienceMs: 5000,
  ...more,
});
export const examine = ({ domain }, more = {}) =>
  diagnose(domain, { resolve, ca: authority.cert, env: {}, ...more });

/** The codes of all that is not well. Each must come with its remedy. */
export async function problems(findings, check?) {
  const unwell = (await findings).filter((each) => each.state !== 'ok' && (!check || each.check === check));
  for (const { remedy } of unwell) expect(remedy).toMatch(/\w.*\.$/);
  return unwell.map(({ state, code }) => `${state} ${code}`);
}

export const start = (settings) =>
  hostedHome(async (place) => {
    await writeCertificate(place.folder);
    return (typeof settings === 'function' ? settings(place) : settings) + FILES;
  });

export async function webServer(listener, port = 0) {
  const server = createServer(listener).listen(port, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

export function shiftClock(milliseconds) {
  vi.useRealTimers();
  vi.setSystemTime(Date.now() + milliseconds);
  onTestFinished(() => void vi.useRealTimers());
}
