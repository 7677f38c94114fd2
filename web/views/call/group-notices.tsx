import type { GroupPerson } from '../../../shared/call-keys/in-call.ts';
import type { Call } from '../../phone/call/call.ts';
import { type InCallState, isInGroup, openQuestion } from '../../phone/call/in-call-state.ts';
import { fill, text } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';
import { Consent } from './consent.tsx';

export const nameOf = ({ role, number }: GroupPerson): string =>
  text.group.roles[role] + (number > 1 ? ` (${number})` : '');

const listOf = (present: GroupPerson[]) => ({ people: present.map(nameOf).join(' · ') });

/** Who is in a call besides its two sides, if anyone is. */
export function whoElse(inCall: InCallState): string | undefined {
  const group = inCall.groups.there ?? inCall.groups.here;
  return group && isInGroup(inCall) ? fill(text.group.present, listOf(group.present)) : undefined;
}

/** What a person sees of a group that the other side mixes: who is present, and who would like to be. */
export function GroupNotices({ call }: { call: Call }) {
  const { inCall } = call.state;
  const group = inCall.groups.there;
  if (!group) return null;
  const asked = openQuestion(inCall);
  return (
    <>
      {group.present.length > 0 && (
        <Notice
          warning
          title={fill(group.waits ? text.group.joining : text.group.present, listOf(group.present))}
          detail={`${text.group.shared} ${text.group.ends}`}
        />
      )}
      {asked && (
        <Consent
          key={asked.question}
          title={fill(text.group.question, { person: nameOf(asked.person) })}
          detail={`${text.group.untilAllowed} ${text.group.ends}`}
          onAnswer={(allowed) => call.send({ type: 'group-answer', question: asked.question, allowed })}
        />
      )}
      {group.asked && !asked && (
        <p className="chip">{fill(text.group.notYet, { person: nameOf(group.asked.person) })}</p>
      )}
    </>
  );
}
