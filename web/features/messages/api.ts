import type { DeviceCredentials } from '../../../shared/api/home.ts';
import type { MessageSettings } from '../../../shared/links/api.ts';
import {
  type Grant,
  type Listing,
  type NewNote,
  READER_ROUTES,
  type Renewal,
  type StoredReader,
} from '../../../shared/messages/api.ts';
import { request, requestBytes } from '../../base/request.ts';

export type InboxApi = ReturnType<typeof inboxApiOf>;

export function inboxApiOf(device: DeviceCredentials) {
  const post = <T>(path: string, json: object) => request<T>('POST', path, { device, json, isLarge: true });
  const put = (path: string, json: object) => request('PUT', path, { device, json });
  return {
    list: () => request<Listing>('GET', READER_ROUTES.inbox, { device, isLarge: true }),
    heads: (ids: string[]) => post<{ id: string; head: string }[]>(READER_ROUTES.heads, { ids }),
    chunks: (id: string, first: number) =>
      requestBytes('POST', READER_ROUTES.chunks, { device, json: { id, first }, isLarge: true }),
    addNote: (json: NewNote) => request('POST', READER_ROUTES.notes, { device, json }),
    erase: (ids: string[]) => request('POST', READER_ROUTES.erase, { device, json: { ids } }),
    setSettings: (alias: string, settings: Partial<MessageSettings>) =>
      put(READER_ROUTES.settings, { alias, settings }),
    setReaderKey: (key: string) => put(READER_ROUTES.key, { key }),
    readers: (mailbox: string) => post<StoredReader[]>(READER_ROUTES.readers, { mailbox }),
    refuse: (mailbox: string) => post(READER_ROUTES.refuse, { mailbox }),
    renew: (renewal: Renewal) => put(READER_ROUTES.mailbox, renewal),
    grant: (mailbox: string, revision: number, grants: Grant[]) =>
      put(READER_ROUTES.readers, { mailbox, revision, grants }),
  };
}
