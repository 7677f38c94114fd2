import { useEffect, useState } from 'react';
import type { UserPage, UserQuery } from '../../../shared/api/admin.ts';
import type { AdminApi } from './api.ts';

const INTERVAL_MS = 3000;
/** A word that is being typed is searched for once, and not letter by letter. */
const TYPING_MS = 150;

export const EVERYONE: UserQuery = { search: '', page: 0 };

export type Users = ReturnType<typeof useUsers>;

/** The page of users that `query` asks for, read again every few seconds. An answer to an earlier query is dropped. */
export function useUsers(api: AdminApi, first: UserPage) {
  const [query, setQuery] = useState(EVERYONE);
  const [found, setFound] = useState(first);
  const [stale, setStale] = useState(false);
  useEffect(() => {
    let current = true;
    let { page } = query;
    async function read() {
      // The health panel says why a request fails, and locks the page if it must.
      const answer = await api.search({ ...query, page }).catch(() => undefined);
      if (!current) return;
      if (answer) {
        setFound(answer);
        page = answer.page;
      }
      setStale(!answer);
      timer = setTimeout(read, INTERVAL_MS);
    }
    let timer = setTimeout(read, query.search ? TYPING_MS : 0);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [api, query]);
  return {
    ...found,
    stale,
    search: query.search,
    find: (search: string) => setQuery({ search, page: 0 }),
    turnTo: (page: number) => setQuery({ ...query, page }),
    reload: () => setQuery((latest) => ({ ...latest })),
  };
}
