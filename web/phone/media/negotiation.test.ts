import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RATES } from '../../../shared/boat/index.ts';
import { Negotiation } from './negotiation.ts';

const SDP = 'a=fmtp:111 minptime=10;useinbandfec=1;usedtx=0;cbr=1;maxaveragebitrate=32000';

beforeEach(() => void vi.stubGlobal('navigator', { userAgentData: {} }));
afterEach(() => void vi.unstubAllGlobals());

/** Keeps the signalling state, and notes what is set. */
function start() {
  const set: string[] = [];
  const connection = {
    signalingState: 'stable',
    getConfiguration: () => ({}),
    setConfiguration() {},
    async setLocalDescription() {
      const answers = this.signalingState === 'have-remote-offer';
      set.push(answers ? 'own answer' : 'own offer');
      this.signalingState = answers ? 'stable' : 'have-local-offer';
    },
    async setRemoteDescription({ type, sdp }) {
      if (sdp?.endsWith('bad')) throw new Error('refused');
      set.push(
        `${type} ${sdp
          .replace(/\r\na=ptime:\d+/, '')
          .split('=')
          .at(-1)}`,
      );
      this.signalingState = type === 'offer' ? 'have-remote-offer' : 'stable';
    },
  };
  return { set, negotiation: new Negotiation(connection) };
}

test('a new rate repeats the last exchange, in the same roles', async () => {
  const [{ negotiation: caller, set: atCaller }, { negotiation: callee, set: atCallee }] = [start(), start()];
  await Promise.all([caller.describe(), caller.accept(SDP)]);
  await Promise.all([callee.accept(SDP), callee.describe()]);
  await Promise.all([caller.setRate(RATES[1]), callee.setRate(RATES[2])]);
  expect(atCaller).toEqual(['own offer', 'answer 32000', 'own offer', 'answer 18000']);
  expect(atCallee).toEqual(['offer 32000', 'own answer', 'offer 14000', 'own answer']);
});

test('after a restart that never came, a new rate is set without an offer, which would restart ICE', async () => {
  const { negotiation, set } = start();
  await Promise.all([negotiation.describe(), negotiation.accept(SDP), negotiation.expectRestart({})]);
  await negotiation.setRate(RATES[1]);
  expect(set.slice(2)).toEqual(['offer 18000', 'own answer']);
});

test('a rate that comes while an offer is open follows with the answer', async () => {
  const { negotiation, set } = start();
  await negotiation.accept(SDP);
  await negotiation.setRate(RATES[1]);
  await negotiation.describe();
  expect(set.splice(0)).toEqual(['offer 32000', 'own answer', 'offer 18000', 'own answer']);

  await negotiation.describe();
  await negotiation.setRate(RATES[2]);
  expect(await negotiation.describe()).toBe(false);
  await negotiation.accept(SDP);
  expect(set).toEqual(['own offer', 'answer 14000']);
});

test("the other side's offer is not taken for the answer of a repeat", async () => {
  const { negotiation, set } = start();
  await Promise.all([negotiation.describe(), negotiation.accept(SDP)]);
  await Promise.all([negotiation.setRate(RATES[1]), negotiation.accept(SDP)]);
  expect(set.slice(2)).toEqual(['own offer', 'answer 18000', 'offer 18000']);
});

const video = (name: string) => ({ addTo: (sdp) => `${sdp} ${name}`, onSet() {} });

test('video comes as an offer, also to the caller, and stays in every later description', async () => {
  const { negotiation, set } = start();
  await Promise.all([negotiation.describe(), negotiation.accept(SDP), negotiation.setVideo(video('vp8'))]);
  await Promise.all([negotiation.describe(), negotiation.accept(SDP)]);
  expect(set.slice(2)).toEqual(['offer 32000 vp8', 'own answer', 'own offer', 'answer 32000 vp8']);
});

test('video that comes while an offer is open follows its answer', async () => {
  const { negotiation, set } = start();
  await Promise.all([negotiation.describe(), negotiation.setVideo(video('vp8')), negotiation.accept(SDP)]);
  expect(set).toEqual(['own offer', 'answer 32000', 'offer 32000 vp8', 'own answer']);
});

test('video that the browser refuses leaves the call as it was', async () => {
  const { negotiation, set } = start();
  await Promise.all([negotiation.accept(SDP), negotiation.describe()]);
  await expect(negotiation.setVideo(video('bad'))).rejects.toThrow('refused');
  await negotiation.setRate(RATES[1]);
  expect(set.slice(2)).toEqual(['offer 18000', 'own answer']);
});
