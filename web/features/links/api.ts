import type { DeviceCredentials } from '../../../shared/api/home.ts';
import {
  type Figures,
  type Holdings,
  LINK_ROUTES,
  type LineSettings,
  type LineUpdate,
  type NewLink,
  type Shift,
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
    pause: (alias: string, paused: boolean, seconds?: number) =>
      post(LINK_ROUTES.pause, { alias, paused, seconds }),
    setCard: (alias: string, card: string) =>
      request('PUT', LINK_ROUTES.card, { device, json: { alias, card } }),
    revoke: (alias: string) => post(LINK_ROUTES.revoke, { alias }),
    page: (alias: string) => post<{ page?: string }>(LINK_ROUTES.page, { alias }),
    setPage: (alias: string, page: string) =>
      request('PUT', LINK_ROUTES.page, { device, json: { alias, page } }),
    publish: (alias: string, name: string, pin: string) => post(LINK_ROUTES.publish, { alias, name, pin }),
    withdraw: (alias: string) => post(LINK_ROUTES.withdraw, { alias }),
    write: (json: LineUpdate) => request('PUT', LINK_ROUTES.lines, { device, json }),
    stand: (id: string, standing: Standing, seconds?: number) =>
      post(LINK_ROUTES.standing, { id, standing, seconds }),
    close: (id: string) => post(LINK_ROUTES.close, { id }),
    settings: (id: string) => post<LineSettings>(LINK_ROUTES.settings, { id }),
    changeSettings: (id: string, change: Partial<LineSettings>) =>
      request('PUT', LINK_ROUTES.settings, { device, json: { id, ...change } }),
    shifts: () => request<Shift[]>('GET', LINK_ROUTES.shifts, { device }),
    endDuty: (id: string, member: string) => post(LINK_ROUTES.endDuty, { id, member }),
    bar: (id: string, bar: string) => post(LINK_ROUTES.bar, { id, bar }),
    figures: (id: string) => post<Figures>(LINK_ROUTES.figures, { id }),
    join: (id: string, ticket: string, request: string) => post(LINK_ROUTES.join, { id, ticket, request }),
  };
}
