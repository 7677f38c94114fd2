import { type DestinationStream, destination, type Logger, pino } from 'pino';

export type Log = Logger;

/** A library's message may quote a request, so only an error's kind and its place in the code are logged. */
function describe(error: NodeJS.ErrnoException) {
  const header = String(error).split('\n').length;
  return { type: error.name, code: error.code, at: error.stack?.split('\n').slice(header, header + 6) };
}

/** JSON lines on standard error. No caller may pass a user ID, a client's address or a key. */
export const createLog = (stream: DestinationStream = destination(2)): Log =>
  pino({ base: null, serializers: { err: describe } }, stream);
