import {
  ADMIN_ROUTES,
  type Health,
  type Imported,
  type ImportFault,
  type UserAction,
  type UserPage,
  type UserQuery,
} from '../../../shared/api/admin.ts';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { admin } from './text.ts';

/** An import of the largest file takes a while. */
const TIMEOUT_MS = 60_000;

export class AdminError extends Error {
  readonly code: keyof typeof admin.errors;
  readonly faults: ImportFault[];

  constructor(code: string, faults: ImportFault[] = []) {
    super(code);
    this.code = Object.hasOwn(admin.errors, code) ? (code as AdminError['code']) : 'unreachable';
    this.faults = faults;
  }

  /** The token was replaced, or the page turned off. */
  get locksOut(): boolean {
    return this.code === 'admin_token_wrong' || this.code === 'not_found';
  }
}

const json = (value: object) => ({ type: 'application/json', body: JSON.stringify(value) });

export type AdminApi = ReturnType<typeof adminApi>;

/** The token stays in this closure: nothing stores it, and no other page's request carries it. */
export function adminApi(token: string) {
  async function ask<T>(path: string, post?: { type: string; body: BodyInit }): Promise<T> {
    let response: Response;
    let answer: T & { error: string; faults?: ImportFault[] };
    try {
      response = await fetch(path, {
        method: post ? 'POST' : 'GET',
        // A header cannot hold all that can be typed.
        headers: {
          authorization: `Bearer ${encodeURIComponent(token)}`,
          ...(post && { 'content-type': post.type }),
        },
        body: post?.body,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      answer = await response.json();
    } catch {
      throw new AdminError('unreachable');
    }
    if (!response.ok) throw new AdminError(answer.error, answer.faults);
    return answer;
  }

  return {
    health: () => ask<Health>(ADMIN_ROUTES.health),
    search: (query: UserQuery) => ask<UserPage>(ADMIN_ROUTES.search, json(query)),
    change: (action: UserAction, user: string, force = false) =>
      ask<{ address: string; inviteUrl?: string }>(ADMIN_ROUTES.users, json({ action, user, force })),
    async import(file: File): Promise<Imported> {
      if (file.size > FILE_LIMITS.importBytes)
        throw new AdminError('import_refused', [{ code: 'too_large', rows: [] }]);
      return ask(ADMIN_ROUTES.import, { type: 'text/csv', body: file });
    },
  };
}
