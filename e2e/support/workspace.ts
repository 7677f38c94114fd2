import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reservePorts } from './ports.ts';

/** Owns the folders, ports and processes of a test, and gives them up in reverse order. */
export class Workspace {
  readonly #cleanups: (() => unknown)[] = [];

  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  async folder(): Promise<string> {
    const path = await mkdtemp(join(tmpdir(), 'sotto-'));
    this.defer(() => rm(path, { recursive: true, force: true }));
    return path;
  }

  /** The first of a hundred free ports. */
  async portBase(): Promise<number> {
    const { base, release } = await reservePorts();
    this.defer(release);
    return base;
  }

  /** Runs every cleanup, even after one has failed. */
  async close(): Promise<void> {
    const errors: unknown[] = [];
    for (const cleanup of this.#cleanups.splice(0).reverse()) {
      try {
        await cleanup();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
