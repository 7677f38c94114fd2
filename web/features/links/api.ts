import type { DeviceCredentials } from '../../../shared/api/home.ts';
import {
  type Holdings,
  LINK_ROUTES,
  type LineUpdate,
  type NewLink,
  type Standing,
  type StoredLink,
} from '../../../shared/links/api.ts';
import { request } from '../../base/request.ts';

export type LinkApi = ReturnType<typeof linkApiOf>;

export function linkApiOf(device: DeviceCredentials) {
  const post = <T>(path: string, json: object) => request<T>('POST', path, { device, json });
  return {
    holdings: () => request<Holdings>('GET', LINK_ROUTES.links, { device }),
    add: (link: NewLink) => post<StoredLink>(LINK_ROUTES.links, link),
    pause: (alias: string, paused: boolean) => post(LINK_ROUTES.pause, { alias, paused }),
    revoke: (alias: string) => post(LINK_ROUTES.revoke, { alias }),
    page: (alias: string) => post<{ page?: string }>(LINK_ROUTES.page, { alias }),
    setPage: (alias: string, page: string) =>
      request('PUT', LINK_ROUTES.page, { device, json: { alias, page } }),
    publish: (alias: string, name: string, pin: string) => post(LINK_ROUTES.publish, { alias, name, pin }),
    withdraw: (alias: string) => post(LINK_ROUTES.withdraw, { alias }),
    write: (json: LineUpdate) => request('PUT', LINK_ROUTES.lines, { device, json }),
    stand: (id: string, standing: Standing) => post(LINK_ROUTES.standing, { id, standing }),
    close: (id: string) => post(LINK_ROUTES.close, { id }),
  };
}
