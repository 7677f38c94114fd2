/** What a browser tells its home so that the home can wake it. */

/** All that a push says. Microsoft's service accepts an empty push, but does not deliver it. */
export type PushKind = 'ring' | 'mail' | 'duty' | 'sign';

/** As a browser. GET: `PushStatus`. PUT `PushRegistration`: 204, or `bad_request` for an endpoint that is not allowed. DELETE: 204. */
export const PUSH_ROUTE = '/api/v1/push';

/** No endpoint if the home has none for this device, or has one without `keys`. The browser then subscribes anew. */
export type PushStatus = Partial<Pick<PushRegistration, 'endpoint'>>;

export interface PushRegistration {
  /** RFC 8030 section 4. */
  endpoint: string;
  /** For a push's content (RFC 8291). Without them a push is empty, and Edge may not get it. */
  keys?: { p256dh: string; auth: string } | undefined;
  /** The VAPID pair (RFC 8292) that the browser made for this subscription alone: P-256, raw, in base64url. */
  publicKey: string;
  privateKey: string;
}
