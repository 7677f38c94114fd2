// Chromium notes each script that it gets over HTTP in its code cache, on disk and in spite of `no-store`.
// It passes over blobs, and scripts of under 1,024 characters, so this file must stay that short.
const urlOf = (text) => URL.createObjectURL(new Blob([text], { type: 'text/javascript' }));

// A site that uses WEBCAT forbids blobs to Firefox.
const blobs = globalThis.chrome || import(urlOf('')).catch(() => {});

let page;

globalThis.locate = async (path) => {
  if (!(await blobs)) return path;
  const response = await fetch(path);
  if (!response.ok) throw response;
  // A blob cannot import by a relative address.
  return urlOf((await response.text()).replace('./page.js', page));
};

const show = (id) => () => document.getElementById(id).removeAttribute('hidden');

locate('/guest/assets/page.js').then((url) => {
  page = url;
  // The blob has arrived, so only a browser that cannot run it fails here.
  import(page).catch(show('too-old'));
}, show('not-loaded'));
