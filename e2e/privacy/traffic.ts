import type { Page } from '@playwright/test';

/** The SIP messages of one Call-ID, as seen at one place. */
export type Trace = string[];

/** `INVITE` for a request, and `200 INVITE` for a response. */
export function kindOf(message: string): string {
  const method = /^CSeq: *\d+ (\w+)/im.exec(message)?.[1];
  const status = /^SIP\/2\.0 (\d+)/.exec(message)?.[1];
  return status ? `${status} ${method}` : `${method}`;
}

/** The traces that begin with `method`, oldest first. */
export function tracesOf(method: string, messages: string[]): Trace[] {
  const traces = new Map<string | undefined, Trace>();
  for (const message of messages) {
    const callId = /^Call-ID: *(.*)/im.exec(message)?.[1];
    if (traces.has(callId)) traces.get(callId)?.push(message);
    else if (kindOf(message) === method) traces.set(callId, [message]);
  }
  return [...traces.values()];
}

/** A list that grows by every frame of the page's WebSockets, in both directions. */
export function tapWebSockets(page: Page): string[] {
  const frames: string[] = [];
  const record = ({ payload }: { payload: string | Buffer }) => frames.push(payload.toString());
  page.on('websocket', (socket) => socket.on('framesent', record).on('framereceived', record));
  return frames;
}
