/** What goes into a relay and what comes out of it. `docs/relay-protocol.md` gives the reasons. */

export interface Endpoint {
  /** An IPv4 or IPv6 address, without brackets. Names are not resolved. */
  host: string;
  port: number;
}

/** A relay as the others know it. */
export interface RelayNode {
  /** 1 to 64 of `a-z`, `0-9`, `.`, `_` and `-`; unique in the network. */
  id: string;
  /** X25519, in base64url. */
  publicKey: string;
  /** Where its neighbours send to it: behind NAT, the outer address. Only neighbours need to be told. */
  address?: Endpoint;
  /**
   * For a relay of another domain: an exit that is lent to this network, or one that uses this network's. No
   * path leads through it, no news of links passes to or from it, and a borrower reaches only its neighbours.
   */
  foreign?: 'lender' | 'borrower';
}

export interface RelayLink {
  /** Two relay ids. A link works both ways, once both of its ends are configured with it. */
  between: [string, string];
  /** 1 to 65,535, such as the delay in milliseconds. A path with the least sum is taken. */
  cost: number;
}

/** A relay network. All of it is public, and every relay in it should be given the same. */
export interface RelayNetwork {
  /** At most 64. The relay that is being configured may be left out if it has no links. */
  relays: RelayNode[];
  /** At most 128. */
  links: RelayLink[];
  /** The most relays on a path, access and exit included: 2 to 7, by default 4. Neighbours must agree. */
  longestPath?: number;
}

export interface TurnListener extends Endpoint {
  /** UDP and TCP may share a port. */
  transport: 'udp' | 'tcp' | 'tls';
}

/** In PEM. */
export interface RelayCertificate {
  /** The chain, leaf first. */
  cert: string;
  key: string;
}

/** The access role: a TURN server for browsers. */
export interface AccessConfig {
  /**
   * At most 32 addresses to bind. `::` is IPv6 only. On a host with several addresses in one network,
   * list each: UDP answers from a wildcard leave from the address that the system prefers.
   */
  listen: TurnListener[];
  /** The secrets of the homes whose users may allocate here: at most 16, each of 16 characters or more. */
  secrets: string[];
  /** Required with a `tls` listener. */
  certificate?: RelayCertificate;
}

export interface RelayedAddress {
  /** The local address on which `ports` are bound. */
  bind: string;
  /**
   * The address in relayed candidates; by default `bind`, which then must not be a wildcard. Nothing is
   * sent to it in a joined call. Firefox refuses a loopback address here, unless
   * `media.peerconnection.ice.loopback` is set.
   */
  advertise?: string;
}

/** The exit role: it owns the relayed addresses. */
export interface ExitConfig {
  /** At most one IPv4 and one IPv6. A client that asks for no family gets IPv4 if there is one. */
  addresses: RelayedAddress[];
  /**
   * The UDP ports for allocations whose credential says `outside`: one each, and a browser makes one
   * allocation for each TURN URL and network interface. At most 4,096, from 1024 up, bound at the start
   * and unchanged by NAT. Without them such allocations fail with 508. All other allocations get a
   * port number that exists only inside the relay.
   */
  ports?: { first: number; last: number };
  /**
   * Addresses or CIDR blocks (at most 256) that may be sent to although they are loopback, private or
   * link-local, and without their first answering STUN. The relay's own TURN and link ports stay refused.
   * A packet for a refused peer is dropped and counted.
   */
  permittedPeers?: string[];
}

export interface RelayLimits {
  /** At once, in each of the access and exit roles: by default 4,096, at most 32,768. */
  allocations?: number;
  /** That one credential makes in its life: by default 16. */
  allocationsPerCredential?: number;
  /** For each allocation and direction: by default 1,000,000. */
  bytesPerSecond?: number;
}

/** Every relay forwards for its neighbours; `access` and `exit` add the other two roles. */
export interface RelayConfig {
  id: string;
  /** From `generateRelayKey`. */
  privateKey: string;
  /** By default, this relay alone. */
  network?: RelayNetwork;
  /**
   * The UDP addresses to bind for links, at most one IPv4 and one IPv6. A neighbour whose family is
   * missing here stays down. Neighbours are known by their keys, whatever address they send from.
   */
  linkListen?: Endpoint[];
  access?: AccessConfig;
  exit?: ExitConfig;
  limits?: RelayLimits;
}

/** What can be replaced while a relay runs. Calls go on, and so do links whose two keys are unchanged. */
export interface RelayUpdate {
  network?: RelayNetwork;
  permittedPeers?: string[];
  /** For new connections. */
  certificate?: RelayCertificate;
  /** For new allocations. */
  secrets?: string[];
  /** The home's time in seconds since 1970. From then on credentials expire by it, and not by this machine's clock. */
  homeTime?: number;
}

export type DropReason =
  /** Not a message of the protocol, or too long. */
  | 'malformed'
  /** On the link port: not from a neighbour, altered, or replayed. */
  | 'link'
  /** A route header that is altered, expired, spliced or from the wrong neighbour. */
  | 'header'
  /** No live path to the exit within the hop limit. */
  | 'noPath'
  /** For no live allocation, or not under its key. */
  | 'session'
  /** No TURN permission or channel. */
  | 'permission'
  /** The peer's address is refused, it has not answered STUN, or the client talks to another of its ports. */
  | 'peer'
  /** Over a rate or a quota. */
  | 'rate'
  /** A socket or a connection could take no more. */
  | 'congestion';

/** Holds no address, credential or key. */
export interface RelayStats {
  gauges: {
    /** Held in the access role. */
    allocations: number;
    /** Allocations, from any access relay, that end here. */
    exitSessions: number;
    /** Those among them that hold one of the exit's `ports`. */
    outsidePorts: number;
    /** TCP and TLS clients. */
    connections: number;
  };
  /** Since the start. */
  counters: {
    allocationsGranted: number;
    /** Authenticated, but over a quota or without an exit. */
    allocationsRefused: number;
    /** Requests with a wrong or expired credential. */
    authFailures: number;
    /** Packets relayed in the access role. */
    fromClients: number;
    toClients: number;
    /** Messages passed on in the middle role, towards an exit and back. */
    forwardedOut: number;
    forwardedBack: number;
    /** Packets that the exit passed from one of its allocations to another. */
    joined: number;
    /** Packets between the exit and outside peers. */
    toPeers: number;
    fromPeers: number;
    /** New routes that the exit has stored. */
    routeRefreshes: number;
    /** Received from all neighbours. Each carries the news of which links are down. */
    heartbeats: number;
    /** Bugs that the relay has survived. */
    internalErrors: number;
  };
  dropped: Record<DropReason, number>;
  /** `up` means that each end hears the other. */
  neighbours: { id: string; up: boolean }[];
  /** For each other relay that can be reached now, the ids on the path to it, without this relay's. */
  paths: Record<string, string[]>;
}
