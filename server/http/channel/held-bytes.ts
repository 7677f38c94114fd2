/** What the channels of one entry hold in memory. When that is too much, those who hold most go, so calls go on. */
export class HeldBytes<Holder> {
  readonly #limit: number;
  readonly #close: (holder: Holder) => void;
  readonly #held = new Map<Holder, number>();
  #total = 0;

  constructor(limit: number, close: (holder: Holder) => void) {
    this.#limit = limit;
    this.#close = close;
  }

  set(holder: Holder, bytes: number): void {
    this.#total += bytes - (this.#held.get(holder) ?? 0);
    if (bytes > 0) this.#held.set(holder, bytes);
    else this.#held.delete(holder);
    if (this.#total <= this.#limit) return;
    const [largest] = [...this.#held].reduce((one, other) => (one[1] >= other[1] ? one : other));
    this.#close(largest);
    this.set(largest, 0);
  }
}
