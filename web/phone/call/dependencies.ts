import type { Documents } from '../home/documents.ts';
import type { Home, Keyring } from '../home/home.ts';
import type { Preferences } from '../home/preferences.ts';
import type { Pseudonyms } from '../home/pseudonyms.ts';
import type { Connection } from '../sip/connection.ts';
import type { CallEvent } from './call-machine.ts';
import type { CallState, Question } from './call-state.ts';

/** What a call needs from the phone that has it. */
export interface CallDependencies {
  home: Home;
  keyring: Keyring;
  documents: Documents;
  pseudonyms: Pseudonyms;
  connection: Connection;
  /** As they were when the call began. */
  preferences: Preferences;
  /** Whether this phone can dial an address when it is asked to. A guest's cannot. */
  transferable?: boolean;
  /** A guest chose to write, and not to speak. */
  textOnly?: boolean;
  /** The person chose to call a domain that does not run Sotto. */
  ordinary?: boolean;
  /** For how many days the home keeps call records, as the screen said before the call. */
  recordDays?: number | undefined;
  onChange(): void;
}

/** The call, as its dialog, keys and media see it. */
export interface CallHandle {
  readonly state: CallState;
  /** Aborts when the call ends. Each part then frees what it holds. */
  readonly ended: AbortSignal;
  dispatch(event: CallEvent): void;
  ask(question: Question, withdrawn?: AbortSignal): Promise<void>;
}
