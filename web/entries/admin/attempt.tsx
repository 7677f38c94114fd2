import { useState } from 'react';
import { Notice } from '../../views/common/notice.tsx';
import { AdminError } from './api.ts';
import { admin } from './text.ts';

export function ErrorNotice({ error }: { error: AdminError }) {
  return (
    <Notice warning {...admin.errors[error.code]}>
      {error.faults.length > 0 && (
        <ul>
          {error.faults.map(({ code, rows }) => (
            <li key={code}>
              {rows.length > 0 && <b>{admin.import.rows(rows)} </b>}
              {admin.import.faults[code]}
            </li>
          ))}
        </ul>
      )}
    </Notice>
  );
}

/** One request at a time, and the notice of its failure. */
export function useAttempt(initial?: AdminError) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState(initial);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    try {
      await work();
    } catch (thrown) {
      if (!(thrown instanceof AdminError)) throw thrown;
      setError(thrown);
    } finally {
      setBusy(false);
    }
  }
  return { busy, run, error, notice: error && <ErrorNotice error={error} /> };
}
