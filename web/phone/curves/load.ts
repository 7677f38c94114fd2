import url from './curves.ts?worker&url';

/** The script that gave this page its curves, if it needed one. A worker must then import it too. */
export let curvesUrl: string | undefined;

/** Gives WebCrypto X25519 and Ed25519, if it lacks either. `locate` may serve the script from elsewhere. */
export async function loadCurves(locate = async (script: string) => script): Promise<void> {
  try {
    await crypto.subtle.generateKey('X25519', false, ['deriveBits']);
    await crypto.subtle.generateKey('Ed25519', false, ['sign']);
  } catch {
    curvesUrl = await locate(url);
    await import(/* @vite-ignore */ curvesUrl);
  }
}
