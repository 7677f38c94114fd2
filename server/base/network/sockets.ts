import type { Socket } from 'node:net';

/** Takes a socket over from another listener. The socket is paused, and its buffer holds all that the client has sent. */
export type SocketHandler = (socket: Socket) => void;
