import { expect, onTestFinished, test, vi } from 'vitest';
import { onNetworkChange } from './network-change.ts';

test('another kind of network counts, and a new estimate of its speed does not', () => {
  const connection = Object.assign(new EventTarget(), { type: 'cellular' });
  vi.stubGlobal('navigator', { connection });
  vi.stubGlobal('addEventListener', () => {});
  onTestFinished(() => void vi.unstubAllGlobals());
  const [listener, ended] = [vi.fn(), new AbortController()];
  const change = (type: string) => Object.assign(connection, { type }).dispatchEvent(new Event('change'));
  onNetworkChange(listener, ended.signal);
  for (const type of ['cellular', 'wifi', 'wifi']) change(type);
  ended.abort();
  change('cellular');
  expect(listener).toHaveBeenCalledOnce();
});
