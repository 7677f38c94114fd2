/** Input that the end-to-end session refuses. The code names the step and never the reason, so that all failed decryptions look alike. */
export class CallKeyError extends Error {
  readonly code:
    | 'bad_certificate'
    | 'bad_lookup'
    | 'bad_hello'
    | 'bad_answer'
    | 'bad_description'
    | 'bad_message'
    | 'bad_vault'
    | 'vault_full';

  constructor(code: CallKeyError['code']) {
    super(code);
    this.code = code;
  }
}

/** Runs a step that reads untrusted bytes. Whatever goes wrong in it becomes `code`. */
export async function orRefuse<T>(code: CallKeyError['code'], step: () => Promise<T>): Promise<T> {
  try {
    return await step();
  } catch {
    throw new CallKeyError(code);
  }
}
