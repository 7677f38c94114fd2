import { useId, useState } from 'react';
import { readAddress } from '../../../shared/base/address.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { type GroupRole, ROLES } from '../../../shared/call-keys/in-call.ts';
import { Failure } from '../../base/failure.ts';
import type { Call } from '../../phone/call/call.ts';
import { canBeJoined } from '../../phone/call/group.ts';
import { canGrow } from '../../phone/call/group-state.ts';
import type { Phone } from '../../phone/phone.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, text } from '../../text/text.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Field } from '../common/fields.tsx';

/** Why nobody can be added to the call in front, if that is so. */
function obstacleTo(call: Call, phone: Phone): string | undefined {
  if (!canGrow(phone.group.state)) return fill(accountText.help.full, { size: CLIENT_LIMITS.groupSize });
  return canBeJoined(call.state) ? undefined : accountText.help.status.unable;
}

export function AddPersonForm({ call, phone, home }: { call: Call; phone: Phone; home: string }) {
  const { help } = accountText;
  const [typed, setTyped] = useState('');
  const [role, setRole] = useState<GroupRole>('other');
  const [problem, setProblem] = useState<'bad_address' | 'server_unreachable'>();
  const roleId = useId();
  const obstacle = obstacleTo(call, phone);

  function dial(joins: boolean) {
    const target = readAddress(typed, home);
    if (!target) setProblem('bad_address');
    else if (!phone.consult(target, role, joins)) setProblem('server_unreachable');
  }

  return (
    <form
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        dial(true);
      }}
    >
      <Field
        label={accountText.dial.address}
        inputMode="email"
        autoComplete="off"
        aria-invalid={problem === 'bad_address'}
        value={typed}
        onChange={({ target }) => {
          setProblem(undefined);
          setTyped(target.value);
        }}
      />
      <div className="field">
        <label htmlFor={roleId}>{help.role}</label>
        <select id={roleId} value={role} onChange={({ target }) => setRole(target.value as GroupRole)}>
          {ROLES.filter((one) => one !== 'caller').map((one) => (
            <option key={one} value={one}>
              {text.group.roles[one]}
            </option>
          ))}
        </select>
      </div>
      {problem && <FailureNotice failure={new Failure(problem)} />}
      <button type="submit" className="button primary" disabled={obstacle !== undefined}>
        {accountText.dial.call}
      </button>
      <small>{obstacle ?? `${help.lead} ${help.leaving}`}</small>
      <button type="button" className="button" onClick={() => dial(false)}>
        {help.consult}
      </button>
      <small>{help.consultLead}</small>
    </form>
  );
}
