import { useEffect, useState } from 'react';
import { type Failure, failureOf } from '../../base/failure.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import { accountText } from '../../text/account-text.ts';
import { FailureNotice, SaveButton } from '../common/failure-notice.tsx';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { Notice } from '../common/notice.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAccountData } from '../common/use-account-data.ts';
import { Adder, Card } from './controls.tsx';
import { JoinByCode } from './joining.tsx';
import { LineCard } from './line-card.tsx';
import { GreetingField, LinkList, NAME } from './link-list.tsx';
import { useOverview } from './use-lines.ts';

/** The home does not announce that a link has expired, so the open screen asks. */
const REFRESH_MS = 30_000;

export function LinksScreen({ account }: ScreenProps) {
  const data = account.links;
  const overview = useOverview(account);
  const vault = useAccountData(account);
  const failure = useRefresh(data);
  const words = accountText.links.lines;
  return (
    <>
      <div className="title">
        <h1>{accountText.links.title}</h1>
      </div>
      {failure && <FailureNotice failure={failure} />}
      {!overview && !failure && <p className="muted centred">{accountText.links.loading}</p>}
      {overview && vault && (
        <>
          {overview.lines.map((view) => (
            <LineCard key={view.line.id} account={account} view={view} vault={vault} />
          ))}
          {overview.unreadable.map((id) => (
            <Notice key={id} warning {...words.unreadable}>
              <SaveButton label={accountText.links.line.leave} save={() => data.leave(id)} />
            </Notice>
          ))}
          <Card title={accountText.links.own.title}>
            <small>{accountText.links.own.lead}</small>
            <LinkList account={account} list={overview.links} owns />
          </Card>
          <Card title={words.title}>
            <small>{words.lead}</small>
            <Adder label={words.add}>
              {(close) => (
                <Form
                  submit={words.submit}
                  working={accountText.links.working}
                  action={(field) => data.addLine(field('name').trim(), field('greeting').trim()).then(close)}
                >
                  <Field name="name" label={words.name} hint={words.nameHint} {...NAME} />
                  <GreetingField />
                </Form>
              )}
            </Adder>
            <JoinByCode data={data} />
          </Card>
        </>
      )}
    </>
  );
}

function useRefresh(data: LinkManager): Failure | undefined {
  const [failure, setFailure] = useState<Failure>();
  useEffect(() => {
    function refresh() {
      if (document.hidden) return;
      data.refresh().then(
        () => setFailure(undefined),
        (error) => setFailure(failureOf(error)),
      );
    }
    refresh();
    const timer = setInterval(refresh, REFRESH_MS);
    document.addEventListener('visibilitychange', refresh);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', refresh);
    };
  }, [data]);
  return failure;
}
