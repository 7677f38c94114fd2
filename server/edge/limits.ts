const KiB = 1024;
const MiB = 1024 * KiB;
const SECOND = 1000;

/** RFC 3261 §17.1.1.1: the estimated round trip, and the first gap between retransmissions. */
export const T1 = 500;
/** RFC 3261 §17.1.2.2: the longest gap between retransmissions. */
export const T2 = 4 * SECOND;
/** RFC 3261 §17.1.2.2: how long a message may stay in the network. */
export const T4 = 5 * SECOND;
/** Timers B, D, F, H and J of RFC 3261 table 4, and L and M of RFC 6026 §8.11. */
export const TRANSACTION_TIMEOUT = 64 * T1;

/** Every bound of the edge. `docs/limits.md` says what happens at each. */
export const limits = {
  requestBytes: 8 * KiB,
  /** Responses and the application's messages, which repeat a request's headers and add their own. */
  messageBytes: 16 * KiB,
  /** How much of an oversized message is read in order to answer it with 513. */
  bufferedBytes: 64 * KiB,
  /** Of one WebSocket message. Each costs time, and only whole messages count towards a rate. */
  fragments: 128,
  headers: 128,
  /** drachtio-srf looks for a multipart boundary in time quadratic in this length. */
  contentTypeLength: 256,

  connections: 50_000,
  /** Room for 10,000 clients behind one NAT, reverse proxy or load generator. */
  connectionsPerAddress: 12_500,
  dialledConnections: 2048,
  pendingDials: 4096,
  registrationsPerConnection: 1024,
  tlsSessions: 1024,
  writeBacklogBytes: 4 * MiB,
  /** A WebSocket serves one browser, where a stream may carry a whole domain. */
  webSocketBacklogBytes: 512 * KiB,
  udpReceiveBufferBytes: 4 * MiB,

  /** Each way. A call leaves up to three for 32 s: this allows 5,000 calls a second, and one source half. */
  transactions: 500_000,
  /** The summed size of the requests behind the server transactions, which bounds what those retain. */
  transactionBytes: 768 * MiB,
  dialogs: 200_000,
  forksPerInvite: 8,
  /** Answers to malformed and excess datagrams, which a forged source could aim at a third party. */
  statelessRepliesPerSecond: 2000,

  /** New requests of one kind that a turn of the event loop takes on in overload. More would only lengthen it. */
  requestsPerTurn: 32,
  /** How many more may come before any is refused. One source may have half. */
  backlog: 512,
  /** The same for all spared addresses together: more than the 1,000 calls that the load test queues. */
  sparedBacklog: 1250,
  /** Requests that were let in, and may come again with the answer to their challenge. */
  passes: 4096,
  /** The least, since a proxy that is told to wait holds back BYEs too (RFC 3261 §21.5.4). */
  retryAfterSeconds: 1,

  /** Connections that have neither registered nor placed a call, on all ports. One source may have half. */
  strangers: 2048,
  /**
   * For all sources together, beyond their own, and how far they may be ahead of that. It lets a crowd behind one NAT
   * come back after a restart, when each browser opens three connections. As much for each source would let a few
   * of them buy many seconds of handshakes.
   */
  extraConnectionsPerSecond: 100,
  extraConnectionsAtOnce: 1000,
  /** These four are for each source, which may be `burstMs` ahead of them. */
  connectionsPerSecond: 10,
  httpRequestsPerSecond: 500,
  strangerMessagesPerSecond: 500,
  knownMessagesPerSecond: 5000,
  burstMs: 4 * SECOND,
  /** The longest that a connection goes unread. Shorter than `halfSentMessageMs`. */
  pauseMs: 5 * SECOND,
  messagesInPause: 32,

  controlConnections: 16,
  controlFrameBytes: 1 * MiB,
  /** While this much waits for the application to read it, new requests get 503. */
  controlCongestionBytes: 4 * MiB,
  controlBacklogBytes: 64 * MiB,

  timerResolutionMs: 50,
  /** Keeps a made-up response out of the read that carries its echo, so `await srf.request()` sees it. */
  madeUpResponseDelayMs: 20,
  authenticateMs: 10 * SECOND,
  connectMs: 10 * SECOND,
  firstMessageMs: 30 * SECOND,
  halfSentMessageMs: 10 * SECOND,
  /** Shorter than `acceptedIdleMs`, so that between two edges it is the sender who hangs up. */
  dialledIdleMs: 600 * SECOND,
  acceptedIdleMs: 900 * SECOND,
  tcpKeepAliveMs: 60 * SECOND,
  webSocketPingMs: 25 * SECOND,
  lingerMs: 1 * SECOND,
  /** RFC 4320 §4.2: an answer to a non-INVITE request is useless once the sender's timer F has fired. */
  unansweredRequestMs: 30 * SECOND,
  /** Timer C, RFC 3261 §16.6 step 11: more than three minutes. */
  ringingMs: 185 * SECOND,
  /** Longer than `ringingMs`, so that the outgoing leg of a call gives up first. */
  unansweredInviteMs: 190 * SECOND,
  reconnectMs: 45 * SECOND,
  dialogMs: 24 * 3600 * SECOND,
} as const;
