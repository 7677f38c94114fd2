import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import type { Link } from '../../../shared/links/link.ts';
import type { Reply } from '../../../shared/messages/board.ts';
import { containsWords, type Mistake, newWords, readWords } from '../../../shared/messages/words.ts';
import { monotonicMs } from '../../base/clock.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { type OutgoingFile, prepareFile } from '../../base/files.ts';
import { Observable } from '../../base/observable.ts';
import { keepScreenOn } from '../../base/wake-lock.ts';
import { type Recording, record } from '../../features/messages/recording.ts';
import { fetchReplies, type Progress, Sending } from '../../features/messages/sending.ts';

export interface CorrespondenceState {
  /** Without one, the guest is at the start. */
  screen?: 'write' | 'sent' | 'words' | 'replies' | undefined;
  text: string;
  files: OutgoingFile[];
  voice?: Recording | undefined;
  /** By `monotonicMs`, or 0 while the browser asks for the microphone. */
  recordingSince?: number | undefined;
  progress?: Progress | undefined;
  isFetching?: boolean;
  /** Once the guest has sent a message, or has typed them. */
  words?: string[];
  replies: Reply[];
  trouble?: Failure | Mistake | { type: 'empty' | 'tells' } | undefined;
}

const BLANK = { text: '', files: [], voice: undefined };

/** A guest's messages to one link. What they have written is kept until it has arrived, and all of it goes with the page. */
export class Correspondence extends Observable<CorrespondenceState> {
  readonly #link: Link;
  /** A message that was stopped may have arrived. So the next try has the same words, and is in the same conversation. */
  readonly #newWords = newWords();
  #stopped = new AbortController();
  /** Of the photos that are being cleaned, and the recording. Sending waits for them. */
  #preparing: Promise<unknown> | undefined;

  constructor(link: Link, screen: CorrespondenceState['screen']) {
    super({ ...BLANK, screen, replies: [] });
    this.#link = link;
  }

  show(screen: CorrespondenceState['screen']): void {
    this.stop();
    this.update({ screen, trouble: undefined });
  }

  change(draft: Partial<Pick<CorrespondenceState, keyof typeof BLANK>>): void {
    this.update({ ...draft, trouble: undefined });
  }

  attach(chosen: File[]): void {
    const cleaning = this.#trying(async () => {
      const added = await Promise.all(chosen.slice(0, MESSAGE_LIMITS.files + 1).map(prepareFile));
      const files = [...this.state.files, ...added];
      requireRoom({ ...this.state, files });
      this.update({ files });
    });
    this.#preparing = Promise.all([this.#preparing, cleaning]);
  }

  record(): void {
    const stopped = this.#begin();
    this.update({ recordingSince: 0 });
    const recording = this.#trying(async () => {
      this.update({ voice: await record(stopped, () => this.update({ recordingSince: monotonicMs() })) });
    }).finally(() => this.update({ recordingSince: undefined }));
    this.#preparing = Promise.all([this.#preparing, recording]);
  }

  /** Ends the recording, or the sending. */
  stop(): void {
    this.#stopped.abort();
  }

  async send(): Promise<void> {
    if (this.state.progress) return;
    this.update({ progress: { share: 0, isWaiting: false }, trouble: undefined });
    this.stop();
    await this.#preparing;
    if (this.state.trouble) return this.update({ progress: undefined });
    const stopped = this.#begin();
    await this.#trying(async () => {
      const { files, voice, words = this.#newWords } = this.state;
      const [text, attachments] = [this.state.text.trim(), [...(voice ? [voice] : []), ...files]];
      if (!text && attachments.length === 0) return this.update({ trouble: { type: 'empty' } });
      if (containsWords(text, words)) return this.update({ trouble: { type: 'tells' } });
      requireRoom(this.state);
      await new Sending(this.#link, stopped, (progress) => this.update({ progress })).send(
        { text, attachments },
        words,
      );
      this.update({ ...BLANK, words, screen: 'sent' });
    });
    this.stop();
    this.update({ progress: undefined });
  }

  async open(typed: string): Promise<void> {
    if (this.state.isFetching) return;
    const words = readWords(typed);
    if (!Array.isArray(words)) return this.update({ trouble: words });
    const { screen } = this.state;
    this.update({ isFetching: true });
    await this.#trying(async () => {
      const replies = await fetchReplies(this.#link, words);
      if (this.state.screen === screen) this.update({ replies, words, screen: 'replies' });
    });
    this.update({ isFetching: false });
  }

  #begin(): AbortSignal {
    this.#stopped = new AbortController();
    keepScreenOn(this.#stopped.signal);
    return this.#stopped.signal;
  }

  async #trying(work: () => Promise<void>): Promise<void> {
    this.update({ trouble: undefined });
    await work().catch(
      (error) => error !== this.#stopped.signal.reason && this.update({ trouble: failureOf(error) }),
    );
  }
}

function requireRoom({ files, voice }: CorrespondenceState): void {
  const bytes = files.reduce((sum, { content }) => sum + content.size, voice?.content.size ?? 0);
  if (files.length > MESSAGE_LIMITS.files || bytes > MESSAGE_LIMITS.filesBytes)
    throw new Failure('files_too_large');
}
