import { formatAddress } from '../../../shared/base/address.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import type { Account } from '../../features/account/account.ts';
import type { LineView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { SaveButton } from '../common/failure-notice.tsx';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { Notice } from '../common/notice.tsx';
import { useInbox } from '../common/use-inbox.ts';
import { Card, Confirm, Expander } from './controls.tsx';
import { LineFigures } from './figures.tsx';
import { HoursForm } from './hours-form.tsx';
import { JoinCode, Newcomers } from './joining.tsx';
import { GreetingField, LinkList, NAME } from './link-list.tsx';
import { Members, Review } from './members.tsx';
import { Duty } from './shifts.tsx';
import { TextsForm } from './texts-form.tsx';
import { useJoinedLines } from './use-lines.ts';

interface Props {
  account: Account;
  view: LineView;
  vault: VaultContents;
}

export function LineCard(props: Props) {
  const { joined, line } = props.view;
  return <Card title={line.roster.name}>{joined ? <Joined {...props} /> : <Invited {...props} />}</Card>;
}

function Invited({ account: { links: data, shifts }, view }: Props) {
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
        <SaveButton label={accountText.links.line.join} save={() => shifts.setDuty(view, true)} />
        <SaveButton label={accountText.links.line.refuse} save={() => data.leave(line.id)} />
      </div>
    </>
  );
}

function Joined({ account, view, vault }: Props) {
  const data = account.links;
  const { line, stored, stale } = view;
  const { lineSettings: settings } = account;
  const shift = useJoinedLines(account).find((one) => one.view.line.id === line.id)?.shift;
  const lacksMessages = useInbox(account.inbox).waiting.includes(line.roster.name);
  const owns = line.signing !== undefined;
  const others = stored.standings.filter(
    ([user, standing]) => user !== data.self.user && standing !== 'left',
  );
  const anotherOwner = line.roster.members.some(
    ({ user, owner }) => owner && others.some(([other]) => other === user),
  );
  return (
    <>
      <Duty account={account} view={view} shift={shift} />
      {view.renewed && <Notice warning {...accountText.links.line.unrenewed} />}
      {owns && !stale && <Newcomers data={data} view={view} />}
      <h3>{accountText.links.line.links}</h3>
      {view.links.length === 0 && <small>{accountText.links.line.noLinks}</small>}
      <LinkList account={account} list={view.links} line={line.id} owns={owns && !stale} />
      <div>
        {owns && !stale && (
          <>
            <Expander label={accountText.links.hours.open}>
              <HoursForm settings={settings} line={line} />
            </Expander>
            <Expander label={accountText.links.texts.open}>
              <TextsForm settings={settings} line={line} />
            </Expander>
            <Expander label={accountText.links.line.rename}>
              <Rename key={line.roster.edition} account={account} view={view} />
            </Expander>
          </>
        )}
        <Expander label={accountText.links.figures.open}>
          <LineFigures settings={settings} line={line} />
        </Expander>
      </div>
      <h3>{accountText.links.line.members}</h3>
      {owns && !stale && (
        <Expander label={accountText.links.joining.open}>
          <JoinCode data={data} view={view} />
        </Expander>
      )}
      {stale && !owns && <Notice warning {...accountText.links.line.stale} />}
      {stale && owns ? (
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

function Rename({ account, view: { line } }: Omit<Props, 'vault'>) {
  const words = accountText.links.lines;
  return (
    <Form
      submit={accountText.links.line.renameSubmit}
      working={accountText.links.working}
      action={(field) =>
        account.links.rename(line.id, { name: field('name').trim(), greeting: field('greeting').trim() })
      }
    >
      <Field name="name" label={words.name} hint={words.nameHint} defaultValue={line.roster.name} {...NAME} />
      <GreetingField value={line.roster.greeting} />
    </Form>
  );
}
