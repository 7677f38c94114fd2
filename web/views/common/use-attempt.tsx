import { useState } from 'react';
import { type Failure, failureOf } from '../../base/failure.ts';
import { FailureNotice } from './failure-notice.tsx';

/** For actions outside a form: `attempt` follows one, and `notice` says if it failed. */
export function useAttempt() {
  const [failure, setFailure] = useState<Failure>();
  function attempt(action: Promise<unknown>): void {
    setFailure(undefined);
    action.catch((error) => setFailure(failureOf(error)));
  }
  return { attempt, notice: failure && <FailureNotice failure={failure} /> };
}
