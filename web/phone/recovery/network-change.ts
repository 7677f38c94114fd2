/** Only Chromium has it, and only on phones and ChromeOS does it have a `type`, such as `wifi` or `cellular`. */
type NetworkInformation = EventTarget & { type?: string };

/** Reports what the browser says of a new network, until `ended` aborts. Many browsers say nothing. */
export function onNetworkChange(listener: () => void, ended: AbortSignal): void {
  addEventListener('online', listener, { signal: ended });
  const { connection } = navigator as { connection?: NetworkInformation };
  let type = connection?.type;
  // The event also comes for each new estimate of the speed.
  const onChange = () => {
    if (connection?.type !== type) listener();
    type = connection?.type;
  };
  connection?.addEventListener('change', onChange, { signal: ended });
}
