/** Writes one file of `key-files.ts`. Only a worker can write in place and flush, and older Safari has no other way. */

interface SyncHandle {
  write(bytes: Uint8Array, options: { at: number }): number;
  flush(): void;
  close(): void;
}

/** The worker's global scope, which the DOM's types do not describe. */
declare const self: {
  onmessage(event: MessageEvent<{ folder: string; name: string; bytes: Uint8Array }>): void;
  postMessage(written: boolean): void;
};

async function write(folder: string, name: string, bytes: Uint8Array): Promise<boolean> {
  const parent = await (await navigator.storage.getDirectory()).getDirectoryHandle(folder, { create: true });
  const file = await parent.getFileHandle(name, { create: true });
  const handle = await (
    file as unknown as { createSyncAccessHandle(): Promise<SyncHandle> }
  ).createSyncAccessHandle();
  try {
    const length = handle.write(bytes, { at: 0 });
    handle.flush();
    return length === bytes.length;
  } finally {
    handle.close();
  }
}

self.onmessage = async ({ data: { folder, name, bytes } }) =>
  self.postMessage(await write(folder, name, bytes).catch(() => false));

export {};
