/** Where standard error is no terminal, lines that differ only in their numbers come no more often than this. */
const REPEAT_MS = 10_000;

/** Shows steps on standard error: in place on a terminal, and as a thinned log elsewhere. */
export class Progress {
  readonly #start = performance.now();
  #last = { kind: '', at: 0 };

  step(line: string): void {
    if (process.stderr.isTTY) {
      this.#write(this.#stamp(line).slice(0, (process.stderr.columns || 80) - 1));
      return;
    }
    const [kind, at] = [line.replace(/\d.*/, ''), performance.now()];
    if (kind === this.#last.kind && at - this.#last.at < REPEAT_MS) return;
    this.#last = { kind, at };
    this.keep(line);
  }

  keep(line: string): void {
    this.#write(`${this.#stamp(line)}\n`);
  }

  #stamp(line: string): string {
    const seconds = Math.floor((performance.now() - this.#start) / 1000);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')} ${line}`;
  }

  #write(text: string): void {
    process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${text}` : text);
  }
}
