import { formatAddress } from '../../../shared/base/address.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import type { LineView } from '../../features/links/overview.ts';
import { text } from '../../text/en.ts';
import { links } from '../../text/en-links.ts';
import { Choice } from '../common/form.tsx';
import { SaveButton } from '../common/notice.tsx';
import { useAttempt } from '../common/use-attempt.tsx';
import { Card, Confirm } from './controls.tsx';
import { LinkList } from './link-list.tsx';
import { Members, Review } from './members.tsx';

const words = links.line;

interface Props {
  data: LinkManager;
  view: LineView;
  vault: VaultContents;
}

export function LineCard(props: Props) {
  const { joined, line } = props.view;
  return <Card title={line.roster.name}>{joined ? <Joined {...props} /> : <Invited {...props} />}</Card>;
}

function Invited({ data, view }: Props) {
  const { line, founder } = view;
  return (
    <>
      <p>
        {words.invited}{' '}
        <small>{words.founder(formatAddress({ ...data.self, user: line.roster.founder.user }))}</small>
      </p>
      <p>
        <span className={founder === 'verified' || founder === 'pinned' ? 'chip' : 'chip seen'}>
          {text.trust[founder]}
        </span>
      </p>
      <div className="buttons">
        <SaveButton label={words.join} save={() => data.setDuty(view, true)} />
        <SaveButton label={words.refuse} save={() => data.leave(line.id)} />
      </div>
    </>
  );
}

function Joined({ data, view, vault }: Props) {
  const { line, stored, stale } = view;
  const { attempt, notice } = useAttempt();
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
        label={words.duty}
        detail={words.dutyHint(onDuty)}
        checked={stored.standing === 'on_duty'}
        onChange={({ target }) => attempt(data.setDuty(view, target.checked))}
      />
      {notice}
      <h3>{words.links}</h3>
      {view.links.length === 0 && <small>{words.noLinks}</small>}
      <LinkList data={data} list={view.links} line={line.id} owns={owns && !stale} />
      <h3>{words.members}</h3>
      {stale ? <Review data={data} view={view} /> : <Members data={data} view={view} vault={vault} />}
      {!anotherOwner && <small>{owns ? words.onlyOwner : words.noOwner}</small>}
      <div className="buttons last">
        {(!owns || anotherOwner) && (
          <Confirm
            label={words.leave}
            question={others.length > 0 ? words.leaving : words.leavingLast}
            yes={words.left}
            act={() => data.leave(line.id)}
          />
        )}
        {owns && (
          <Confirm
            label={words.close}
            question={words.closing}
            yes={words.closed}
            act={() => data.leave(line.id, true)}
          />
        )}
      </div>
    </>
  );
}
