import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { GroupRole, MessageOf } from '../../../shared/call-keys/in-call.ts';
import { Mixer } from '../media/mixer.ts';
import type { Call } from './call.ts';
import type { CallEvent } from './call-machine.ts';
import { type CallState, isUp } from './call-state.ts';
import type { Calls } from './calls.ts';
import {
  type GroupEvent,
  type GroupState,
  NO_GROUP,
  noticeFor,
  type Readiness,
  reduceGroup,
} from './group-state.ts';

const NOBODY: MessageOf<'group'> = { type: 'group', present: [] };

/** The other side must be able to show who is present, and must not mix a group itself, whose people nobody here would see. */
export const canBeJoined = ({ inCall }: CallState): boolean =>
  inCall.accepts.includes('group') && !inCall.groups.there;

/** Whether the latest notice for a call has been sent. */
const isTold = (group: GroupState, { id, state }: Call): boolean =>
  JSON.stringify(noticeFor(group, id)) === JSON.stringify(state.inCall.groups.here ?? NOBODY);

/** Carries out `group-state.ts`. It tells each person who is present, and passes sound and texts between the members. */
export class Group {
  state = NO_GROUP;
  readonly #calls: Calls;
  readonly #onChange: () => void;
  readonly #mixer: Pick<Mixer, 'mix'>;
  readonly #watched = new WeakSet<Call>();
  /** Texts that could not be passed on to a call yet, the oldest first. */
  readonly #unsent = new WeakMap<Call, MessageOf<'text'>[]>();
  /** What this object does to a call makes that call report a change. */
  #isFollowing = false;
  #isPassingOn = false;
  #lapse: ReturnType<typeof setTimeout> | undefined;

  constructor(calls: Calls, onChange: () => void, mixer: Pick<Mixer, 'mix'> = new Mixer()) {
    this.#calls = calls;
    this.#onChange = onChange;
    this.#mixer = mixer;
  }

  /** The calls of the members. */
  get members(): Call[] {
    return this.state.members.flatMap(({ id }) => this.#calls.find(id) ?? []);
  }

  /** `call` was placed while `first` was in front. */
  consult(first: Call, call: Call, role: GroupRole, joins: boolean): void {
    for (const one of [first, call].filter((one) => !this.#watched.has(one))) {
      this.#watched.add(one);
      one.subscribe((event) => this.#hear(one, event));
    }
    const firstRole = first.state.direction === 'incoming' ? 'caller' : 'other';
    this.#dispatch({ type: 'consult', first: { id: first.id, role: firstRole }, id: call.id, role });
    this.want(joins);
  }

  /** Asks the members to allow the newcomer, or withdraws the question. */
  want(wanted: boolean): void {
    this.#dispatch({ type: 'wanted', wanted });
  }

  /** Call it after each change of a call. A member is in the mix only while they have been told who is present. */
  follow(): void {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    const start = this.state;
    // An answer can come at any moment, so a private talk with the newcomer withdraws the question.
    if (start.newcomer?.status === 'asked' && !this.#newcomer?.state.inCall.held)
      this.state = reduceGroup(start, { type: 'wanted', wanted: false });
    for (const call of this.members) this.#passOn(call);
    for (let before: GroupState | undefined; before !== this.state; ) {
      before = this.state;
      const calls = new Map(this.#calls.live.map((call) => [call.id, this.#tell(call)]));
      this.state = reduceGroup(before, { type: 'calls', calls });
      if (this.state.question > before.question) this.#awaitAnswers();
      const added = this.state.members[before.members.length];
      if (added) this.#calls.join(this.#calls.find(added.id) as Call);
    }
    const told = this.members.filter((call) => isTold(this.state, call));
    this.#mixer.mix(told.length > 1 ? told : []);
    this.#isFollowing = false;
    if (this.state !== start) this.#onChange();
  }

  get #newcomer(): Call | undefined {
    return this.#calls.find(this.state.newcomer?.id);
  }

  /** The newcomer waits on hold, so that no talk with them is under way when the calls are joined. */
  #awaitAnswers(): void {
    const { question } = this.state;
    this.#newcomer?.hold(true);
    clearTimeout(this.#lapse);
    this.#lapse = setTimeout(
      () => this.#dispatch({ type: 'lapsed', question }),
      CLIENT_LIMITS.groupQuestionMs,
    );
  }

  #dispatch(event: GroupEvent): void {
    this.state = reduceGroup(this.state, event);
    this.follow();
    this.#onChange();
  }

  /** A notice that cannot be sent now is sent with the call's next change. */
  #tell(call: Call): Readiness {
    const { phase, endToEnd, inCall } = call.state;
    const told = isTold(this.state, call) || call.send(noticeFor(this.state, call.id));
    if (!isUp(call.state) || (endToEnd && inCall.accepts.length === 0)) return 'waiting';
    if (!canBeJoined(call.state)) return 'unable';
    return told && phase === 'connected' ? 'ready' : 'waiting';
  }

  #hear(call: Call, event: CallEvent): void {
    if (event.type !== 'message') return;
    const { from, message } = event;
    if (message.type === 'group-answer' && from === 'there')
      this.#dispatch({ ...message, type: 'answer', id: call.id });
    const member = this.state.members.find(({ id }) => id === call.id);
    if (message.type !== 'text' || !member || this.#isPassingOn) return;
    // So each call's texts are the whole conversation from when it was joined, and the first call's can be shown here.
    const text = {
      type: 'text',
      body: message.body,
      by: from === 'there' ? member.person : undefined,
    } as const;
    for (const other of this.members.filter((other) => other !== call))
      this.#unsent.set(other, [...(this.#unsent.get(other) ?? []), text].slice(-CLIENT_LIMITS.texts));
    this.follow();
  }

  /** Texts that waited go before a notice, because their authors are believed only while the group lasts. */
  #passOn(call: Call): void {
    const texts = this.#unsent.get(call) ?? [];
    this.#isPassingOn = true;
    while (texts[0] && call.send(texts[0])) texts.shift();
    this.#isPassingOn = false;
  }
}
