import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Closers } from '../../server/base/closers.ts';
import { reservePorts } from './ports.ts';

/** Owns the folders, ports and processes of a test, and gives them up in reverse order. */
export class Workspace extends Closers {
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
}
