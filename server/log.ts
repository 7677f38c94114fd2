import { type DestinationStream, destination, type Logger, pino } from 'pino';

export type Log = Logger;

/** A library's message may quote a request, so only an error's kind and its place in the code are logged. */
function describe(thrown: unknown) {
  if (!(thrown instanceof Error)) return { type: typeof thrown };
  const error: NodeJS.ErrnoException = thrown;
  const header = String(error).split('\n').length;
  return { type: error.name, code: error.code, at: error.stack?.split('\n').slice(header, header + 6) };
}

/** JSON lines on standard error. No caller may pass a user ID, a client's address or a key. */
export const createLog = (stream: DestinationStream = destination(2)): Log =>
  pino({ base: null, serializers: { err: describe } }, stream);

/** Node would print these as plain text, with a message that may quote a request. */
export function logProcessFaults(log: Log): void {
  process.removeAllListeners('warning');
  process.on('warning', (err) => log.warn({ err }, 'Node gave a warning'));
  process.on('uncaughtException', (err) => {
    log.fatal({ err }, 'The server has crashed');
    process.exit(1);
  });
}
