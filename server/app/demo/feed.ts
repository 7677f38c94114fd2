import type { Writable } from 'node:stream';

/** About thirty calls. */
export const HISTORY_LENGTH = 200;
/** More than a full history of the largest messages. */
const MAX_BACKLOG_BYTES = 16 * 2 ** 20;

/** The proxy's messages as server-sent events: first the recent ones, then each as it comes. */
export class Feed {
  readonly #history: string[] = [];
  readonly #readers = new Set<Writable>();

  publish(text: string): void {
    const event = `data: ${JSON.stringify({ at: Date.now(), text })}\n\n`;
    if (this.#history.push(event) > HISTORY_LENGTH) this.#history.shift();
    for (const reader of this.#readers) {
      if (reader.writableLength > MAX_BACKLOG_BYTES) reader.destroy();
      else reader.write(event);
    }
  }

  subscribe(reader: Writable): void {
    // The comment line gets the response under way when there is no history.
    reader.write(`:\n\n${this.#history.join('')}`);
    this.#readers.add(reader);
    reader.once('close', () => this.#readers.delete(reader));
  }
}
