import type { Writable } from 'node:stream';
import { type DestinationStream, type Logger, pino } from 'pino';
import { STORE_LIMITS } from '../../shared/base/limits.ts';

export type Log = Logger;

const FRAMES = 6;

/** A library's message may quote a request, so only an error's kind and its place in the code are logged. */
function describe(thrown: unknown) {
  if (!(thrown instanceof Error)) return { type: typeof thrown };
  const error: NodeJS.ErrnoException = thrown;
  // A stack begins with the message that the error was made with, which may since have been replaced.
  const lines = error.stack?.split('\n').slice(String(error).split('\n').length);
  const at = lines?.filter((line) => line.startsWith('    at ')).slice(0, FRAMES);
  return { type: error.name, code: error.code, at };
}

/**
 * Calls matter more than the log. A line is dropped if the disk is full or too much is waiting, and `onLost` is
 * told how many were once a line has been written again.
 */
export function dropWhenBlocked(stream: Writable, onLost: (lines: number) => void): DestinationStream {
  let lost = 0;
  // Each write's callback gets the error too.
  stream.on('error', () => {});
  function written(error?: Error | null): void {
    if (error) lost++;
    else if (lost > 0 && stream.writableLength === 0) {
      const lines = lost;
      lost = 0;
      onLost(lines);
    }
  }
  return {
    write(line) {
      if (stream.writableLength > STORE_LIMITS.waitingLogBytes) lost++;
      else stream.write(line, written);
    },
  };
}

/** JSON lines, by default on standard error. No caller may pass a user ID, a client's address or a key. */
export const createLog = (stream: DestinationStream = process.stderr): Log =>
  pino({ base: null, serializers: { err: describe } }, stream);

/**
 * The log of a command that serves. It takes over all else that would reach standard error as plain text: Node's
 * warnings and crashes, and the console, where drachtio-srf prints the whole of a message that it cannot parse.
 */
export function createProcessLog(): Log {
  // Node writes to a pipe without waiting, but waits for a terminal, which Ctrl+S or a dead SSH session can stop.
  const terminal = process.stderr as { isTTY?: boolean; _handle?: { setBlocking(on: boolean): void } };
  if (terminal.isTTY) terminal._handle?.setBlocking(false);
  const log: Log = createLog(
    dropWhenBlocked(process.stderr, (lines) => log.error({ lines }, 'Lines of this log were lost')),
  );
  console.error = console.warn = () => log.warn({ err: new Error() }, 'A library complained');
  process.removeAllListeners('warning');
  process.on('warning', (err) => log.warn({ err }, 'Node gave a warning'));
  process.on('uncaughtException', (err) => {
    log.fatal({ err }, 'The server has crashed');
    process.exit(1);
  });
  return log;
}
