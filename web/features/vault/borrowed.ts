/** On a borrowed computer, a tab keeps its account in memory alone. */

import type { Records } from './records.ts';

let borrowed = false;

export const isBorrowed = (): boolean => borrowed;

/** Decides where `AccountStore` looks from now on. Call it only while this tab has no account open. */
export function setBorrowed(choice: boolean): void {
  borrowed = choice;
}

export class MemoryRecords implements Records {
  readonly id = crypto.randomUUID();
  readonly values = new Map<string, unknown>();

  async read<T>(prefix: string): Promise<T[]> {
    return this.#namesWith(prefix).map((name) => structuredClone(this.values.get(name)) as T);
  }

  async write(values: Record<string, unknown>, clear?: string): Promise<void> {
    for (const name of clear ? this.#namesWith(clear) : []) this.values.delete(name);
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined) this.values.delete(name);
      else this.values.set(name, structuredClone(value));
    }
  }

  close(): void {}

  #namesWith(prefix: string): string[] {
    return [...this.values.keys()].filter((name) => name.startsWith(prefix)).sort();
  }
}

/** By address. */
export const borrowedAccounts = new Map<string, MemoryRecords>();
