import { useEffect, useState, useSyncExternalStore } from 'react';
import type { Account } from '../features/account/account.ts';
import { callScreening } from '../features/contacts/sections.ts';
import { ringsHere } from '../phone/call/call-state.ts';
import { playTone, type Tone } from '../phone/media/tones.ts';
import type { PhoneState } from '../phone/phone.ts';
import { accountText } from '../text/account-text.ts';
import { text } from '../text/text.ts';
import { CallBar } from './call/call-bar.tsx';
import { CallScreen } from './call/call-screen.tsx';
import { Dialler } from './call/dialler.tsx';
import { ExposurePanel } from './call/exposure-panel.tsx';
import { Speaker } from './call/speaker.tsx';
import { AccountPage } from './common/account-page.tsx';
import { useAccountData } from './common/use-account-data.ts';
import { ContactOffer } from './contacts/offer.tsx';
import { JoinOffer, LineNews } from './links/joining.tsx';
import { StopAbuse } from './links/pause-link.tsx';
import { NoCover, ShiftCards } from './links/shifts.tsx';
import { NearlyFull } from './messages/messages-screen.tsx';
import { Reachability } from './reachability.tsx';
import { SCREENS } from './screens.ts';
import { QuietButton } from './settings/call-screening.tsx';
import { NewSignIn } from './settings/devices.tsx';
import { LockNow } from './settings/lock.tsx';
import { UnkeptCode } from './settings/recovery-code.tsx';
import { Settings } from './settings/settings.tsx';
import { Tabs, useTabs } from './tabs.tsx';
import { Unsaved } from './unsaved.tsx';
import { useTabStrip } from './use-tab-strip.ts';

type Status = keyof typeof text.status | keyof typeof accountText.status;

const TONES: Partial<Record<Status, Tone>> = { ringing: 'ringback', incoming: 'ring' };

/** All that an open account shows: the phone, or one of `screens.ts` with any call in a bar above it. */
export function PhoneScreen({ account }: { account: Account }) {
  const { phone } = account;
  const state = useSyncExternalStore(phone.subscribe, () => phone.state);
  const [typed, setTyped] = useState('');
  const call = state.call?.phase === 'ended' ? undefined : state.call;
  const vault = useAccountData(account);
  const quiet = vault !== undefined && callScreening.of(vault).doNotDisturb;
  const status = quiet && statusOf(state) === 'ready' ? 'quiet' : statusOf(state);
  const link = state.call?.peer.link;
  const tone = TONES[status];
  useEffect(() => tone && playTone(tone), [tone]);
  useTabStrip(state.homeConnection, status === 'incoming');
  const tabs = useTabs(status === 'incoming' || status === 'dialling' || state.other?.phase === 'ringing');
  const { screen, onPhone } = tabs;
  const links = SCREENS.find(({ name }) => name === 'links');
  const props = { account, state, covered: onPhone, toPhone: () => tabs.open(undefined) };

  // Scripts look for "Ready" and "Connected" inside the status, so no other status in English may contain either.
  const tools = (
    <>
      <Tabs {...props} current={onPhone ? undefined : screen} onOpen={tabs.open} />
      <span role="status" className="status" data-status={status}>
        {{ ...text.status, ...accountText.status }[status]}
      </span>
    </>
  );
  const stopAbuse = link && (
    <StopAbuse
      key={link.alias}
      account={account}
      link={link}
      wasAnswered={Boolean(state.call?.connectedAt)}
    />
  );
  const banners = (
    <>
      {/* What must be seen on every screen. */}
      <Reachability phone={phone} homeConnection={state.homeConnection} />
      <Unsaved data={account.data} />
      {!call && <NearlyFull account={account} />}
      {!call && <NoCover account={account} />}
      {call && !onPhone && (
        <CallBar key={phone.calls.front?.id} call={call} phone={phone} onOpen={props.toPhone} />
      )}
    </>
  );

  return (
    <AccountPage
      tools={tools}
      banners={banners}
      footer={onPhone && !call ? accountText.dial.keepOpen : ''}
      wide={onPhone && call !== undefined}
    >
      {/* Hidden rather than removed, so that a call's elements play on and a form keeps what was typed. */}
      {call && (
        <div className="screen" hidden={!onPhone}>
          <CallScreen account={account}>
            {stopAbuse}
            <ExposurePanel call={call} home={account.domain} onCompared={() => phone.markCompared()} />
          </CallScreen>
        </div>
      )}
      {!call && <NewSignIn account={account} />}
      {!call && <ContactOffer account={account} />}
      {!call && <JoinOffer account={account} />}
      {!call && (
        <LineNews
          account={account}
          onOpen={onPhone || screen !== links ? () => tabs.open(links) : undefined}
        />
      )}
      {!call && (onPhone || screen?.View !== Settings) && <UnkeptCode />}
      {onPhone && !call && (
        <>
          {stopAbuse}
          <ShiftCards account={account} />
          <Dialler account={account} state={state} typed={typed} onType={setTyped} />
          <QuietButton account={account} on={quiet} />
          <LockNow account={account} />
        </>
      )}

      {screen && (
        <div className="screen" hidden={onPhone}>
          <screen.View {...props} />
        </div>
      )}
      <Speaker stream={state.remote} />
      {phone.calls.joined.map(({ id, remote }) => (
        <Speaker key={id} stream={remote} />
      ))}
    </AccountPage>
  );
}

function statusOf({ call, homeConnection }: PhoneState): Status {
  if (call && call.phase !== 'ended') {
    return ringsHere(call) ? 'incoming' : call.phase;
  }
  if (homeConnection.status !== 'down') return homeConnection.status;
  return homeConnection.failure.code === 'server_unreachable' ? 'reconnecting' : 'offline';
}
