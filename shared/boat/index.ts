/** BoAT: one handshake a second renews the keys of a call and sets its playout window. See docs/encryption.md. */

export type { Role } from './chain.ts';
export { Endpoint, type EndpointOptions, type FrameStatus, K0_LENGTH, LOST_MS, TICK_MS } from './endpoint.ts';
export { LOW_DATA, placeOf, RATES, type Rate } from './ladder.ts';
export { frameLength } from './payload.ts';
export type { PictureTrack } from './picture.ts';
export { PLAYOUT_POLICIES, type PlayoutPolicy } from './playout.ts';
export { Repair, type RepairStatus } from './repair.ts';
