import type { VaultContents } from '../../../shared/vault/vault.ts';
import { Failure } from '../../base/failure.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import { candidatesFor, type LineView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Choice } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { Adder, Confirm, Select } from './controls.tsx';

interface Props {
  data: LinkManager;
  view: LineView;
  vault: VaultContents;
}

/** `lacksMessages` says that this owner has not been handed the keys for the line's messages yet. */
export function Members({
  data,
  view: { line, stored },
  vault,
  lacksMessages,
}: Props & { lacksMessages: boolean }) {
  const owns = line.signing !== undefined;
  const standings = new Map(stored.standings);
  const candidates = candidatesFor(line, data.self, vault);
  return (
    <>
      <ul className="entries">
        {line.roster.members.map(({ user, owner }) => {
          const standing = standings.get(user) ?? 'invited';
          const isSelf = user === data.self.user;
          return (
            <li key={user} className="buttons" aria-label={user}>
              <p>
                <strong>{isSelf ? fill(accountText.links.line.you, { user }) : user}</strong>{' '}
                <small data-warns={standing === 'left'}>
                  {owner && `${accountText.links.line.owner} · `}
                  {accountText.links.line.standings[standing]}
                </small>
                {stored.renewed.some((one) => one.user === user) && (
                  <small data-warns>{accountText.links.line.unvouched}</small>
                )}
              </p>
              {owns && !owner && standing !== 'left' && (
                <Confirm
                  label={accountText.links.line.promote}
                  question={fill(accountText.links.line.promoting, { user })}
                  yes={accountText.links.line.promoted}
                  act={() => data.promote(line.id, user)}
                />
              )}
              {owns && !isSelf && (
                <Confirm
                  label={accountText.links.line.remove}
                  question={fill(
                    accountText.links.line.removing[lacksMessages ? 'early' : owner ? 'owner' : 'member'],
                    { user },
                  )}
                  yes={accountText.links.line.removed}
                  act={() => data.remove(line.id, user)}
                />
              )}
            </li>
          );
        })}
      </ul>
      {owns && (
        <Adder label={accountText.links.line.invite}>
          {(close) => (
            <>
              <small>{accountText.links.line.whom}</small>
              {candidates.length > 0 && (
                <Form
                  submit={accountText.links.line.inviteSubmit}
                  working={accountText.links.working}
                  action={(field) => data.invite(line.id, field('user'), field('owner') !== '').then(close)}
                >
                  <Select name="user" label={accountText.links.line.person}>
                    {candidates.map(({ user }) => (
                      <option key={user}>{user}</option>
                    ))}
                  </Select>
                  <Choice
                    type="checkbox"
                    name="owner"
                    label={accountText.links.line.asOwner.title}
                    detail={accountText.links.line.asOwner.detail}
                  />
                </Form>
              )}
            </>
          )}
        </Adder>
      )}
    </>
  );
}

/** For a stale roster. Nobody is ticked to begin with: keeping someone is what needs a decision. */
export function Review({ data, view }: Omit<Props, 'vault'>) {
  const others = view.line.roster.members.filter(({ user }) => user !== data.self.user);
  const kept = (field: (name: string) => string) =>
    others.map(({ user }) => user).filter((user) => field(user));
  return (
    <Form
      submit={accountText.links.line.review}
      working={accountText.links.working}
      action={(field) => data.review(view, kept(field))}
    >
      <FailureNotice failure={new Failure('line_stale')} />
      {others.map(({ user, owner }) => (
        <Choice
          key={user}
          type="checkbox"
          name={user}
          label={user}
          detail={owner ? accountText.links.line.owner : accountText.links.line.member}
        />
      ))}
    </Form>
  );
}
