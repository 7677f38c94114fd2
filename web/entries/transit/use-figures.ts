import { useEffect, useState } from 'react';

const POLL_MS = 500;

/** What the demo answers at `path` just now. */
export function useFigures<T>(path: string): T | undefined {
  const [figures, setFigures] = useState<T>();
  useEffect(() => {
    const read = () =>
      fetch(path)
        .then((response) => response.json())
        // Old figures must not pass for live ones. The page's status says that the demo has stopped.
        .then(setFigures, () => setFigures(undefined));
    void read();
    const timer = setInterval(read, POLL_MS);
    return () => clearInterval(timer);
  }, [path]);
  return figures;
}
