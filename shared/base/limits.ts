/**
 * Every limit of size, count and rate in the TypeScript code. `docs/limits.md` is generated from this file: each doc
 * comment is a row there, and the end of each name gives the unit. A `//` comment is for developers only.
 */

const KiB = 1024;
const MiB = 1024 * KiB;
const SECOND = 1000;

/** Rates. Each is a count per minute. Past it, HTTP answers 429 and SIP answers 503, unless the row says otherwise. */
export const RATE_LIMITS = {
  // They are never counted by name alone, or anyone could lock a user out.
  /** Wrong or new passwords for one name from one source, or from one signed-in device. */
  passwords: 10,
  /** Wrong or new passwords from one source, for all names together. */
  guesses: 300,
  /** Sign-ins of one user. */
  signIns: 10,
  /** API requests of one device. */
  requests: 1200,
  /** Registrations of one device. */
  registrations: 60,
  /** Calls and key lookups of one device. A browser's call takes one of each. */
  calls: 60,
  /** Requests of one device for TURN credentials. */
  grants: 30,
  /** Passes and TURN credentials for one link from one source. A guest's call takes one of each, and spare credentials each minute. */
  guests: 60,
  /** Messages for one link from one source, and as many downloads of its replies. */
  messages: 20,
  /** Pushes to one device about messages. Further messages send no push. */
  messagePushes: 1,
  /** Pushes to one device for the calls of one source. Further calls send no push. */
  pushes: 10,
  /** Pushes to one device for all callers together. Further calls send no push. */
  allPushes: 30,
  /** Lookups of domains that are not peers, for one device or source. */
  lookups: 60,
  /** Requests signed by one other domain. */
  signed: 1200,
  /** Calls from ordinary SIP domains, from one source. All of UDP counts as one source. */
  unsigned: 20,
  /** Calls from ordinary SIP domains, from all sources together. */
  allUnsigned: 120,
} as const;

/** Failed SIP authentications. Each is a count per minute on one node. Past it, SIP answers 503. */
export const FAILED_DIGEST_LIMITS = {
  /** Failures of one source. */
  source: 30,
  /** Further failures of each connection, once its source has used up its own. */
  flow: 3,
  // Another port costs a sender nothing.
  /** Further failures of all the UDP ports of one source together. */
  datagrams: 300,
} as const;

/** Calls and registrations. */
export const CALL_LIMITS = {
  /** Calls at once on one node. */
  calls: 20_000,
  // This is half of a node's calls, so that the other half is left for calls that are answered.
  /** Calls that wait for an answer. One device or source may have half. */
  ringing: 10_000,
  /** Calls that ring one user's devices. Beyond it, the oldest call of the busiest caller stops ringing. */
  ringingPerUser: 64,
  // A relay keeps an allocation for this long.
  /** The length of a call. Then both sides get a BYE. */
  callMs: 12 * 3600 * 1000,
  /** The wait in a shared line's queue. */
  queueWaitMs: 30 * 60_000,
  /** Callers in a shared line's queue. One source may have half. The next is told that the line is busy. */
  queue: 10,
  /** How long a line's callers go on waiting for a member who can no longer be rung. */
  absenceMs: 30_000,
  /** How long a barred caller goes behind the others. As many barred callers may wait as others. */
  barSeconds: 3600,
  /** Registrations of one device. A further one replaces the oldest. */
  registrationsPerDevice: 8,
  /** The longest registration that is granted. */
  registrationSeconds: 3600,
  /** Used nonces, targets and tickets that a single machine remembers. When full, it answers 503 until some expire. */
  spentValues: 2_000_000,
  /** The life of a Digest nonce. */
  nonceSeconds: 120,
  /** The life of a guest's pass, which is good for one call. */
  guestPassSeconds: 60,
  // This leaves room for an RSA pseudonym.
  /** The user part of a SIP URI, sealed or not. */
  userPartLength: 400,
  /** Visitors at the roaming proxy. */
  visitors: 5000,
  /** Visitors from one source. */
  visitorsPerSource: 250,
  /** The time in which a new visitor must authenticate. */
  visitorAuthenticationMs: 30_000,
  /** One client's messages that wait at the roaming proxy, or on their way to drachtio-server. */
  proxiedMessages: 64,
} as const;

/** The SIP edge. These count on each node. A connection that passes a limit is closed, unless the row says otherwise. */
export const EDGE_LIMITS = {
  /** A SIP request. A larger one gets 513. */
  requestBytes: 8 * KiB,
  // It repeats a request's headers, and adds its own.
  /** A SIP response. A larger one is dropped. */
  messageBytes: 16 * KiB,
  /** The headers of a message on TCP or TLS, or a whole WebSocket message. */
  bufferedBytes: 64 * KiB,
  // Each costs time, and only whole messages count towards a rate.
  /** Fragments of one WebSocket message. */
  fragments: 128,
  /** Headers in one message. More get 400. */
  headers: 128,
  // drachtio-srf looks for a multipart boundary in time quadratic in this length.
  /** A `Content-Type`. A longer one gets 415. */
  contentTypeLength: 256,
  /** Connections that peers have opened. */
  connections: 50_000,
  // This leaves room for 10,000 clients behind one NAT, reverse proxy or load generator.
  /** Connections from one source. */
  connectionsPerAddress: 12_500,
  /** Connections on all ports that have not registered or called yet. One source may have half. The oldest gives way. */
  strangers: 2048,
  // A browser needs this many to load the page.
  /** Connections that one source may always have before they register or call. */
  strangersAlwaysAllowed: 8,
  /** New connections from one source. */
  connectionsPerSecond: 10,
  /** Further new connections, for all sources together. */
  extraConnectionsPerSecond: 100,
  // This lets a crowd behind one NAT come back after a restart, when each browser opens three connections.
  /** Further new connections in one burst, for all sources together. */
  extraConnectionsAtOnce: 1000,
  /** HTTP requests from one source. More get 429. */
  httpRequestsPerSecond: 500,
  /** SIP messages from one source that has not registered or called. Beyond it, reading pauses. */
  strangerMessagesPerSecond: 500,
  /** SIP messages from one source that has registered or called. */
  knownMessagesPerSecond: 5000,
  /** How far one source may run ahead of its rates. */
  burstMs: 4 * SECOND,
  // This must be shorter than `halfSentMessageMs`.
  /** The longest pause in reading a connection. */
  pauseMs: 5 * SECOND,
  /** Messages that a connection may still deliver during such a pause. */
  messagesInPause: 32,
  /** New requests of one kind that an overloaded server takes on in each turn of its event loop. */
  requestsPerTurn: 32,
  /** Further new requests before the server answers 503. One source may have half. */
  backlog: 512,
  // This is more than the 1,000 calls that the load test queues.
  /** Further new requests from all exempt addresses together, before the server answers 503. */
  exemptBacklog: 1250,
  // It is short because a proxy that is told to wait holds back BYEs too (RFC 3261 section 21.5.4).
  /** The wait that such a 503 asks for. */
  retryAfterSeconds: 1,
  /** Challenged requests that the server remembers, so that overload does not refuse their retry. */
  passes: 4096,
  // A forged source could aim these at a third party.
  /** Answers to malformed and excess datagrams. */
  statelessRepliesPerSecond: 2000,
  // A call leaves up to three for 32 s, so this allows 5,000 calls a second.
  /** Open transactions in each direction. One source may have half. More get 503. */
  transactions: 500_000,
  /** The requests behind those transactions, in all. */
  transactionBytes: 768 * MiB,
  /** Open dialogs. More get 503. */
  dialogs: 200_000,
  /** The length of a dialog. */
  dialogMs: 24 * 3600 * SECOND,
  /** 2xx answers to one INVITE. More are ignored. */
  forksPerInvite: 8,
  // A later answer is useless, because the sender's timer F has fired (RFC 4320 section 4.2).
  /** The wait for the application to answer a request. Then it gets 504. */
  unansweredRequestMs: 30 * SECOND,
  // This is longer than `ringingMs`, so that the outgoing leg of a call gives up first.
  /** The wait for the application to answer an INVITE, since its last response. Then it gets 408. */
  unansweredInviteMs: 190 * SECOND,
  /** The wait for an answer to an INVITE that the edge sent (timer C of RFC 3261). */
  ringingMs: 185 * SECOND,
  /** How long a dialog lasts after its WebSocket has closed. */
  reconnectMs: 45 * SECOND,
  /** Connections that the edge has opened. Beyond it, the call fails. */
  dialledConnections: 2048,
  /** Connections that it is about to open. */
  pendingDials: 4096,
  /** Registrations on one connection. The oldest is forgotten. */
  registrationsPerConnection: 1024,
  /** TLS sessions that are kept for resumption. The oldest is forgotten. */
  tlsSessions: 1024,
  /** Unsent data on one TCP or TLS connection, or on the UDP socket. */
  writeBacklogBytes: 4 * MiB,
  /** Unsent data on one WebSocket. */
  webSocketBacklogBytes: 512 * KiB,
  /** Unread datagrams, if the kernel allows that much. */
  udpReceiveBufferBytes: 4 * MiB,
  /** The time to open a connection. */
  connectMs: 10 * SECOND,
  /** Silence before the first message on TCP or TLS. */
  firstMessageMs: 30 * SECOND,
  /** The time to finish a message once it has begun. */
  halfSentMessageMs: 10 * SECOND,
  // This is shorter than `acceptedIdleMs`, so that between two edges the one that dialled closes the connection.
  /** Idle time of a connection that the edge opened, unless a call needs it. */
  dialledIdleMs: 600 * SECOND,
  /** Idle time of a connection that a peer opened, unless a call or registration needs it. */
  acceptedIdleMs: 900 * SECOND,
  /** The time in which a WebSocket must answer a ping. */
  webSocketPingMs: 25 * SECOND,
  /** Control connections from applications, to an edge that runs alone in the load test. */
  controlConnections: 16,
  /** One frame on a control connection. */
  controlFrameBytes: MiB,
  /** The time in which a control connection must authenticate. */
  authenticateMs: 10 * SECOND,
  /** Data that the application has not read. Beyond it, new requests get 503. */
  controlCongestionBytes: 4 * MiB,
  /** Data that the application has not read, before its connection is closed. */
  controlBacklogBytes: 64 * MiB,
} as const;

/** HTTP. A body that is too large gets 413. */
export const HTTP_LIMITS = {
  /** Connections on one port. */
  connections: 50_000,
  /** Requests on one connection that have no answer yet. One more closes it. */
  pipelined: 16,
  /** The time for a TLS handshake, and again for a whole request. */
  requestMs: 15_000,
  /** A request's body, unless it holds a vault, a shared line, a logo, a message, its keys or a CSV file. */
  bodyBytes: 4096,
  /** A body that holds a shared line, or a link's logo and text. */
  lineBytes: 96 * 1024,
  /** A body that holds the keys for messages. */
  mailboxBytes: 1280 * KiB,
  /** The URL of a push endpoint. */
  pushEndpointLength: 2048,
} as const;

/** Large HTTP bodies that arrive at the same time. More get 429. */
export const UPLOAD_LIMITS = {
  /** From one user. */
  user: 16,
  // Only the last step of a recovery comes without credentials.
  /** From one source, without credentials. */
  source: 4,
  /** From all sources together, without credentials. */
  strangers: 64,
  /** Chunks of one message. */
  message: 8,
  /** Chunks for one link. */
  link: 128,
  /** Chunks from one source. */
  messagesOfSource: 32,
  /** Chunks of all messages together. */
  messages: 512,
} as const;

/** Other servers. */
export const PEER_LIMITS = {
  /** A domain's document, or a relay's assignment. A server that sends more counts as unreachable. */
  answerBytes: 32_768,
  /** The wait for such an answer, or for a push service. */
  answerMs: 5000,
  // This is shorter than the sender's own transaction (RFC 3261 section 17.1.2.2, timer F).
  /** The wait for another domain's reply to a key lookup. */
  lookupMs: 15_000,
  /** How far the clocks of two domains may differ. Beyond it, calls between them fail. */
  clockSkewSeconds: 300,
  /** Documents of other domains that are kept. The least used is forgotten. */
  documents: 2000,
  /** Next hops to Sotto domains that are kept. */
  hops: 2000,
  /** Next hops to ordinary SIP domains that are kept. */
  ordinaryHops: 20_000,
  /** Servers of one ordinary SIP domain that are tried. */
  ordinaryServers: 4,
  /** An answer from a certificate authority. */
  acmeAnswerBytes: 256 * 1024,
  /** The wait for an answer from an ACME server. */
  acmeAnswerMs: 30_000,
} as const;

/** Storage. A request that waits too long for a store gets 503. */
export const STORE_LIMITS = {
  /** A write's wait for another program's lock on SQLite. */
  sqliteLockMs: 5000,
  /** The wait for PostgreSQL. */
  postgresMs: 3000,
  /** Connections of one node to PostgreSQL. */
  postgresConnections: 10,
  /** The wait for Redis. */
  redisMs: 3000,
  /** Silence of another node. After it, that node's devices are not rung. */
  nodeSilenceMs: 5000,
  /** Call records that wait for the database. Further ones are lost, and the log counts them. */
  waitingRecords: 10_000,
  /** Log lines that wait for their reader. Further ones are lost, and the log counts them. */
  waitingLogBytes: 1024 * 1024,
} as const;

/** Accounts, keys and records. */
export const ACCOUNT_LIMITS = {
  /** A user ID. */
  userLength: 48,
  // The two kinds are counted apart, so that phones can never keep a person from signing in.
  /** Browsers of one user, and as many desk phones. A further browser signs the oldest out, and a further phone is refused. */
  devicesOfKind: 8,
  /** The life of an invitation. */
  invitationSeconds: 7 * 86_400,
  /** A new password. */
  passwordLength: 256,
  /** Tries at a password that wait for their turn on one node. More get 429. */
  waitingLogins: 500,
  /** The time in which a proof of the password must be used. */
  loginSeconds: 300,
  // Each takes 64 bytes in every certificate, and so in every hello.
  /** Earlier keys of an account from which contacts move on by themselves: the first, and the latest ones. */
  vouchingKeys: 4,
  /** Earlier keys that an account keeps, for lines whose owners have been away. */
  earlierKeys: 50,
  /** A vault. That is room for about 1,500 contacts. */
  vaultBytes: 262_144,
  /** The life of a ticket for the `privasip1-aes` mode. */
  ticketSeconds: 3600,
  /** Generations of keys in use at once. Beyond it, `sotto keys rotate` is refused. */
  keyGenerations: 32,
  /** Users on one page of the admin page's list. */
  usersPerPage: 25,
  /** Call records that one command lists. */
  listedRecords: 100_000,
  /** The reason in an audit entry. */
  reasonLength: 500,
} as const;

/** Call links and shared lines. */
export const LINK_LIMITS = {
  /** Links of one user, or of one line. */
  links: 50,
  /** Lines that one user has joined. */
  lines: 20,
  /** Members of one line. */
  members: 50,
  /** A link's label or greeting, or a line's name. */
  textLength: 60,
  /** The owner's own text on a guest's page. */
  pageTextLength: 600,
  /** A picture that is chosen as a logo. */
  logoFileBytes: 5_000_000,
  /** A logo once it has been made smaller, as a `data:` URL. */
  logoLength: 32_000,
  /** Short names that one user has ever used. */
  shortNames: 5,
  /** A short name. It has at least two. */
  shortNameLength: 32,
  /** The longest expiry or pause that a link can be given. */
  lifetimeSeconds: 366 * 86_400,
  /** A member's duty, unless they choose another length. */
  dutySeconds: 8 * 3600,
  /** The longest duty. */
  longestDutySeconds: 7 * 86_400,
  /** How long an open line is without cover before its owners get a push. */
  uncoveredSeconds: 60,
  /** Times at which a line opens on one day of the week. */
  openings: 4,
  /** Holidays of one line. */
  holidays: 100,
  /** Each of a line's texts for its guests, in each language. */
  lineTextLength: 300,
  /** Emergency numbers of one line. */
  numbers: 5,
  /** Requests to join one line that wait for an owner. */
  joinRequests: 50,
  /** Days for which a line's figures are kept. */
  figureDays: 400,
} as const;

/** Messages to links. */
export const MESSAGE_LIMITS = {
  /** The text of a message. */
  textLength: 8000,
  /** Files in one message. */
  files: 20,
  /** The name of a file. A longer one is cut. */
  fileNameLength: 100,
  /** The files and the recording of one message together, or one file in a call. */
  filesBytes: 100 * MiB,
  /** A recording. Then it stops. */
  voiceMs: 600 * SECOND,
  /** Messages that one link holds. The next sender is told that it is full. */
  messages: 2000,
  /** Replies, and marks such as “read” or “muted”, that one link holds. */
  notes: 10_000,
  /** Replies that one link holds. The next is refused. */
  replies: 256,
  /** The text of a reply, in UTF-8. */
  replyBytes: 2800,
  /** Messages that one link gets in an hour, with each 5 MiB counted as one more. Each such step doubles the proof of work. */
  messagesPerDoubling: 20,
  /** Hashes that a sender must try, at most. */
  mostWork: 65_536,
  /** Messages that one link may get in an hour, counted in the same way. More get 429. */
  messagesInAnHour: 5000,
  /** How long an unfinished message waits for its next chunk. One that is older than this gives way when room is short. */
  unfinishedSeconds: 3600,
  /** Free space that files leave on the disk of SQLite, so that texts go on. */
  filesSpareBytes: 64 * MiB,
  /** Free space that texts and replies leave there, so that sign-ins go on. */
  textsSpareBytes: 8 * MiB,
  /** Weeks for which an owner's browser dates a link's key in advance. After them, guests are warned. */
  datedWeeks: 5,
  /** Old keys that stored messages still need: one for each week, and one for each removal from a line. The oldest is dropped. */
  pastKeys: 200,
} as const;

/** A domain's relay network. A command that would pass a limit is refused. */
export const RELAY_LIMITS = {
  // With its shares, a network must stay within the addon's 64 relays and 128 links.
  /** Relays. */
  relays: 32,
  /** Access relays. */
  access: 8,
  /** Links between relays. */
  links: 96,
  /** The cost of one link. */
  cost: 10_000,
  /** Exits shared with other domains. */
  shares: 8,
  /** Relays that lead to one shared exit. */
  through: 4,
  /** The life of a token with which a relay joins. */
  tokenSeconds: 3600,
  /** The time in which a TURN credential must be used. */
  credentialSeconds: 120,
  // A browser allocates once for each of its network interfaces.
  /** Allocations that one credential may make. */
  allocationsPerCredential: 4,
  /** Allocations on one relay. When it is full, whoever holds the most gives way. */
  allocations: 4096,
} as const;

/** Entries. A channel that passes a limit is closed, unless the row says otherwise. */
export const ENTRY_LIMITS = {
  // With their exits, they must stay within the addon's 16 secrets and 64 relays.
  /** Homes of one entry. The next is refused. */
  homes: 12,
  /** Exits of one home that an entry links to. The others are not used. */
  exits: 5,
  // Neighbours must agree on it, and an entry has neighbours in all its homes.
  /** The one `relay.longest_path` with which a home can use an entry. */
  longestPath: 4,
  /** The least time between two of an entry's questions to one home. */
  askMs: 1000,
  /** Tokens of removed homes that an entry remembers. The oldest is forgotten. */
  spentTokens: 100,
  /** Channels from one source, at the entry. As many may be opened in one burst. More get 429. */
  channelsOfSource: 32,
  /** New channels from one source after that burst. */
  newChannelsPerSecond: 1,
  /** Channels between one entry and one home. More get 503. */
  channels: 10_000,
  // That is more channels than one source can have in a minute, so no source can use a rate up for the others.
  /** At the home, each channel counts as a source. All the channels of one entry together count as this many, except for a link. */
  sources: 128,
  /** Requests and SIP messages in one channel. */
  channelRequestsPerSecond: 50,
  /** Requests by which a channel may run ahead of that rate. */
  channelRequestsInBurst: 1000,
  /** Requests and SIP messages in all the channels of one entry. */
  entryRequestsPerSecond: 5000,
  /** Requests of one channel that the home works on at once. More get 429. */
  requestsAtOnce: 32,
  /** The method, path and credentials of a request. */
  headBytes: 1024,
  /** A request. Each route has a smaller limit of its own. */
  requestBytes: 2 * MiB,
  /** A response, and all that the home holds in memory for one channel. */
  responseBytes: 16 * MiB,
  /** What the home holds for all the channels of one entry. Beyond that, the channel that holds most is closed. */
  heldBytes: 256 * MiB,
  /** The time for the entry to reach the home, and for the handshake. */
  handshakeMs: 10 * SECOND,
  // This is longer than a browser waits for a large answer.
  /** Silence in a channel without SIP, at the home. */
  silenceMs: 200 * SECOND,
  /** How long a browser keeps a channel that it does not use. */
  unusedMs: 30 * SECOND,
  /** How long the entry goes on sending to one side after the other has closed. */
  lingerMs: 5 * SECOND,
} as const;

/** The client. */
export const CLIENT_LIMITS = {
  /** The name of a contact or a device. */
  nameLength: 60,
  /** The secret for a visited proxy. */
  roamingSecretLength: 128,
  // The section always takes this much, so that a vault's size says nothing of the calls.
  /** The call history. When it is full, the oldest missed call of whoever rang most is dropped. */
  historyBytes: 16_384,
  /** The part of it for calls that were placed or answered. That is about 100 calls. */
  takenCallsBytes: 12_288,
  /** Calls that wait on a device to be saved. Further missed calls are not listed. */
  unsavedCalls: 30,
  /** One text in a call. */
  textLength: 1000,
  /** Texts on the screen, and texts that wait to be passed on to one person in a group. The oldest is dropped. */
  texts: 500,
  /** Transfers that the other side may ask for in one call. */
  transfers: 10,
  /** People in one call, with the one whose browser mixes it. */
  groupSize: 5,
  /** How often the people in one call can be asked to allow another. */
  groupQuestions: 50,
  /** How long they have to allow it. */
  groupQuestionMs: 60_000,
  /** How long a colleague's browser waits for the call of a guest who is handed over. */
  handOverMs: 300_000,
  // The guest needs the link for as long as the call lasts, to get a relay on a new network.
  /** When the link for that call expires, if the browser has not revoked it. */
  handOverLinkSeconds: 6 * 3600,
  /** Files that the other side may offer in one call. */
  fileOffers: 50,
  // With both kinds of video, this stays under what a relay allows.
  /** Bits of a file in a call. */
  fileBitsPerSecond: 3_000_000,
  /** One message on the data channel. A longer one ends the call. */
  messageLength: 16_384,
  /** Such messages that have not been read yet. More end the call. */
  unreadMessages: 1024,
  /** Such messages that wait for the network. Beyond it, nothing more is sent. */
  unsentBytes: 262_144,
  /** The time for the key exchange. Then the call ends. */
  keyExchangeMs: 15_000,
  /** How long a call waits while a device has taken one side's microphone away. */
  pauseMs: 600_000,
  /** The time between two searches for a nearer access relay, and between two moves to one while sound flows. */
  handOffMs: 10_000,
  /** How often a call fetches spare TURN credentials, for a quick hand-off. */
  spareGrantMs: 60_000,
  /** Keypad tones that wait to be sent. */
  keypadTones: 30,
  // With IPv6 addresses, this many keep a description under 2 KB.
  /** ICE candidates of a direct call. The rest are left out. */
  candidates: 6,
  /** Media sections in the other side's SDP. With more, the call fails. */
  sdpSections: 16,
  /** Lines in the other side's SDP. */
  sdpLines: 1000,
  // Both together stay under half of what a relay allows.
  /** Bits of video, from the camera and from the screen each. */
  videoBitsPerSecond: 1_500_000,
} as const;

/** A browser's lock and its stored keys. */
export const LOCK_LIMITS = {
  /** The fewest minutes without use after which a tab can be set to lock. */
  leastMinutes: 1,
  /** The minutes of a new lock. */
  defaultMinutes: 15,
  /** The most minutes. */
  mostMinutes: 480,
  /** How often a tab checks the time. A browser may slow a tab that is not in front. */
  checkMs: 1000,
  /** The time in which a passkey must answer. */
  passkeyMs: 120_000,
  /** Each file of keys. A shorter one is padded. */
  keyFileBytes: 4096,
  /** Lookups that make Chromium compact its files, after the clear records of release 0.1.0 are deleted. */
  compactionLookups: 200,
} as const;

/** `sotto verify`. A site that passes a limit fails the check. */
export const VERIFY_LIMITS = {
  /** One answer, as it arrives and again once it is decompressed. */
  answerBytes: 4 * MiB,
  /** The headers of one answer. */
  headerBytes: 16 * KiB,
  /** The time for one answer. */
  answerMs: 60_000,
  /** The time for all of them. */
  totalMs: 900_000,
  /** Connections to the site. */
  connections: 4,
  /** Differences that are listed. Then the check stops. */
  differences: 1000,
  /** What is shown of a header's name or value. The rest is cut. */
  shownLength: 300,
} as const;

/** Files. One that is too large is refused, and nothing is changed. */
export const FILE_LIMITS = {
  /** `sotto.toml`, and each file of keys or certificates. */
  textBytes: 1024 * 1024,
  /** A CSV file of users. */
  importBytes: 4 * 1024 * 1024,
  /** Rows in it. */
  importRows: 20_000,
  /** Columns in it that are not empty. */
  importColumns: 250,
  /** The last row on which its header may stand. */
  importHeaderRow: 100,
  /** The files in a backup, beside the database. The database has no limit. */
  backupFilesBytes: 64 * 1024 * 1024,
  /** One line inside a backup, which has either those files or one row. */
  backupLineBytes: 96 * 1024 * 1024,
  /** The header of a backup's encryption. */
  backupHeaderBytes: 64 * 1024,
  /** Identities in the file that opens a backup. */
  identities: 100,
  /** The fewest characters in the secret that locks a server's keys. */
  keysSecretLeast: 32,
  /** A load test's report. */
  reportBytes: 10_000_000,
  /** A load test's file of credentials, or its CA. */
  targetFileBytes: 1_000_000,
} as const;
