import { formatAddress } from '../../../shared/base/address.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import type { Account } from '../../features/account/account.ts';
import type { LineView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { SaveButton } from '../common/failure-notice.tsx';
import { Choice } from '../common/fields.tsx';
import { useAttempt } from '../common/use-attempt.tsx';
import { useInbox } from '../common/use-inbox.ts';
import { Card, Confirm } from './controls.tsx';
import { LinkList } from './link-list.tsx';
import { Members, Review } from './members.tsx';

interface Props {
  account: Account;
  view: LineView;
  vault: VaultContents;
}

export function LineCard(props: Props) {
  const { joined, line } = props.view;
  return <Card title={line.roster.name}>{joined ? <Joined {...props} /> : <Invited {...props} />}</Card>;
}

function Invited({ account: { links: data }, view }: Props) {
  const { line, founder } = view;
  return (
    <>
      <p>
        {accountText.links.line.invited}{' '}
        <small>
          {fill(accountText.links.line.founder, {
            address: formatAddress({ ...data.self, user: line.roster.founder.user }),
          })}
        </small>
      </p>
      <p>
        <span className={founder === 'verified' || founder === 'pinned' ? 'chip' : 'chip seen'}>
          {accountText.trust[founder]}
        </span>
      </p>
      <div className="buttons">
        <SaveButton label={accountText.links.line.join} save={() => data.setDuty(view, true)} />
        <SaveButton label={accountText.links.line.refuse} save={() => data.leave(line.id)} />
      </div>
    </>
  );
}

function Joined({ account, view, vault }: Props) {
  const data = account.links;
  const { line, stored, stale } = view;
  const { attempt, notice } = useAttempt();
  const lacksMessages = useInbox(account.inbox).waiting.includes(line.roster.name);
  const owns = line.signing !== undefined;
  const onDuty = stored.standings.filter(([, standing]) => standing === 'on_duty').length;
  const others = stored.standings.filter(
    ([user, standing]) => user !== data.self.user && standing !== 'left',
  );
  const anotherOwner = line.roster.members.some(
    ({ user, owner }) => owner && others.some(([other]) => other === user),
  );
  return (
    <>
      <Choice
        type="checkbox"
        label={accountText.links.line.duty}
        detail={fill(accountText.links.line.dutyHint, { count: onDuty })}
        checked={stored.standing === 'on_duty'}
        onChange={({ target }) => attempt(data.setDuty(view, target.checked))}
      />
      {notice}
      <h3>{accountText.links.line.links}</h3>
      {view.links.length === 0 && <small>{accountText.links.line.noLinks}</small>}
      <LinkList account={account} list={view.links} line={line.id} owns={owns && !stale} />
      <h3>{accountText.links.line.members}</h3>
      {stale ? (
        <Review data={data} view={view} />
      ) : (
        <Members data={data} view={view} vault={vault} lacksMessages={lacksMessages} />
      )}
      {!anotherOwner && (
        <small>{owns ? accountText.links.line.onlyOwner : accountText.links.line.noOwner}</small>
      )}
      <div className="buttons last">
        {(!owns || anotherOwner) && (
          <Confirm
            label={accountText.links.line.leave}
            question={others.length > 0 ? accountText.links.line.leaving : accountText.links.line.leavingLast}
            yes={accountText.links.line.left}
            act={() => data.leave(line.id)}
          />
        )}
        {owns && (
          <Confirm
            label={accountText.links.line.close}
            question={accountText.links.line.closing}
            yes={accountText.links.line.closed}
            act={() => data.leave(line.id, true)}
          />
        )}
      </div>
    </>
  );
}
