/** A relay answers an Allocate within 2 s, if only to refuse it. */
const ALLOCATE_MS = 2500;

/**
 * Closes a connection so that its TURN allocations go with it. A browser deletes only those that it knows to have been
 * granted: one whose answer is still on its way would keep this device's address at the relay for ten minutes.
 */
export function release(connection: RTCPeerConnection): void {
  const close = () => {
    clearTimeout(timer);
    connection.close();
  };
  const timer = setTimeout(close, ALLOCATE_MS);
  // A connection without a description may be allocating too, and does not say so.
  const closeIfComplete = () => connection.iceGatheringState === 'complete' && close();
  connection.addEventListener('icegatheringstatechange', closeIfComplete);
  closeIfComplete();
}
