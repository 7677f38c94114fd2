import { Check, Minus, X } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { devices } from '../../phone/media/devices.ts';
import type { Phone } from '../../phone/phone.ts';
import type { TestState } from '../../phone/test-call.ts';
import { accountText } from '../../text/account-text.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Notice } from '../common/notice.tsx';
import { DeviceNotices, DevicePicker } from './devices.tsx';
import { LevelMeter } from './meters.tsx';
import { Speaker } from './speaker.tsx';

const PARTS = ['microphone', 'relay', 'speaker'] as const;

/** The test ends when this leaves the screen. */
export function TestCall({ phone }: { phone: Pick<Phone, 'test'> }) {
  const [test, setTest] = useState<TestState & { speaker?: boolean }>();
  const running = useRef<AbortController>(null);
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => () => running.current?.abort(), []);
  // Also when the microphone would not open: this is where another can be chosen.
  const tried = test !== undefined && (test.input !== undefined || test.step !== 'starting');
  useEffect(() => (tried ? devices.watch() : undefined), [tried]);

  function start() {
    running.current?.abort();
    running.current = new AbortController();
    setTest({ step: 'starting' });
    phone.test(running.current.signal, (change) => setTest((before) => before && { ...before, ...change }));
  }
  function heard(speaker: boolean) {
    setTest((before) => before && { ...before, speaker });
    button.current?.focus();
  }

  return (
    <div className="test-call">
      <button type="button" className="button" ref={button} onClick={start}>
        {accountText.test.start}
      </button>
      <p aria-live="polite">{test && accountText.test.steps[test.step]}</p>
      {test && (
        <div className="stack tight">
          {test.input && <LevelMeter track={test.input} />}
          <ul>
            {PARTS.map((part) => (
              <Verdict key={part} name={accountText.test.parts[part]} works={test[part]} />
            ))}
          </ul>
          {test.failure && <FailureNotice failure={test.failure} />}
          {test.microphone === false && !test.failure && <Notice warning {...accountText.test.silent} />}
          {test.speaker === false && <Notice warning {...accountText.test.unheard} />}
          {test.microphone && test.speaker === undefined && (
            <div className="actions">
              <strong>{accountText.test.question}</strong>
              {[true, false].map((yes) => (
                <button key={String(yes)} type="button" className="button" onClick={() => heard(yes)}>
                  {yes ? accountText.test.yes : accountText.test.no}
                </button>
              ))}
            </div>
          )}
          <DeviceNotices />
          <DevicePicker />
          <Speaker stream={test.playback} />
        </div>
      )}
    </div>
  );
}

function Verdict({ name, works }: { name: string; works: boolean | undefined }) {
  const Icon = works === undefined ? Minus : works ? Check : X;
  return (
    <li>
      {name}{' '}
      <span className={works === false ? 'chip seen' : works ? 'chip' : 'gauge'}>
        <Icon size={14} />
        {accountText.test.verdict[works === undefined ? 'unchecked' : works ? 'works' : 'fails']}
      </span>
    </li>
  );
}
