import { Failure } from '../base/failure.ts';
import { supportsFrameProtection } from './frames/protection.ts';

/**
 * Says why this page cannot be a phone, if it cannot. Nothing weaker stands in for a missing feature. Without
 * an `account` it needs no password hash and no storage.
 */
export async function findObstacle({ account = true } = {}): Promise<Failure | undefined> {
  if (!isSecureContext) return new Failure('insecure_page');
  try {
    const features = [
      RTCPeerConnection,
      navigator.mediaDevices.getUserMedia,
      ...(account ? [WebAssembly.compile, indexedDB.databases, navigator.locks] : []),
      AbortSignal.any,
      URL.canParse,
      supportsFrameProtection(),
    ];
    await crypto.subtle.generateKey('X25519', false, ['deriveBits']);
    await crypto.subtle.generateKey('Ed25519', false, ['sign']);
    return features.every(Boolean) ? undefined : new Failure('unsupported_browser');
  } catch {
    return new Failure('unsupported_browser');
  }
}
