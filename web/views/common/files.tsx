/** What guests' messages and calls share for files. */
import { Download, Paperclip } from 'lucide-react';
import { type ComponentProps, useEffect, useRef, useState } from 'react';
import { safeName } from '../../../shared/files/names.ts';
import { saveFile } from '../../base/files.ts';
import { fill, formatSize, text } from '../../text/text.ts';

interface PickerProps extends Pick<ComponentProps<'input'>, 'multiple' | 'disabled'> {
  label: string;
  onPick(files: File[]): void;
}

/** The browser's own control cannot be translated, and would go on showing a file that has been removed. */
export function FilePicker({ label, onPick, multiple, disabled }: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className="button" disabled={disabled} onClick={() => input.current?.click()}>
        <Paperclip size={18} />
        {label}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </>
  );
}

export const FileName = ({ name, size }: { name: string; size: number }) => (
  <span className="file-name">
    <bdi translate="no">{name}</bdi> <small>{formatSize(size)}</small>
  </span>
);

/** `load` gives nothing if it has failed, and has said so. */
export function SaveFile({ name, load }: { name: string; load(): Blob | Promise<Blob | undefined> }) {
  async function save() {
    const content = await load();
    if (content) saveFile(content, safeName(name));
  }
  return (
    <button
      type="button"
      className="button"
      aria-label={fill(text.files.saveNamed, { name: safeName(name) })}
      onClick={save}
    >
      <Download size={18} />
      {text.files.save}
    </button>
  );
}

export function VoicePlayer({ content, autoPlay }: { content: Blob; autoPlay?: boolean }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(content);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [content]);
  // biome-ignore lint/a11y/useMediaCaption: nobody has written down what a guest recorded
  return <audio controls autoPlay={autoPlay} src={url} aria-label={text.messages.voice.recording} />;
}
