/** What the person whose browser mixes a group sees of it. */
import { useId } from 'react';
import type { Call } from '../../phone/call/call.ts';
import { isUp } from '../../phone/call/call-state.ts';
import { canGrow } from '../../phone/call/group-state.ts';
import type { Phone } from '../../phone/phone.ts';
import { accountText } from '../../text/account-text.ts';
import { text } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';
import { nameOf } from './group-notices.tsx';
import { ToColleague } from './hand-over.tsx';
import { PeerName } from './peer.tsx';

/** How far the person who is being consulted is from joining. */
export function NewcomerNotice({ phone, home }: { phone: Phone; home: string }) {
  const { state, members } = phone.group;
  const call = phone.calls.find(state.newcomer?.id);
  if (!state.newcomer || !call) return null;
  const { person, status } = state.newcomer;
  const isWanted = status === 'wanted' || status === 'asked';
  const guest = members.find((member) => member.state.peer.link);
  return (
    <Notice
      warning={status === 'refused' || status === 'lapsed' || status === 'unable'}
      title={nameOf(person)}
      detail={accountText.help.status[status]}
    >
      {isUp(call.state) && (
        <div className="actions">
          {(isWanted || canGrow(state)) && (
            <button type="button" className="button" onClick={() => phone.group.want(!isWanted)}>
              {isWanted ? accountText.transfer.withdraw : accountText.help.join}
            </button>
          )}
          {guest && !isWanted && <ToColleague guest={guest} colleague={call} home={home} />}
        </div>
      )}
    </Notice>
  );
}

/** Shown while the group is in front. */
export function GroupMembers({ phone }: { phone: Phone }) {
  const { state, members } = phone.group;
  if (members.length < 2 || members[0] !== phone.calls.front) return null;
  return (
    <div className="members stack tight">
      <ul aria-label={accountText.help.members}>
        {state.members.map(({ id, person }) => {
          const call = phone.calls.find(id);
          return call && <MemberRow key={id} call={call} shownAs={nameOf(person)} />;
        })}
      </ul>
      <small>{accountText.help.leaving}</small>
    </div>
  );
}

function MemberRow({ call, shownAs }: { call: Call; shownAs: string }) {
  const id = useId();
  const { phase, inCall } = call.state;
  const conditions = [
    phase === 'interrupted' && text.status.interrupted,
    inCall.heldThere && text.hold.there,
    inCall.microphoneThere !== 'on' && text.call.theirMicrophone[inCall.microphoneThere],
  ];
  return (
    <li>
      <div id={id}>
        <PeerName call={call.state} />
        <div className="facts">
          <p className="chip">{shownAs}</p>
          {conditions.map(
            (condition) =>
              condition && (
                <p key={condition} className="chip seen">
                  {condition}
                </p>
              ),
          )}
        </div>
      </div>
      <button type="button" className="button" aria-describedby={id} onClick={() => call.end('here')}>
        {accountText.help.remove}
      </button>
    </li>
  );
}
