/** Requests to the home's HTTP API. Each rejects with a `Failure`. */

import { base64 } from '@scure/base';
import type { EntryService } from '../../shared/api/entry.ts';
import {
  type ApiError,
  type ApiErrorCode,
  type DeviceCredentials,
  ROUTES,
  type Service,
} from '../../shared/api/home.ts';
import { type Bytes, fromUtf8, utf8 } from '../../shared/base/bytes.ts';
import type { Answer, Question } from '../../shared/entry/messages.ts';
import { Failure, type FailureCode } from './failure.ts';
import { channelsTo, noteEntry } from './homes.ts';

/** Longer than the home waits for another domain. */
const TIMEOUT_MS = 20_000;
/** A mebibyte at 50 kbit/s. */
const LARGE_TIMEOUT_MS = 180_000;

const LARGE_BYTES = 65_536;

const FAILURES: Partial<Record<ApiErrorCode, FailureCode>> = {
  unauthorized: 'device_revoked',
  invitation_unknown: 'invitation_unknown',
  sign_in_failed: 'sign_in_failed',
  account_disabled: 'account_disabled',
  link_unknown: 'link_unknown',
  line_conflict: 'line_conflict',
  last_owner: 'last_owner',
  limit_reached: 'limit_reached',
  short_name_taken: 'short_name_taken',
  short_names_used: 'short_names_used',
  not_publisher: 'not_publisher',
  messages_off: 'messages_off',
  message_unknown: 'message_unknown',
  outdated: 'outdated',
  no_room: 'no_room',
  no_room_for_files: 'no_room_for_files',
  board_full: 'board_full',
  too_many_requests: 'too_many_requests',
  unavailable: 'overloaded',
  domain_unreachable: 'domain_unreachable',
  clocks_differ: 'clocks_differ',
};

/** Another device changed the vault first. */
export class Conflict extends Error {}

interface RequestOptions {
  json?: object;
  bytes?: Bytes;
  device?: DeviceCredentials;
  bearer?: string;
  /** The home's domain, which a page at an entry must give unless there is a `device`. */
  home?: string | undefined;
  /** It is for the site that served the page, even if that is an entry. */
  ofSite?: true;
  /** What it means if the server calls the request malformed. */
  malformed?: FailureCode;
  /** What it means if the server refuses the password or code in it. */
  refused?: FailureCode;
  /** Much is sent or comes back, perhaps over a slow line. */
  isLarge?: boolean;
  /** The request goes on after its tab has closed. */
  keepalive?: boolean;
}

type Method = Question['method'];

export const request = async <T>(method: Method, path: string, options?: RequestOptions): Promise<T> =>
  jsonOf(await requestBytes(method, path, options)) as T;

/** A proxy or a captive portal may answer in the home's place. */
function jsonOf(body: Bytes): unknown {
  try {
    return JSON.parse(fromUtf8(body) || 'null');
  } catch (cause) {
    throw new Failure('server_unreachable', { cause });
  }
}

export async function requestBytes(
  method: Method,
  path: string,
  options: RequestOptions = {},
): Promise<Bytes> {
  const { json, bytes, device, bearer, malformed, refused, isLarge } = options;
  const login = device && `Basic ${base64.encode(utf8(`${device.username}:${device.password}`))}`;
  const question = { method, path, authorization: bearer ? `Bearer ${bearer}` : login };
  const content = bytes ?? (json && utf8(JSON.stringify(json)));
  const channels = options.ofSite ? undefined : channelsTo(device?.realm ?? options.home);
  const lane = isLarge || (content?.length ?? 0) > LARGE_BYTES ? 'large' : 'usual';
  let answer: Answer;
  try {
    const signal = AbortSignal.timeout(isLarge ? LARGE_TIMEOUT_MS : TIMEOUT_MS);
    answer = await (channels?.ask(lane, question, content, signal) ??
      askSite(question, content, options, signal));
  } catch (cause) {
    throw new Failure('server_unreachable', { cause });
  }
  const { status, body } = answer;
  if (status >= 200 && status < 300) return body;
  const code = (jsonOf(body) as ApiError | null)?.error;
  if (!code) throw new Failure('server_unreachable');
  if (code === 'vault_conflict') throw new Conflict();
  if (code === 'sign_in_failed' && refused) throw new Failure(refused);
  throw new Failure((code === 'bad_request' ? malformed : FAILURES[code]) ?? 'unexpected');
}

async function askSite(
  { method, path, authorization }: Question,
  body: Bytes | undefined,
  { json, keepalive }: RequestOptions,
  signal: AbortSignal,
): Promise<Answer> {
  const headers = new Headers();
  if (body) headers.set('Content-Type', json ? 'application/json' : 'application/octet-stream');
  if (authorization) headers.set('Authorization', authorization);
  const response = await fetch(path, {
    method,
    headers,
    body: json ? JSON.stringify(json) : body,
    // With credentials, a 401 would open the browser's own password dialog.
    credentials: 'omit',
    // A cache would remember, past signing out, which domains were called.
    cache: 'no-store',
    keepalive,
    signal,
  });
  return { status: response.status, body: new Uint8Array(await response.arrayBuffer()) };
}

export const getService = (home?: string) => request<Service>('GET', ROUTES.service, { home });

let lastEntry: EntryService | undefined;

/** What the site that served this page says of itself. Only an entry has `homes`. */
export async function getSite(): Promise<Service | EntryService> {
  const site = await request<Service | EntryService>('GET', ROUTES.service, { ofSite: true });
  if ('homes' in site) {
    lastEntry = site;
    noteEntry();
  }
  return site;
}

/** A call waits for them only the first time. They are asked for again, in case the relay has moved. */
export async function relayUrlsOfEntry(): Promise<string[]> {
  const asked = getSite();
  if (lastEntry) asked.catch(() => {});
  else await asked;
  return lastEntry?.relayUrls ?? [];
}
