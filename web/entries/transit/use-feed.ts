import { useEffect, useState } from 'react';
import type { Message } from './calls.ts';

const HISTORY_LENGTH = 200;

export type Connection = 'connecting' | 'live' | 'reconnecting';

/** The most recent messages at the proxy, oldest first. */
export function useFeed(): { history: Message[]; connection: Connection } {
  const [history, setHistory] = useState<Message[]>([]);
  const [connection, setConnection] = useState<Connection>('connecting');

  useEffect(() => {
    const events = new EventSource('/transit/events');
    events.onopen = () => {
      // Every connection begins with the proxy's whole history.
      setHistory([]);
      setConnection('live');
    };
    events.onerror = () => setConnection('reconnecting');
    events.onmessage = ({ data }) => setHistory((seen) => [...seen, JSON.parse(data)].slice(-HISTORY_LENGTH));
    return () => events.close();
  }, []);

  return { history, connection };
}
