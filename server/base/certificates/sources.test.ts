import { expect, test, vi } from 'vitest';
import { retryAfterMs } from '../../http/acme/acme-requests.ts';
import { setClock } from '../../testing/clocks.ts';
import { authority, NAME } from '../../testing/hosting.ts';
import { issueCertificate } from './authority.ts';
import { validityOf } from './renewing-certificate.ts';
import { CaUnavailable, fromAcme, fromLocalAuthority } from './sources.ts';

const HOUR = 3_600_000;
const issue = () => issueCertificate(authority, [NAME], 'ecdsa');
const [current, renewed] = [await issue(), await issue()];
const { from, to } = validityOf(current);
const at = (share) => from + (to - from) * share;

async function step(advice, order = async () => renewed) {
  const source = fromAcme({ ask: async () => advice, order }, 0.5);
  const next = await source.next(current).catch(() => current);
  return { renews: next === renewed, hours: source.pauseMs() / HOUR };
}

const window = { start: at(0.1), end: at(0.1) + 4 * HOUR };

test.each([
  ['with no window, not before two thirds of its life', { date: at(0.6) }, false, 6],
  ['with no window, after that', { date: at(0.7) }, true, 1],
  ['not before its place in the window, which it does not miss', { date: window.start, window }, false, 2],
  ['from that place on', { date: window.start + 2 * HOUR, window }, true, 1],
  ['later than usual, if the CA says so', { date: at(0.7), window: { start: at(0.8), end: to } }, false, 6],
  ['in time, whatever the CA says', { date: at(0.85), window: { start: to, end: to + HOUR } }, true, 1],
  ['after the pause that the CA names', { date: from, window, askAgainMs: 12 * HOUR }, false, 12],
  ['without asking more than once a minute', { date: from, window, askAgainMs: 0 }, false, 1 / 60],
])('a certificate is renewed %s', async (_, advice, renews, hours) => {
  expect(await step(advice)).toEqual({ renews, hours });
});

test("the CA's clock decides, so a wrong one here neither hurries nor delays a renewal", async () => {
  setClock((to - from) / 1000);
  expect((await step({ date: at(0.1) })).renews).toBe(false);
});

test('a failed order is repeated after an hour, or later if the CA asks', async () => {
  const failing = (error) => step({ date: to }, () => Promise.reject(error));
  expect((await failing(new Error())).hours).toBe(1);
  expect((await failing(new CaUnavailable('', 1000))).hours).toBe(1);
  expect((await failing(new CaUnavailable('', 3 * HOUR))).hours).toBe(3);
});

test.each([
  ['120', 120_000],
  ['Thu, 01 Jan 2026 00:02:00 GMT', 120_000],
  ['99999999', 24 * HOUR],
  ['soon', undefined],
  [undefined, undefined],
])('Retry-After: %s', (value, ms) => {
  expect(retryAfterMs({ headers: { 'retry-after': value, date: 'Thu, 01 Jan 2026 00:00:00 GMT' } })).toBe(ms);
});

test('a certificate that the local CA issued while the clock was ahead is replaced', async () => {
  const source = fromLocalAuthority(vi.fn(issue));
  expect(await source.next(current)).toBe(current);
  setClock(-30 * 86_400);
  expect(validityOf(await source.next(current)).from).toBeLessThan(Date.now());
});
