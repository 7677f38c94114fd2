import { useEffect, useState } from 'react';

/** A link with which this tab was opened, and the function that drops it. It waits while the person signs in. */
export function usePendingLink(collect: () => string | undefined, pending: { clear(): void }) {
  const [link, setLink] = useState(collect);
  useEffect(() => {
    const look = () => setLink(collect());
    addEventListener('hashchange', look);
    return () => removeEventListener('hashchange', look);
  }, [collect]);
  function drop() {
    pending.clear();
    setLink(undefined);
  }
  return [link, drop] as const;
}
