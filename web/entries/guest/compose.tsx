import { Mic, Square, X } from 'lucide-react';
import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import type { MessageSettings } from '../../../shared/links/api.ts';
import { canRecord } from '../../features/messages/voice-type.ts';
import { fill, text } from '../../text/text.ts';
import { Timer } from '../../views/call/meters.tsx';
import { TextArea } from '../../views/common/fields.tsx';
import { FileName, FilePicker, VoicePlayer } from '../../views/common/files.tsx';
import { Notice } from '../../views/common/notice.tsx';
import type { Correspondence } from './correspondence.ts';
import { Trouble } from './trouble.tsx';

interface Props {
  mail: Correspondence;
}

export function Compose({ mail, settings }: Props & { settings: MessageSettings }) {
  const { progress } = mail.state;
  const words = text.messages;
  const isCut = mail.state.text.length >= MESSAGE_LIMITS.textLength;
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void mail.send();
      }}
    >
      <fieldset className="stack" disabled={progress !== undefined}>
        {settings.text && (
          <TextArea
            label={words.field}
            hint={isCut ? fill(words.longest, { length: MESSAGE_LIMITS.textLength }) : undefined}
            rows={6}
            maxLength={MESSAGE_LIMITS.textLength}
            value={mail.state.text}
            onChange={({ target }) => mail.change({ text: target.value })}
          />
        )}
        {settings.voice && canRecord() && <Voice mail={mail} />}
        {settings.files && <Files mail={mail} />}
      </fieldset>
      <Trouble trouble={mail.state.trouble} />
      {progress?.isWaiting && <Notice warning {...words.waiting} />}
      {progress && (
        <div className="sending">
          <progress value={progress.share || undefined} aria-label={words.sending} />
          <button type="button" className="button quiet" onClick={() => mail.stop()}>
            {text.files.stop}
          </button>
        </div>
      )}
      <button type="submit" className="button primary" aria-disabled={progress !== undefined}>
        {progress ? words.sending : words.send}
      </button>
    </form>
  );
}

function Voice({ mail }: Props) {
  const { voice, recordingSince } = mail.state;
  const words = text.messages.voice;
  const isRecording = recordingSince !== undefined;
  const [label, Icon, act] = isRecording
    ? [words.stop, Square, () => mail.stop()]
    : voice
      ? [words.remove, X, () => mail.change({ voice: undefined })]
      : [words.record, Mic, () => mail.record()];
  return (
    <div className="stack tight">
      {voice && <VoicePlayer content={voice.content} />}
      <button type="button" className="button" data-recording={isRecording} onClick={act}>
        <Icon size={18} />
        {label}
        {recordingSince ? <Timer since={recordingSince} /> : null}
      </button>
      <small>{fill(words.caution, { minutes: MESSAGE_LIMITS.voiceMs / 60_000 })}</small>
    </div>
  );
}

function Files({ mail }: Props) {
  const { files } = mail.state;
  const words = text.files;
  return (
    <div className="stack tight">
      {files.length > 0 && (
        <ul className="files" aria-label={words.title}>
          {files.map((file, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: two files can have one name, and a row has no state
            <li key={index}>
              <p>
                <FileName name={file.name} size={file.content.size} />
                <small>{file.isCleaned ? words.cleaned : words.unchanged}</small>
              </p>
              <button
                type="button"
                className="button quiet icon"
                aria-label={fill(words.remove, { name: file.name })}
                onClick={() => mail.change({ files: files.filter((other) => other !== file) })}
              >
                <X size={18} />
              </button>
            </li>
          ))}
        </ul>
      )}
      <FilePicker multiple label={words.add} onPick={(chosen) => mail.attach(chosen)} />
      <small>{words.caution}</small>
    </div>
  );
}
