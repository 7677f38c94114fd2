import { Check, Minus, X } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { devices } from '../../phone/media/devices.ts';
import type { Phone } from '../../phone/phone.ts';
import type { TestState } from '../../phone/test-call.ts';
import { callText } from '../../text/en-call.ts';
import { FailureNotice, Notice } from '../common/notice.tsx';
import { DeviceNotices, DevicePicker } from './devices.tsx';
import { LevelMeter } from './meters.tsx';
import { Speaker } from './speaker.tsx';

const words = callText.test;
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
        {words.start}
      </button>
      <p aria-live="polite">{test && words.steps[test.step]}</p>
      {test && (
        <div className="stack tight">
          {test.input && <LevelMeter track={test.input} />}
          <ul>
            {PARTS.map((part) => (
              <Verdict key={part} name={words.parts[part]} works={test[part]} />
            ))}
          </ul>
          {test.failure && <FailureNotice failure={test.failure} />}
          {test.microphone === false && !test.failure && <Notice warning {...words.silent} />}
          {test.speaker === false && <Notice warning {...words.unheard} />}
          {test.microphone && test.speaker === undefined && (
            <div className="actions">
              <strong>{words.question}</strong>
              {[true, false].map((yes) => (
                <button key={String(yes)} type="button" className="button" onClick={() => heard(yes)}>
                  {yes ? words.yes : words.no}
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
        {words.verdict(works)}
      </span>
    </li>
  );
}
