/** A call's own rules, on a fake clock, with a peer connection and a layer that only report. */
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Failure } from '../../base/failure.ts';
import { keyringInMemory } from '../../entries/guest/home.ts';
import { DEFAULT_PREFERENCES } from '../home/preferences.ts';
import { Call } from './call.ts';
import { newCall } from './call-state.ts';
import { IncomingCall } from './incoming-call.ts';

const fakes = vi.hoisted(() => ({ layer: undefined, connection: undefined }));

vi.mock('../keys/end-to-end-session.ts', () => ({
  EndToEndSession: class {
    constructor(_greeting, _policy, _ended, events) {
      fakes.layer = events;
    }
    attach() {}
    pathIsUp() {}
    sayBye() {}
    send = () => true;
  },
}));

class Connection {
  signalingState = 'stable';
  constructor() {
    fakes.connection = this;
  }
  addTrack() {}
  createDataChannel() {}
  getTransceivers = () => [];
  async setLocalDescription() {}
  close() {}
}

const permission = { state: 'prompt' };
const NO_RELAY = { access: [], relayless: true };
const RELAY_DOWN = { access: [] };

class TestCall extends Call {
  open() {
    this.keys.issuer = { domain: 'miniluv.org', signingKey: 'key' };
    return this.openMedia(this.state.endToEnd ? {} : undefined);
  }
}

beforeEach(() => {
  vi.useFakeTimers();
  const stream = { getAudioTracks: () => [{ stop() {} }] };
  vi.stubGlobal('navigator', {
    mediaDevices: { getUserMedia: async () => stream },
    permissions: { query: async () => permission },
  });
  vi.stubGlobal('RTCPeerConnection', Connection);
});
afterEach(() => vi.useRealTimers());

function path(connectionState: string) {
  Object.assign(fakes.connection, { connectionState }).onconnectionstatechange();
}
const frames = (state: string) => fakes.layer.onFrames({ state });

function answering({ endToEnd = true, keyring = {}, grant = NO_RELAY, peer = {}, allowDirect = false }) {
  const state = newCall('incoming', { domain: 'miniluv.org', verified: true, ...peer }, 'privasip2-ecies');
  return new TestCall(
    'id',
    { ...state, phase: 'connecting', endToEnd },
    {
      home: { relays: async () => grant },
      keyring,
      connection: { closed: new AbortController().signal },
      preferences: { ...DEFAULT_PREFERENCES, allowDirect },
      onChange() {},
    },
  );
}

const agreeToAll = (call) => call.subscribe(({ question }) => question && call.agree());

async function answered(endToEnd: boolean, keyring = {}) {
  const call = answering({ endToEnd, keyring });
  agreeToAll(call);
  await call.open();
  return call;
}

async function connected(endToEnd: boolean) {
  const call = await answered(endToEnd);
  path('connected');
  if (endToEnd) frames('flowing');
  expect(call.state.phase).toBe('connected');
  return call;
}

test('an answer that fails once the microphone is open ends the call, and closes the microphone', async () => {
  const track = { stop: vi.fn() };
  navigator.mediaDevices.getUserMedia = async () => ({ getAudioTracks: () => [track] });
  vi.stubGlobal('RTCPeerConnection', undefined);
  const request = { from: { uri: { host: 'miniluv.org' } }, getHeader() {} };
  const call = new IncomingCall(
    { request, stateChange: { addListener() {} }, dispose() {} },
    { peer: { domain: 'miniluv.org' } },
    {
      home: { relays: async () => NO_RELAY },
      connection: { closed: new AbortController().signal },
      preferences: DEFAULT_PREFERENCES,
      onChange() {},
    },
  );
  agreeToAll(call);
  await call.answer();
  expect([call.state.phase, track.stop.mock.calls.length]).toEqual(['ended', 1]);
});

test.each([
  ['a user whose domain has no relay', {}, 'asked'],
  ['a user whose relay is down', { grant: RELAY_DOWN }, 'relay_silent'],
  ['a user whose relay is down, and who allowed it', { grant: RELAY_DOWN, allowDirect: true }, 'asked'],
  ['a guest', { peer: { greeting: '' }, allowDirect: true }, 'relay_none'],
  ['whoever answers a guest', { peer: { link: {} }, grant: RELAY_DOWN, allowDirect: true }, 'relay_silent'],
])('a direct call and %s', async (_, who, expected) => {
  fakes.connection = undefined;
  const call = answering(who);
  const asked = new Promise((resolve) => call.subscribe(({ question }) => question && resolve('asked')));
  expect(await Promise.race([asked, call.open().catch(({ code }) => code)])).toBe(expected);
  expect(fakes.connection).toBeUndefined();
});

test.each([
  ['granted', 1],
  ['prompt', 0],
])(
  'relays are asked for while the microphone opens, but not while the browser asks (%s)',
  async (state, asked) => {
    permission.state = state;
    navigator.mediaDevices.getUserMedia = () => new Promise(() => {});
    const call = answering({});
    const relays = vi.spyOn(call.dependencies.home, 'relays');
    void call.open();
    await vi.advanceTimersByTimeAsync(1000);
    expect([relays.mock.calls.length, call.state.question]).toEqual([asked, undefined]);
  },
);

test('a text is refused while the line is down, and one without a receipt outlasts the call', async () => {
  const call = await connected(true);
  const write = (body) => call.write({ type: 'text', body });
  fakes.layer.onMessage({ type: 'accepts', types: ['text', 'receipt'] });
  expect([write('one'), write('two')]).toEqual([true, true]);
  fakes.layer.onMessage({ type: 'receipt', of: 'text' });
  fakes.layer.onMessage({ type: 'receipt', of: 'hold' });
  path('disconnected');
  expect(write('three')).toBe(false);
  vi.advanceTimersByTime(45_000);
  expect(call.state).toMatchObject({ phase: 'ended', inCall: { texts: [], unconfirmed: [{ body: 'two' }] } });
});

test('a path that never comes up ends the call after 15 s', async () => {
  const call = await answered(true);
  path('connecting');
  vi.advanceTimersByTime(15_000);
  expect(call.state.failure?.code).toBe('no_media_path');
});

test.each([true, false])(
  'a dead path is reconnecting for 45 s, then lost (end to end: %s)',
  async (layer) => {
    const call = await connected(layer);
    path('disconnected');
    vi.advanceTimersByTime(15_000);
    path('failed');
    vi.advanceTimersByTime(29_999);
    expect(call.state.phase).toBe('interrupted');
    vi.advanceTimersByTime(1);
    expect(call.state.failure?.code).toBe('media_lost');
  },
);

test('a call goes on once its path and its handshakes are both back', async () => {
  const call = await connected(true);
  path('disconnected');
  frames('reconnecting');
  vi.advanceTimersByTime(35_000);
  path('connected');
  expect(call.state.phase).toBe('interrupted');
  frames('flowing');
  vi.advanceTimersByTime(60_000);
  expect(call.state.phase).toBe('connected');
});

test.each([
  ['connected', 'keys_lost'],
  ['disconnected', 'media_lost'],
])('handshakes that stop while the path is %s end the call as %s', async (state, code) => {
  const call = await connected(true);
  path(state);
  frames('reconnecting');
  expect(call.state.phase).toBe('interrupted');
  fakes.layer.onFailure(new Failure('keys_lost'));
  expect(call.state.failure?.code).toBe(code);
});

test("a hidden caller's domain is pinned too, or a later write would show who was not hidden", async () => {
  const keyring = keyringInMemory();
  const vault = await keyring.read();
  await answered(true, keyring);
  fakes.layer.onKeyed([]);
  await vi.advanceTimersByTimeAsync(0);
  expect(vault.domains).toEqual([['miniluv.org', 'key']]);
});

test('a home that sits on the write of a pin keeps neither the pin out nor the call up', async () => {
  const keyring = { ...keyringInMemory(), update: () => new Promise(() => {}) };
  const vault = await keyring.read();
  const call = await answered(true, keyring);
  path('connected');
  fakes.layer.onKeyed([]);
  frames('flowing');
  await vi.advanceTimersByTimeAsync(14_000);
  expect([call.state.phase, vault.domains.length]).toEqual(['connected', 1]);
  await vi.advanceTimersByTimeAsync(1000);
  expect(call.state.failure?.code).toBe('server_unreachable');
});
