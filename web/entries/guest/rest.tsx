/** All that this file imports, and the first part of the page does not, is fetched after the card is drawn. */
import { useEffect, useState, useSyncExternalStore } from 'react';
import type { Failure } from '../../base/failure.ts';
import { CallingScreen } from './calling-screen.tsx';
import { type Choice, canCall, isCall } from './choice.ts';
import { Correspondence } from './correspondence.ts';
import { GuestPage } from './guest-page.tsx';
import { MessageScreen } from './message-screen.tsx';
import { LEAVING } from './quick-exit.ts';
import { StartWithoutCalls } from './start-without-calls.tsx';
import type { Visit } from './visit.ts';

interface Props {
  visit: Visit;
  obstacle: Failure | undefined;
  refresh(): void;
  choice: Choice;
}

/** It carries out the guest's first choice, and is the page from then on. */
export function AfterChoice({ visit, obstacle, refresh, choice }: Props) {
  const [mail] = useState(() => new Correspondence(visit.link, isCall(choice) ? undefined : choice));
  const { screen } = useSyncExternalStore(mail.subscribe, () => mail.state);
  useEffect(() => {
    const stop = () => mail.stop();
    addEventListener(LEAVING, stop);
    return () => removeEventListener(LEAVING, stop);
  }, [mail]);

  const { messages } = visit;
  const step = screen && messages && <MessageScreen mail={mail} visit={visit} settings={messages} />;
  if (canCall(obstacle)) {
    return <CallingScreen {...{ visit, mail, refresh, choice }}>{step}</CallingScreen>;
  }
  return (
    <GuestPage>
      {step || <StartWithoutCalls {...{ visit, obstacle, refresh }} onShow={(next) => mail.show(next)} />}
    </GuestPage>
  );
}
