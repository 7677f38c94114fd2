import type { VaultContents } from '../../../shared/vault/vault.ts';
import { Failure } from '../../base/failure.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import { candidatesFor, type LineView } from '../../features/links/overview.ts';
import { links } from '../../text/en-links.ts';
import { Choice, Form } from '../common/form.tsx';
import { FailureNotice } from '../common/notice.tsx';
import { Adder, Confirm, Select } from './controls.tsx';

const words = links.line;

interface Props {
  data: LinkManager;
  view: LineView;
  vault: VaultContents;
}

export function Members({ data, view: { line, stored }, vault }: Props) {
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
                <strong>{isSelf ? words.you(user) : user}</strong>{' '}
                <small data-warns={standing === 'left'}>
                  {owner && `${words.owner} · `}
                  {words.standings[standing]}
                </small>
              </p>
              {owns && !isSelf && (
                <Confirm
                  label={words.remove}
                  question={words.removing(user, owner)}
                  yes={words.removed}
                  act={() => data.remove(line.id, user)}
                />
              )}
            </li>
          );
        })}
      </ul>
      {owns && (
        <Adder label={words.invite}>
          {(close) => (
            <>
              <small>{words.whom}</small>
              {candidates.length > 0 && (
                <Form
                  submit={words.inviteSubmit}
                  working={links.working}
                  action={(field) => data.invite(line.id, field('user'), field('owner') !== '').then(close)}
                >
                  <Select name="user" label={words.person}>
                    {candidates.map(({ user }) => (
                      <option key={user}>{user}</option>
                    ))}
                  </Select>
                  <Choice
                    type="checkbox"
                    name="owner"
                    label={words.asOwner.title}
                    detail={words.asOwner.detail}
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
    <Form submit={words.review} working={links.working} action={(field) => data.review(view, kept(field))}>
      <FailureNotice failure={new Failure('line_stale')} />
      {others.map(({ user, owner }) => (
        <Choice
          key={user}
          type="checkbox"
          name={user}
          label={user}
          detail={owner ? words.owner : words.member}
        />
      ))}
    </Form>
  );
}
