/** Registers what undoes a step. */
export type Defer = (closer: () => unknown) => void;

/** Closes what was opened, the latest first. */
export class Closers {
  readonly #closers: (() => unknown)[] = [];
  #closing: Promise<unknown> = Promise.resolve();

  readonly defer: Defer = (closer) => void this.#closers.push(closer);

  /** Safe to repeat, also while it runs. A closer that fails stops no other; the first failure is thrown. */
  readonly close = async (): Promise<void> => {
    const failures: unknown[] = [];
    this.#closing = this.#closing.then(async () => {
      for (const closer of this.#closers.splice(0).reverse()) {
        try {
          await closer();
        } catch (error) {
          failures.push(error);
        }
      }
    });
    await this.#closing;
    if (failures.length > 0) throw failures[0];
  };
}

/** Gives what `start` made, with a `close`. If it fails half-way, nothing stays open. */
export async function startAll<T>(start: (defer: Defer) => Promise<T>): Promise<T & Pick<Closers, 'close'>> {
  const { defer, close } = new Closers();
  try {
    return { ...(await start(defer)), close };
  } catch (error) {
    await close();
    throw error;
  }
}
