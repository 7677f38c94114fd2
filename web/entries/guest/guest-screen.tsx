import { useSyncExternalStore } from 'react';
import type { Failure } from '../../base/failure.ts';
import { text } from '../../text/text.ts';
import { RecordsCaveat } from '../../views/call/records.tsx';
import { Notice } from '../../views/common/notice.tsx';
import { type Choice, canCall, isCall } from './choice.ts';
import { Facts } from './facts.tsx';
import { GuestPage } from './guest-page.tsx';
import { rest } from './rest-of-page.ts';
import { DialButtons, Start } from './start.tsx';
import { StartWithoutCalls } from './start-without-calls.tsx';
import { useLine } from './use-line.ts';
import { useLogo } from './use-logo.ts';
import type { Visit } from './visit.ts';

/** The card stays until the guest has chosen, so that the arrival of the rest takes away no focus and no tap. */
export function GuestScreen({ first, obstacle }: { first: Visit; obstacle: Failure | undefined }) {
  const { module, isMissing, choice } = useSyncExternalStore(rest.subscribe, () => rest.state);
  const { visit: latest, refresh } = useLine(first);
  const visit = useLogo(latest, Boolean(module));
  if (module && choice) return <module.AfterChoice {...{ visit, obstacle, refresh, choice }} />;

  const notice = isMissing && (
    <Notice warning {...text.guest.obstacles.incomplete}>
      <button type="button" className="button" onClick={() => rest.load()}>
        {text.retry}
      </button>
    </Notice>
  );
  const start = { visit, refresh, notice, awaited: choice, onShow: (screen: Choice) => rest.choose(screen) };
  return (
    <GuestPage>
      {canCall(obstacle) ? (
        <>
          <Start
            {...start}
            dial={(hasPrimary) => (
              <DialButtons
                hasPrimary={hasPrimary}
                opening={isCall(choice)}
                choseText={choice === 'text'}
                onDial={(textOnly) => rest.choose(textOnly ? 'text' : 'speech')}
              />
            )}
          >
            <RecordsCaveat contents={text.records.guest} domain={visit.link.domain} days={visit.recordDays} />
          </Start>
          <Facts visit={visit} />
        </>
      ) : (
        <StartWithoutCalls {...start} obstacle={obstacle} />
      )}
    </GuestPage>
  );
}
