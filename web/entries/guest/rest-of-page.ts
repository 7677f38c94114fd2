/** The page comes in two parts. The first shows the card and its buttons, and the rest is what calls and messages need. */
import { Observable } from '../../base/observable.ts';
import { allowSound } from '../../phone/media/audio-context.ts';
import { type Choice, isCall } from './choice.ts';
import { LEAVING } from './quick-exit.ts';

/** The rest at about 30 kbit/s. */
const PATIENCE_MS = 30_000;

/** From `public/load.js`. It gives the address from which a script is to be run, or throws the server's refusal. */
declare global {
  function locate(script: string): Promise<string>;
  var workerUrl: string;
}

interface State {
  module?: typeof import('./rest.tsx');
  /** It has failed to come, or is overdue. */
  isMissing?: boolean;
  /** The guest's first. It is carried out as soon as there is a `module`. */
  choice?: Choice | undefined;
}

class RestOfPage extends Observable<State> {
  #attempts = 0;

  constructor() {
    super({});
    for (const type of ['pagehide', LEAVING]) addEventListener(type, () => this.#giveUp({}));
    document.addEventListener('visibilitychange', () => document.hidden && this.#giveUp({}));
  }

  /** Every page calls it once it is drawn. Loading on demand would tell the server what the guest has chosen. */
  load(): void {
    const attempt = ++this.#attempts;
    const miss = () => attempt === this.#attempts && this.#giveUp({ isMissing: true });
    this.update({ isMissing: false });
    // An overdue attempt goes on, because the line may only be slow.
    setTimeout(miss, PATIENCE_MS);
    Promise.all([import('./rest.tsx'), locate('/guest/assets/worker.js')]).then(
      ([module, worker]) => {
        // A second copy of the module would start the guest's call anew.
        if (this.state.module) return;
        globalThis.workerUrl = worker;
        this.update({ module, isMissing: false });
      },
      (error) => {
        // The site has been upgraded since this page came.
        if (error?.status === 404 && attempt > 1 && !this.state.module) location.reload();
        miss();
      },
    );
  }

  /** Call it from a click. */
  choose(choice: Choice): void {
    if (isCall(choice)) allowSound();
    if (this.state.isMissing) this.load();
    this.update({ choice });
  }

  /** A call must not begin long after it was asked for, when the guest may no longer be alone. */
  #giveUp(change: State): void {
    if (!this.state.module) this.update({ ...change, choice: undefined });
  }
}

export const rest = new RestOfPage();
