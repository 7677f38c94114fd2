import { useState } from 'react';
import { safeName } from '../../../shared/files/names.ts';
import { failureOf } from '../../base/failure.ts';
import { type OutgoingFile, prepareFile } from '../../base/files.ts';
import type { Call } from '../../phone/call/call.ts';
import { type CallFile, fileFrom, isUnderWay } from '../../phone/call/file-state.ts';
import { isInGroup } from '../../phone/call/in-call-state.ts';
import { text } from '../../text/text.ts';
import { FileName, FilePicker, SaveFile } from '../common/files.tsx';
import { Notice } from '../common/notice.tsx';

export function OfferFile({ call }: { call: Call }) {
  const { phase, inCall } = call.state;
  const [doubtful, setDoubtful] = useState<OutgoingFile>();
  if (!inCall.accepts.includes('file') || isInGroup(inCall)) return null;
  const isBusy = phase !== 'connected' || fileFrom(inCall.files, 'here') !== undefined;

  function offer(file: OutgoingFile) {
    setDoubtful(undefined);
    void call.files.offer(file);
  }

  // A person expects a picture to be cleaned, so one that was not needs a second press.
  const pick = (file: File) =>
    prepareFile(file).then(
      (prepared) =>
        file.type.startsWith('image/') && !prepared.isCleaned ? setDoubtful(prepared) : offer(prepared),
      (error) => call.dispatch({ type: 'trouble', trouble: failureOf(error) }),
    );

  return (
    <div className="stack tight offer-file">
      {doubtful && (
        <Notice
          warning
          title={doubtful.name}
          detail={text.files.unchanged}
          onDismiss={() => setDoubtful(undefined)}
        >
          <button type="button" className="button" disabled={isBusy} onClick={() => offer(doubtful)}>
            {text.records.agree}
          </button>
        </Notice>
      )}
      <FilePicker label={text.files.offer} disabled={isBusy} onPick={([file]) => file && pick(file)} />
      <small>{text.files.caution}</small>
    </div>
  );
}

const bringIntoView = (row: HTMLElement | null) => row?.scrollIntoView({ block: 'nearest' });

/** After the call there is no `call`, and what has arrived can still be saved. */
export function CallFiles({ files, call }: { files: CallFile[]; call?: Call }) {
  if (files.length === 0) return null;
  // The newest first. One that was stopped is news only until the next.
  const shown = files.toReversed().filter(({ status }, index) => status !== 'stopped' || index === 0);
  return (
    <ul className="files" aria-label={text.files.title}>
      {shown.map((file) => {
        const { key, from, status, content } = file;
        const isAsked = from === 'there' && status === 'offered';
        return (
          <li key={key} ref={isAsked ? bringIntoView : undefined}>
            <p>
              <FileName name={from === 'there' ? safeName(file.name) : file.name} size={file.size} />
              <small role={isAsked ? 'alert' : undefined}>{text.files.status[from][status]}</small>
            </p>
            {status === 'accepted' && (
              <progress value={file.share} aria-label={text.files.status[from].accepted} />
            )}
            {isAsked && (
              <button type="button" className="button" onClick={() => call?.files.accept(file)}>
                {text.files.accept}
              </button>
            )}
            {isUnderWay(file) && (
              <button type="button" className="button quiet" onClick={() => call?.files.stop(key)}>
                {isAsked ? text.files.refuse : text.files.stop}
              </button>
            )}
            {content && <SaveFile name={file.name} load={() => content} />}
          </li>
        );
      })}
    </ul>
  );
}
