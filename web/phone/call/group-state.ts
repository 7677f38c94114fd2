/**
 * Who is in a group that this browser mixes, as a pure state machine. Each person has an ordinary call with this
 * browser. A newcomer becomes a member only when every member has allowed it, in answer to the present question.
 */
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { GroupPerson, GroupRole, MessageOf } from '../../../shared/call-keys/in-call.ts';

export interface Member {
  /** Of their call. */
  id: string;
  person: GroupPerson;
}

export interface Newcomer extends Member {
  /** `wanted` becomes `asked` once their call is up. It becomes `unable` if someone cannot be shown who is present. */
  status: 'private' | 'wanted' | 'asked' | 'refused' | 'lapsed' | 'unable';
  /** The members who have allowed it. */
  allowed: string[];
}

export interface GroupState {
  members: Member[];
  /** The person who is being consulted. */
  newcomer?: Newcomer;
  /** Counts the questions, so that an answer to an earlier one allows nothing. */
  question: number;
  /** The roles of all who have been members, so that no two get the same number. */
  roles: GroupRole[];
}

/** A call is `ready` while it is connected and has been sent what `noticeFor` gives. */
export type Readiness = 'waiting' | 'ready' | 'unable';

export type GroupEvent =
  | { type: 'consult'; first: { id: string; role: GroupRole }; id: string; role: GroupRole }
  | { type: 'wanted'; wanted: boolean }
  | { type: 'answer'; id: string; question: number; allowed: boolean }
  | { type: 'lapsed'; question: number }
  /** A call that is not listed has ended. */
  | { type: 'calls'; calls: ReadonlyMap<string, Readiness> };

export const NO_GROUP: GroupState = { members: [], question: 0, roles: [] };

/** The members leave out the person at this browser. */
export const canGrow = ({ members, question }: GroupState): boolean =>
  members.length + 1 < CLIENT_LIMITS.groupSize && question < CLIENT_LIMITS.groupQuestions;

/** An event that changes nothing gives the same object. */
export function reduceGroup(group: GroupState, event: GroupEvent): GroupState {
  const { members, newcomer } = group;
  switch (event.type) {
    case 'consult': {
      const { first, id, role } = event;
      const begun =
        members.length > 0
          ? group
          : withMember(group, { id: first.id, person: nextPerson(group, first.role) });
      return { ...begun, newcomer: { id, person: nextPerson(begun, role), status: 'private', allowed: [] } };
    }
    case 'wanted':
      return withStatus(group, event.wanted && canGrow(group) ? 'wanted' : 'private');
    case 'answer': {
      const counts = newcomer?.status === 'asked' && event.question === group.question;
      if (!counts || !members.some(({ id }) => id === event.id)) return group;
      if (!event.allowed) return withStatus(group, 'refused');
      return { ...group, newcomer: { ...newcomer, allowed: [...new Set([...newcomer.allowed, event.id])] } };
    }
    case 'lapsed':
      return newcomer?.status === 'asked' && event.question === group.question
        ? withStatus(group, 'lapsed')
        : group;
    case 'calls':
      return withCalls(group, event.calls);
  }
}

/** What the other side of a call is to be told. Someone who is consulted in private is told nothing, and nothing is told of them. */
export function noticeFor({ members, newcomer, question }: GroupState, id: string): MessageOf<'group'> {
  const present = members.filter((member) => member.id !== id).map(({ person }) => person);
  const asked = newcomer?.status === 'asked' ? newcomer : undefined;
  if (present.length < members.length)
    return { type: 'group', present, ...(asked && { asked: { question, person: asked.person } }) };
  return asked?.id === id ? { type: 'group', present, waits: true } : { type: 'group', present: [] };
}

function withCalls(group: GroupState, calls: ReadonlyMap<string, Readiness>): GroupState {
  const { newcomer } = group;
  const members = group.members.filter(({ id }) => calls.has(id));
  if (members.length === 0) return NO_GROUP;
  if (members.length < group.members.length) return { ...group, members };
  if (!newcomer) return group;
  if (!calls.has(newcomer.id)) return { ...group, newcomer: undefined };
  if (newcomer.status !== 'wanted' && newcomer.status !== 'asked') return group;

  const states = [...members, newcomer].map(({ id }) => calls.get(id));
  if (states.includes('unable')) return withStatus(group, 'unable');
  if (states.includes('waiting')) return group;
  if (newcomer.status === 'wanted') return { ...withStatus(group, 'asked'), question: group.question + 1 };
  if (!members.every(({ id }) => newcomer.allowed.includes(id))) return group;
  return { ...withMember(group, { id: newcomer.id, person: newcomer.person }), newcomer: undefined };
}

const nextPerson = ({ roles }: GroupState, role: GroupRole): GroupPerson => ({
  role,
  number: roles.filter((one) => one === role).length + 1,
});

const withMember = (group: GroupState, member: Member): GroupState => ({
  ...group,
  members: [...group.members, member],
  roles: [...group.roles, member.person.role],
});

const withStatus = (group: GroupState, status: Newcomer['status']): GroupState =>
  group.newcomer ? { ...group, newcomer: { ...group.newcomer, status, allowed: [] } } : group;
