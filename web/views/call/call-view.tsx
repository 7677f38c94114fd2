import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Call } from '../../phone/call/call.ts';
import { lastReceived } from '../../phone/call/in-call-state.ts';
import { text } from '../../text/text.ts';
import { CallFiles } from './call-files.tsx';
import { CallPanel, type PanelParts } from './call-panel.tsx';
import { Controls, type Drawer } from './controls.tsx';
import { DeviceNotices, DevicePicker } from './devices.tsx';
import { GroupNotices, nameOf } from './group-notices.tsx';
import { TextPanel } from './text-panel.tsx';

interface Form {
  title: string;
  form(close: () => void): ReactNode;
}

interface Props extends PanelParts {
  call: Call;
  /** In place of the usual controls, while the call rings here. */
  answering?: ReactNode;
  /** Only a user can transfer a call, or add a person to it. */
  transfer?: Form;
  add?: Form;
  /** If hanging up ends more than this call. */
  onHangUp?(): void;
  /** What is said about the call's privacy. */
  children: ReactNode;
}

/** One call, as both a guest and a user see it: its card, its controls, and the drawer that is open. */
export function CallView({ call, answering, transfer, add, onHangUp, notices, children, ...parts }: Props) {
  const { inCall, textOnly } = call.state;
  const [drawer, setDrawer] = useState<Drawer>();
  const latest = lastReceived(inCall);
  const isWritten = inCall.accepts.includes('text') && (textOnly || inCall.microphoneThere === 'none');
  // A new text opens its drawer, unless that would close one in use. So does a call that is all text.
  const reason = latest?.number ?? (isWritten ? 0 : undefined);
  const [openedFor, setOpenedFor] = useState<number>();
  if (reason !== openedFor && (drawer ?? 'text') === 'text') {
    setDrawer('text');
    setOpenedFor(reason);
  }

  // Only a drawer that the person opened takes the focus.
  const opener = useRef<Element>(null);
  const [asked, setAsked] = useState(0);
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (asked > 0) section.current?.querySelector<HTMLElement>('input, select')?.focus();
  }, [asked]);
  const textCount = inCall.texts.at(-1)?.number;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each of these can push the drawer off a small screen
  useEffect(
    () => void section.current?.scrollIntoView({ block: 'nearest' }),
    [drawer, textCount, inCall.pictures.length, inCall.showsVideo],
  );

  function open(next: Drawer | undefined) {
    opener.current = document.activeElement;
    setDrawer(next);
    setAsked(asked + 1);
  }

  function close() {
    setDrawer(undefined);
    if (opener.current instanceof HTMLElement) opener.current.focus();
  }

  const titles = {
    text: text.chat.title,
    devices: text.devices.title,
    transfer: transfer?.title,
    add: add?.title,
  };
  return (
    <>
      <CallPanel
        {...parts}
        call={call}
        notices={
          <>
            <GroupNotices call={call} />
            {notices}
            <DeviceNotices />
          </>
        }
      >
        {answering || (
          <Controls
            call={call}
            titles={titles}
            drawer={drawer}
            onDrawer={open}
            onHangUp={onHangUp ?? (() => call.end('here'))}
          />
        )}
        <CallFiles files={inCall.files} call={call} />
      </CallPanel>
      <div className="beside">
        {drawer && titles[drawer] && (
          // biome-ignore lint/a11y/noStaticElementInteractions: it only hears Escape from the fields within
          <section
            className="card drawer stack tight"
            data-drawer={drawer}
            ref={section}
            onKeyDown={({ key }) => key === 'Escape' && close()}
          >
            <h2>{titles[drawer]}</h2>
            {drawer === 'text' && <TextPanel call={call} />}
            {drawer === 'transfer' && transfer?.form(close)}
            {drawer === 'add' && add?.form(close)}
            {drawer === 'devices' && <DevicePicker />}
          </section>
        )}
        <p className="unseen" aria-live="polite">
          {latest && (
            <span
              key={latest.number}
            >{`${latest.by ? nameOf(latest.by) : text.chat.from.there} ${latest.body}`}</span>
          )}
        </p>
        {children}
      </div>
    </>
  );
}
