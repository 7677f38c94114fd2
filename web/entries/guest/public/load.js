// Chromium notes each script that it gets over HTTP in its code cache, on disk and in spite of `no-store`.
// It passes over blobs, and scripts of under 1,024 characters, so this file must stay that short.
async function blobOf(name) {
  const response = await fetch(`/guest/assets/${name}.js`);
  if (!response.ok) throw new Error();
  return URL.createObjectURL(await response.blob());
}

const show = (id) => () => document.getElementById(id).removeAttribute('hidden');

Promise.all([blobOf('page'), blobOf('worker')]).then(([page, worker]) => {
  globalThis.workerUrl = worker;
  // The script has arrived, so only a browser that cannot run it fails here.
  import(page).catch(show('too-old'));
}, show('not-loaded'));
