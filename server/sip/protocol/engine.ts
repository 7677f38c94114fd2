/** The part of drachtio-srf that the application uses, typed as it behaves; its own declarations differ. */

export type Headers = Record<string, string>;
type Callback<T> = (error: Error | null | undefined, value: T) => void;

interface Message {
  /** The embedded edge gives none. */
  readonly raw?: string;
  /** `application` for a BYE with which the engine itself ends a dialog. */
  readonly source: 'network' | 'application';
  readonly source_address: string;
  readonly source_port: number;
  readonly body: string;
  /** By lower-case name. Repeated headers are joined by commas. */
  readonly headers: Partial<Headers>;
}

export interface NameAddress {
  uri: string;
  params: Partial<Record<string, string>>;
}

export interface Request extends Message {
  readonly method: string;
  readonly uri: string;
  readonly protocol: string;
  /** `address:port` of the listener. */
  readonly receivedOn?: string;
  getParsedHeader(name: 'from' | 'to'): NameAddress;
  getParsedHeader(name: 'contact'): NameAddress[];
  once(event: 'cancel', listener: () => void): void;
  prependOnceListener(event: 'cancel', listener: (cancel: Message) => void): void;
}

export interface Reply {
  readonly finalResponseSent: boolean;
  /** `onSent` runs when the engine has sent the response, or has refused to. */
  send(status: number, options?: { headers?: Headers | undefined; body?: string }, onSent?: () => void): void;
}

export interface Response extends Message {
  readonly status: number;
}

export interface SentRequest {
  cancel(options: { headers: Headers }): void;
  on(event: 'response', listener: (response: Response) => void): void;
}

export type Handler = (request: Request, reply: Reply) => void;

export interface Dialog {
  readonly connected: boolean;
  readonly remote: { sdp: string };
  /** In a dialog that the application began, the 200 that made it. */
  readonly res: Response;
  destroy(options: object, callback: () => void): void;
  /** The callback runs once for each response, provisional ones too. */
  request(options: { method: string; headers: Headers; body: string }, callback: Callback<Response>): void;
  on(event: string, listener: Handler): void;
}

export interface Engine {
  use(method: string, handler: Handler): void;
  request(
    uri: string,
    options: { method: string; proxy: string; headers: Headers; body: string },
    callback: Callback<SentRequest>,
  ): void;
  createUAS(
    request: Request,
    reply: Reply,
    options: { localSdp: string; headers: Headers },
    done: Callback<Dialog>,
  ): void;
  /** A refusal comes to `done` as an error with a `status`. */
  createUAC(
    uri: string,
    options: { proxy: string; headers: Headers; localSdp: string },
    progress: { cbRequest: Callback<SentRequest>; cbProvisional(response: Response): void },
    done: (error: (Error & { status?: number; res?: Response }) | null, dialog: Dialog) => void,
  ): void;
}
