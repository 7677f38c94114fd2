/** A bug in the edge. It keeps the kind and the stack of what was thrown, but not a message that may quote a peer. */
export class InternalError extends Error {
  override readonly name = 'InternalError';
  readonly code = 'edge-internal';

  constructor(thrown: unknown) {
    const error: NodeJS.ErrnoException = thrown instanceof Error ? thrown : new Error();
    super(`${error.code ?? error.name} in the SIP edge`);
    const stack = error.stack ?? '';
    // A stack begins with the message, whose lines could pass for frames.
    const at = stack.indexOf(error.message);
    const lines = at < 0 ? [] : stack.slice(at + error.message.length).split('\n');
    this.stack = [
      `${this.name}: ${this.message}`,
      ...lines.filter((line) => line.startsWith('    at ')),
    ].join('\n');
  }
}
