import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { KeyChanged } from '../../base/failure.ts';
import type { Call } from '../../phone/call/call.ts';
import type { CallsState } from '../../phone/call/calls.ts';
import { lastReceived } from '../../phone/call/in-call-state.ts';
import { devices } from '../../phone/media/devices.ts';
import { callText } from '../../text/en-call.ts';
import { CallPanel } from './call-panel.tsx';
import type { CallPhone } from './call-phone.ts';
import { Controls, type Drawer } from './controls.tsx';
import { DeviceNotices, DevicePicker } from './devices.tsx';
import { LastCall } from './last-call.tsx';
import { OtherCall } from './other-call.tsx';
import { TextPanel } from './text-panel.tsx';
import { TransferForm, TransferNotice } from './transfer.tsx';

interface Props {
  state: CallsState;
  phone: CallPhone;
  /** The domain of an address that is typed without one. */
  home: string;
  /** The privacy panel. */
  children: ReactNode;
}

/** All of a call that has not ended. The page adds a `Speaker`. */
export function CallScreen({ state, phone, home, children }: Props) {
  const { front, behind } = phone.calls;
  const hasMicrophone = phone.calls.live.some(({ microphone }) => microphone);
  useEffect(() => (hasMicrophone ? devices.watch() : undefined), [hasMicrophone]);
  if (!front) return null;
  const trust = async (change: KeyChanged) => phone.acceptKey?.(change);
  return (
    <div className="call-screen">
      {behind && <OtherCall call={behind} phone={phone} />}
      {state.left && <LastCall call={state.left} onDismiss={() => phone.calls.dismiss()} onTrust={trust} />}
      <FrontCall key={front.id} call={front} phone={phone} home={home}>
        {children}
      </FrontCall>
    </div>
  );
}

function FrontCall({ call, phone, home, children }: Omit<Props, 'state'> & { call: Call }) {
  const [drawer, setDrawer] = useState<Drawer>();
  const [seen, setSeen] = useState(0);
  const latest = lastReceived(call.state.inCall);
  const unread = (latest?.number ?? 0) > seen;
  // A text opens its drawer, unless that would close one in use. It never takes the focus.
  if (latest && unread && (drawer ?? 'text') === 'text') {
    setDrawer('text');
    setSeen(latest.number);
  }

  const opener = useRef<Element>(null);
  const [asked, setAsked] = useState(0);
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (asked > 0) section.current?.querySelector<HTMLElement>('input, select')?.focus();
  }, [asked]);
  function open(next: Drawer | undefined) {
    opener.current = document.activeElement;
    setDrawer(next);
    setAsked(asked + 1);
  }
  function close() {
    setDrawer(undefined);
    if (opener.current instanceof HTMLElement) opener.current.focus();
  }

  return (
    <>
      <CallPanel
        call={call}
        phone={phone}
        controls={<Controls call={call} drawer={drawer} unread={unread} onDrawer={open} />}
      >
        <TransferNotice call={call} phone={phone} />
        <DeviceNotices />
      </CallPanel>
      <div className="beside">
        {drawer && (
          // biome-ignore lint/a11y/noStaticElementInteractions: it only hears Escape from the fields within
          <section
            className="card drawer stack tight"
            ref={section}
            onKeyDown={({ key }) => key === 'Escape' && close()}
          >
            <h2>{callText[drawer].title}</h2>
            {drawer === 'text' && <TextPanel call={call} />}
            {drawer === 'transfer' && <TransferForm call={call} home={home} onAsked={close} />}
            {drawer === 'devices' && <DevicePicker />}
          </section>
        )}
        <p className="unseen" aria-live="polite">
          {latest && <span key={latest.number}>{`${callText.text.from.there} ${latest.body}`}</span>}
        </p>
        {children}
      </div>
    </>
  );
}
