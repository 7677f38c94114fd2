import { Context } from './context.ts';
import type { Dialog } from './dialog.ts';
import type { IncomingRequest } from './incoming.ts';
import type { OutgoingRequest } from './outgoing.ts';

/** The open requests and dialogs of one edge. Each adds itself when it begins, and removes itself when it ends. */
export class Tables extends Context {
  /** Requests without a final response, by the transaction id that the application knows. */
  readonly incoming = new Map<string, IncomingRequest>();
  readonly outgoing = new Map<string, OutgoingRequest>();
  /** The INVITEs among `incoming`, by Call-ID. */
  readonly invites = new Map<string, IncomingRequest>();
  /** The INVITEs among `outgoing` that would begin a dialog, by its key without the remote tag. */
  readonly calling = new Set<string>();
  readonly dialogsById = new Map<string, Dialog>();
  readonly dialogsByKey = new Map<string, Dialog>();
}
