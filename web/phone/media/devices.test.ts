import { expect, test, vi } from 'vitest';
import { Devices } from './devices.ts';

const device = (kind, deviceId, groupId = deviceId, label = deviceId) => ({ kind, deviceId, groupId, label });
const alias = (kind, { groupId, label }) => device(kind, 'default', groupId, `Default - ${label}`);
const [built, headset] = [device('audiooutput', 'built-in'), device('audiooutput', 'headset')];

async function watching(...found) {
  const system = Object.assign(new EventTarget(), { enumerateDevices: async () => found });
  vi.stubGlobal('navigator', { mediaDevices: system });
  const devices = new Devices();
  const stop = devices.watch();
  await Promise.resolve();
  async function change(...next) {
    found = next;
    system.dispatchEvent(new Event('devicechange'));
    await Promise.resolve();
  }
  return { devices, change, stop };
}

test("a device that becomes the system's default is offered, and the call stays where it was", async () => {
  const { devices, change, stop } = await watching(alias('audiooutput', built), built);
  await change(alias('audiooutput', headset), built, headset);
  expect(devices.idOf('speaker')).toBe('built-in');
  expect(devices.state.offered).toEqual([{ kind: 'speaker', id: 'headset', label: 'headset' }]);
  stop();
  expect(devices.idOf('speaker')).toBeUndefined();
});

test('of two outputs of one card, the default is told by its label', async () => {
  const jack = device('audiooutput', 'jack', built.groupId);
  const { devices } = await watching(alias('audiooutput', built), built, jack);
  expect(devices.idOf('speaker')).toBe('built-in');
});

test('a speaker that is unplugged is lost until it is back', async () => {
  const { devices, change } = await watching(alias('audiooutput', headset), built, headset);
  await change(alias('audiooutput', built), built);
  await change(alias('audiooutput', built), built, device('audioinput', 'microphone'));
  expect(devices.state.speakerLost).toBe(true);
  await change(built, headset);
  expect(devices.state.speakerLost).toBe(false);
});

test('a speaker that was unplugged between calls is forgotten', async () => {
  const { devices, change, stop } = await watching(built, headset);
  devices.choose('speaker', 'headset');
  stop();
  await change(built);
  devices.watch();
  await Promise.resolve();
  expect([devices.idOf('speaker'), devices.state.speakerLost]).toEqual([undefined, false]);
});
