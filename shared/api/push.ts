/** What a browser tells its home so that a call can wake it. */

/** As a browser. GET: `PushStatus`. PUT `PushRegistration`: 204, or `bad_request` for an endpoint that is not allowed. DELETE: 204. */
export const PUSH_ROUTE = '/api/v1/push';

/** No endpoint if the home has none for this device. */
export type PushStatus = Partial<Pick<PushRegistration, 'endpoint'>>;

export interface PushRegistration {
  /** RFC 8030 section 4. A push has no content, so the subscription's keys for content stay in the browser. */
  endpoint: string;
  /** The VAPID pair (RFC 8292) that the browser made for this subscription alone: P-256, raw, in base64url. */
  publicKey: string;
  privateKey: string;
}
