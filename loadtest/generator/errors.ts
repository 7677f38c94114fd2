/** Why a load test cannot go on. The message is one line that names the cause and the remedy. */
export class LoadTestError extends Error {
  readonly code: 'server_failed' | 'unreachable' | 'refused';

  constructor(code: LoadTestError['code'], message: string) {
    super(message);
    this.code = code;
  }
}

export const EXEMPT_HINT = "name this machine under limits.exempt in the server's sotto.toml";

/** Turns the reason why a first request failed into advice. */
export function refusal({ message }: Error): never {
  const remedy = message.startsWith('503')
    ? `To lift its rate limits, ${EXEMPT_HINT}`
    : 'Check --credentials';
  throw new LoadTestError('refused', `The server does not take a call (${message}). ${remedy}.`);
}
