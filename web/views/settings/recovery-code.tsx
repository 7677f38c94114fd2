/** Shows a new recovery code until the person has written it down. */

import { createContext, type ReactNode, useContext, useEffect, useSyncExternalStore } from 'react';
import { unkeptCodes } from '../../features/account/unkept-code.ts';
import { accountText } from '../../text/account-text.ts';
import { CopyButton } from '../common/copy-button.tsx';

const Code = createContext<[string | undefined, (code: string | undefined) => void]>([undefined, () => {}]);

export const useRecoveryCode = () => useContext(Code);

export function RecoveryCodeProvider({ address, children }: { address: string; children: ReactNode }) {
  const code = useSyncExternalStore(unkeptCodes.subscribe, () => unkeptCodes.state[address]);
  useEffect(() => {
    if (!code) return;
    const ask = (event: Event) => event.preventDefault();
    addEventListener('beforeunload', ask);
    return () => removeEventListener('beforeunload', ask);
  }, [code]);
  return <Code value={[code, (next) => unkeptCodes.set(address, next)]}>{children}</Code>;
}

/** For the screens other than the settings. */
export function UnkeptCode() {
  const [code] = useRecoveryCode();
  if (!code) return null;
  return (
    <section className="card stack tight">
      <h2>{accountText.account.recovery.unkept}</h2>
      <CodeToKeep />
    </section>
  );
}

const focus = (element: HTMLElement | null) => element?.focus();

export function CodeToKeep({ onKept }: { onKept?(): void }) {
  const [code = '', setCode] = useRecoveryCode();
  function kept() {
    setCode(undefined);
    onKept?.();
  }
  return (
    <div className="stack tight">
      <code className="recovery-code" translate="no" tabIndex={-1} ref={onKept && focus}>
        {code}
      </code>
      <small>{accountText.account.recovery.keep}</small>
      <div className="row">
        <CopyButton value={code} />
        <button type="button" className="button" onClick={kept}>
          {accountText.account.recovery.kept}
        </button>
      </div>
    </div>
  );
}
