import type { Headers, Response } from '../../sip/protocol/engine.ts';

/**
 * A request to send on, without its body. It is built from nothing, so that the sender's address and headers do not
 * reach the other side.
 */
export interface Target {
  uri: string;
  nextHop: string;
  headers: Headers;
}

/**
 * Finds a target that is not known yet, such as a browser that must first be woken. It calls `onWaiting` when the
 * wait begins, and gives up when `over` aborts.
 */
export type FindTarget = (over: AbortSignal, onWaiting: () => void) => Promise<Target | undefined>;

/** One of the places that a call rings (RFC 3261 section 16.6). */
export interface Branch {
  target: Target | FindTarget;
  /** The id of the device that it leads to, and its user, if they are of this domain. */
  device?: string;
  user?: string;
  /** Is told of each response, also of those within the dialog later. */
  onResponse?(response: Response, rang: boolean): void;
  /** Is told of a failure, and gives the status that the caller may see in its place. */
  failed(status: number, rang: boolean, response?: Response): number;
}
