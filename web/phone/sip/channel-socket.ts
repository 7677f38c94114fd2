import type { Channels } from '../../base/entry-channels.ts';

/** As much of a WebSocket as the line uses, on a new channel through the entry. */
export class ChannelSocket extends EventTarget {
  readonly send: (message: string) => void;
  readonly close: () => void;

  constructor(channels: Channels, tab: string) {
    super();
    const { channel, release } = channels.forSip(tab);
    this.send = (message) => channel.sendSip(message);
    this.close = release;
    channel.onSip = (data) => this.dispatchEvent(new MessageEvent('message', { data }));
    channel.closed.addEventListener('abort', () => this.dispatchEvent(new Event('close')));
    void channel.opened.then((isOpen) => isOpen && this.dispatchEvent(new Event('open')));
  }
}
