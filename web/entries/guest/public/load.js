// Chromium notes each script that it gets over HTTP in its code cache, on disk and in spite of `no-store`.
// It passes over blobs, and scripts of under 1,024 characters, so this file must stay that short.
const urlOf = URL.createObjectURL;

// A site that uses WEBCAT forbids blobs to Firefox.
const blobs = globalThis.chrome || import(urlOf(new Blob([], { type: 'text/javascript' }))).catch(() => {});

globalThis.locate = async (path) => {
  if (!(await blobs)) return path;
  const response = await fetch(path);
  if (!response.ok) throw new Error();
  return urlOf(await response.blob());
};

const show = (id) => () => document.getElementById(id).removeAttribute('hidden');

Promise.all(['page', 'worker'].map((name) => locate(`/guest/assets/${name}.js`))).then(([page, worker]) => {
  globalThis.workerUrl = worker;
  // The blob has arrived, so only a browser that cannot run it fails here.
  import(page).catch(show('too-old'));
}, show('not-loaded'));
