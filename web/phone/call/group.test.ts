/** A helper's calls are real, and have no media. Each is wired to a real call on the other side, through a queue. */
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { IN_CALL_TYPES, readInCall } from '../../../shared/call-keys/in-call.ts';
import { DEFAULT_PREFERENCES } from '../home/preferences.ts';
import { Call } from './call.ts';
import { newCall } from './call-state.ts';
import { Calls } from './calls.ts';
import { Group } from './group.ts';
import { canTakeOver, handToColleague } from './hand-over.ts';
import { openQuestion } from './in-call-state.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

class TestCall extends Call {
  sent = [];
  isBlocked = false;
  constructor(id, direction, onChange) {
    const dependencies = {
      connection: { closed: new AbortController().signal },
      preferences: DEFAULT_PREFERENCES,
      onChange,
    };
    super(id, newCall(direction, { user: id, domain: 'miniluv.org' }, 'plain'), dependencies);
    this.keys.send = (message) =>
      !this.isBlocked &&
      this.state.inCall.accepts.includes(message.type) &&
      this.sent.push(JSON.stringify(message)) > 0;
  }

  hear(message) {
    this.dispatch({ type: 'message', from: 'there', message });
  }
}

function helper() {
  const made = { mixed: [], people: [] };
  const calls = new Calls(() => group.follow());
  const group = new Group(calls, () => {}, { mix: (mixed) => Object.assign(made, { mixed }) });

  function add(joins = true, types = IN_CALL_TYPES) {
    const [id, first] = [`person${made.people.length}`, calls.isIdle ? undefined : calls.front];
    const here = new TestCall(id, first ? 'outgoing' : 'incoming', calls.changed);
    const there = new TestCall(id, 'incoming', () => {});
    calls.add(here);
    calls.swap();
    if (first) group.consult(first, here, 'colleague', joins);
    for (const call of [here, there]) {
      call.hear({ type: 'accepts', types });
      call.dispatch({ type: 'path', up: true });
    }
    const person = {
      here,
      there,
      read: () => here.sent.splice(0).map((json) => there.hear(readInCall(json))),
      flush: () => there.sent.splice(0).map((json) => here.hear(readInCall(json))),
      answer(allowed) {
        const asked = openQuestion(there.state.inCall);
        if (asked) there.send({ type: 'group-answer', question: asked.question, allowed });
        return asked;
      },
      say(allowed) {
        person.read();
        person.answer(allowed);
        person.flush();
      },
    };
    made.people.push(person);
    return person;
  }
  return Object.assign(made, { calls, group, add });
}

function three() {
  const phone = helper();
  const [caller, second] = [phone.add(), phone.add()];
  caller.say(true);
  expect(phone.mixed).toHaveLength(2);
  return { phone, caller, second };
}

test('someone who is consulted in private is told nothing, and nothing is told of them', () => {
  const phone = helper();
  const people = [phone.add(), phone.add(false)];
  expect(people.flatMap(({ here }) => here.sent).join()).not.toContain('group');
  expect(phone.mixed).toEqual([]);
});

test('an answer to a question that was withdrawn allows nothing', () => {
  const phone = helper();
  const [caller] = [phone.add(), phone.add()];
  caller.read();
  caller.answer(true);
  phone.group.want(false);
  phone.group.want(true);
  caller.flush();
  expect(phone.mixed).toEqual([]);
  caller.say(true);
  expect(phone.mixed).toHaveLength(2);
});

test('the newcomer waits on hold, and a private talk with them withdraws the question', () => {
  const phone = helper();
  const [caller, second] = [phone.add(), phone.add()];
  expect(second.here.state.inCall.held).toBe(true);
  caller.read();
  caller.answer(true);
  second.here.hold(false);
  caller.flush();
  expect([phone.group.state.newcomer.status, phone.mixed]).toEqual(['private', []]);
  expect(caller.here.state.inCall.held).toBe(true);
});

test('a question lapses', () => {
  const phone = helper();
  const [caller] = [phone.add(), phone.add()];
  caller.read();
  vi.advanceTimersByTime(CLIENT_LIMITS.groupQuestionMs);
  caller.answer(true);
  caller.flush();
  expect([phone.group.state.newcomer.status, phone.mixed]).toEqual(['lapsed', []]);
});

test('joining ends the holds, and does not unmute a helper who was muted towards the caller', () => {
  const phone = helper();
  const [caller] = [phone.add(), phone.add()];
  caller.here.mute(true);
  caller.say(true);
  const joined = { state: { muted: true, inCall: { held: false } } };
  expect(phone.mixed).toMatchObject([joined, joined]);
});

test('a member who cannot be told who is present is left out of the mix, and gets the latest texts later', () => {
  const { phone, caller, second } = three();
  const third = phone.add();
  second.say(true);
  second.here.isBlocked = true;
  caller.say(true);
  expect(phone.mixed.map(({ id }) => id)).toEqual([caller.here.id, third.here.id]);
  for (let count = 0; count <= CLIENT_LIMITS.texts; count++)
    caller.here.hear({ type: 'text', body: `${count}` });
  second.here.isBlocked = false;
  phone.calls.changed();
  second.read();
  const { texts } = second.there.state.inCall;
  expect([phone.mixed.length, texts.length]).toEqual([3, CLIENT_LIMITS.texts]);
  expect(texts[0]).toMatchObject({ number: 1, body: '1', by: { role: 'caller' } });
});

test("only the helper's own texts are unconfirmed, each until its own receipt", () => {
  const { caller, second } = three();
  second.here.hear({ type: 'text', body: 'Theirs' });
  caller.here.write({ type: 'text', body: 'Mine' });
  for (const waiting of [['Mine'], ['Mine'], []]) {
    expect(caller.here.state.inCall.unconfirmed.map(({ body }) => body)).toEqual(waiting);
    caller.here.hear({ type: 'receipt', of: 'text' });
  }
});

test('a guest or a hidden caller is no colleague to hand over to', () => {
  const { state } = helper().add().here;
  const can = (peer) =>
    canTakeOver({ state: { ...state, peer: { domain: 'a.org', verified: true, ...peer } } }, 'a.org');
  expect([{ user: 'syme' }, {}, { user: 'syme', link: {} }].map(can)).toEqual([true, false, false]);
});

test.each([
  [false, ['colleague']],
  [true, ['line']],
])('a guest is asked about one hand-over at a time (crossed: %s)', (isCrossed, asked) => {
  const phone = helper();
  const [guest, colleague] = [phone.add().here, phone.add(false).here];
  handToColleague(guest, colleague);
  if (isCrossed) guest.write({ type: 'hand-over', to: 'line', link: {} });
  colleague.hear({ type: 'transfer-result', result: 'done', link: {} });
  expect(guest.sent.flatMap((json) => JSON.parse(json).to ?? [])).toEqual(asked);
});

test.each([0, 1])('a phone that cannot show who is present is not joined (call %i)', (old) => {
  const phone = helper();
  const [caller] = [0, 1].map((place) => phone.add(true, place === old ? ['text', 'hold'] : IN_CALL_TYPES));
  caller.here.hear({ type: 'group-answer', question: 1, allowed: true });
  expect([phone.group.state.newcomer.status, phone.mixed]).toEqual(['unable', []]);
});

test('two people who ask each other at once join nobody', () => {
  const phone = helper();
  const [caller] = [phone.add(), phone.add()];
  caller.here.hear({
    type: 'group',
    present: [],
    asked: { question: 1, person: { role: 'other', number: 1 } },
  });
  caller.say(true);
  expect([phone.group.state.newcomer.status, phone.mixed]).toEqual(['unable', []]);
});

test('a member cannot write under the role of another, or say who is present', () => {
  const { caller, second } = three();
  second.here.hear({ type: 'group', present: [{ role: 'supervisor', number: 1 }] });
  expect(second.here.state.inCall.groups.there).toBeUndefined();
  second.here.hear({ type: 'text', body: 'Obey', by: { role: 'supervisor', number: 1 } });
  caller.read();
  const colleague = { role: 'colleague', number: 1 };
  const authors = [caller.there, caller.here, second.here].map(({ state }) => state.inCall.texts[0].by);
  expect(authors).toEqual([colleague, colleague, undefined]);
});

test('when the first caller leaves, the next takes their place, and is told', () => {
  const { phone, caller, second } = three();
  phone.calls.front.mute(true);
  caller.here.end('there');
  second.read();
  expect(phone.calls.front).toBe(second.here);
  expect([second.here.state.muted, second.there.state.inCall.groups.there, phone.mixed]).toEqual([
    true,
    undefined,
    [],
  ]);
});

test('a sixth person can be consulted, but not joined', () => {
  const phone = helper();
  for (let count = 0; count < CLIENT_LIMITS.groupSize; count++) {
    phone.add();
    for (const person of phone.people) person.say(true);
  }
  expect([phone.mixed.length, phone.group.state.newcomer.status]).toEqual([4, 'private']);
});

test('whatever people do, nothing reaches a later person without consent, and everyone is told who is present', () => {
  const often = ['add', 'read', 'allow', 'flush', 'say', 'say', 'say', 'say', 'say', 'say', 'text'];
  const kinds = [
    ...often,
    ...often,
    'refuse',
    'leave',
    'want',
    'want',
    'withdraw',
    'swap',
    'mute',
    'hold',
    'consult',
  ];
  const steps = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat()), { minLength: 40, maxLength: 120 });
  let largest = 0;
  const property = fc.property(steps, (steps) => {
    const phone = helper();
    const { calls, group, people } = phone;
    /** Whom each question was about, and who has allowed whom. */
    const [subjects, consents] = [new Map(), new Set()];
    const mayShare = (a, b) => consents.has(`${a} ${b}`) || consents.has(`${b} ${a}`);
    for (const [kind, pick] of steps) {
      if (calls.isIdle) phone.add();
      const live = people.filter(({ here }) => calls.live.includes(here));
      const person = live[pick % live.length];
      const { id } = person.here;
      if (kind === 'read' || kind === 'say') person.read();
      const asked = ['allow', 'say', 'refuse'].includes(kind) && person.answer(kind !== 'refuse');
      if (asked && kind !== 'refuse') consents.add(`${id} ${subjects.get(asked.question)}`);
      if (kind === 'flush' || kind === 'say') person.flush();
      if ((kind === 'add' || kind === 'consult') && calls.hasRoom) phone.add(kind === 'add');
      if (kind === 'want' || kind === 'withdraw') group.want(kind === 'want');
      if (kind === 'leave') person.here.end('there');
      if (kind === 'text') person.here.hear({ type: 'text', body: id });
      if (kind === 'swap') calls.swap();
      if (kind === 'mute') calls.front.mute(pick % 2 === 0);
      if (kind === 'hold') calls.front.hold(pick % 2 === 0);
      if (group.state.newcomer?.status === 'asked')
        subjects.set(group.state.question, group.state.newcomer.id);

      const { mixed } = phone;
      largest = Math.max(largest, mixed.length);
      expect(calls.joined.map(({ id }) => id)).toEqual(mixed.slice(1).map(({ id }) => id));
      for (const { id, state } of mixed) {
        expect(mixed.every((other) => other.id === id || mayShare(id, other.id))).toBe(true);
        expect(state.inCall.groups.here.present).toHaveLength(mixed.length - 1);
        expect([state.muted, state.inCall.held]).toEqual([mixed[0].state.muted, mixed[0].state.inCall.held]);
      }
      for (const { id, state } of calls.live)
        expect(state.inCall.texts.every(({ body }) => body === id || mayShare(id, body))).toBe(true);
    }
  });
  fc.assert(property, { seed: 17, numRuns: 150 });
  expect(largest).toBe(CLIENT_LIMITS.groupSize - 1);
});
