/** As much of a browser as JsSIP needs to signal from Node. No media flows. */
import { readFileSync } from 'node:fs';
import { WebSocket } from 'ws';
import type { Workspace } from '../support/index.ts';

/** Each description is named for its type, so that a test can tell which one arrived. */
const descriptionOf = (type: 'offer' | 'answer') => ({
  type,
  sdp: `v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=${type}\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\nm=audio 9 UDP/TLS/RTP/SAVPF 0\r\n`,
});

class PeerConnection extends EventTarget {
  readonly iceGatheringState = 'complete';
  localDescription?: RTCSessionDescriptionInit;
  remoteDescription?: RTCSessionDescriptionInit;

  createOffer = async () => descriptionOf('offer');
  createAnswer = async () => descriptionOf('answer');
  getSenders = () => [];
  close() {}

  async setLocalDescription(description: RTCSessionDescriptionInit) {
    this.localDescription = description;
  }

  async setRemoteDescription(description: RTCSessionDescriptionInit) {
    this.remoteDescription = description;
  }
}

/** Sets the globals for the life of the workspace. The browser trusts the CA in `caFile` and no other. */
export function imitateBrowser(workspace: Workspace, caFile: string): void {
  const globals = {
    window: { RTCPeerConnection: PeerConnection },
    RTCPeerConnection: PeerConnection,
    RTCSessionDescription: class {
      constructor(init: RTCSessionDescriptionInit) {
        Object.assign(this, init);
      }
    },
    WebSocket: class extends WebSocket {
      constructor(url: string, protocol: string) {
        super(url, protocol, { ca: readFileSync(caFile) });
      }
    },
  };
  for (const [name, value] of Object.entries(globals)) {
    const before = Reflect.get(globalThis, name);
    Reflect.set(globalThis, name, value);
    workspace.defer(() =>
      before ? Reflect.set(globalThis, name, before) : Reflect.deleteProperty(globalThis, name),
    );
  }
}
