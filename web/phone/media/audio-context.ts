/** One for the page: some browsers allow sound only to a context that a click has started. */
let shared: AudioContext | undefined;
let users = 0;

/** Runs the context until it is released. An idle one is suspended, so that the device can sleep. */
export function borrowContext(): { context: AudioContext; started: Promise<void>; release(): void } {
  shared ??= new AudioContext();
  const context = shared;
  users++;
  return { context, started: context.resume(), release: () => void (--users === 0 && context.suspend()) };
}

/** Call it from a click. Safari then lets the context start later, without one. */
export function allowSound(): void {
  const { started, release } = borrowContext();
  void started.then(release);
}
