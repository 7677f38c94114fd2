import { Failure } from '../base/failure.ts';

/** Every browser on an iPhone or iPad uses Apple's engine, and so gives this vendor. */
const isApple = () => navigator.vendor.startsWith('Apple');

const supportsFrameProtection = (): boolean =>
  'RTCRtpScriptTransform' in globalThis || 'createEncodedStreams' in RTCRtpSender.prototype;

/**
 * Says why this page cannot be a phone, if it cannot. Nothing weaker stands in for a missing feature. Without
 * an `account` it needs no password hash and no storage.
 */
export function findObstacle({ account = true } = {}): Failure | undefined {
  if (!isSecureContext) return new Failure('insecure_page');
  // Every browser has had WebRTC for years, so one that lacks it has been told to.
  if (!globalThis.RTCPeerConnection) return new Failure(isApple() ? 'lockdown_mode' : 'webrtc_off');
  const features = [
    supportsFrameProtection(),
    AbortSignal.any,
    URL.canParse,
    ...(account ? [globalThis.indexedDB?.databases, navigator.locks] : []),
  ];
  if (!features.every(Boolean))
    return new Failure(isApple() && navigator.maxTouchPoints > 0 ? 'ios_old' : 'browser_old');
  return account && !globalThis.WebAssembly ? new Failure('webassembly_off') : undefined;
}
