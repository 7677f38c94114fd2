// Holds one socket to a visited proxy. The page gives it no address, only a pass, and the
// home says which domain's proxy that pass is for. This posts `true` when the socket opens, then each message as text, and
// `false` when it closes or cannot open.
async function connect(pass) {
  const answer = await fetch(`/api/v1/visit?${new URLSearchParams({ pass })}`, { redirect: 'error' });
  if (!answer.ok) throw new Error();
  const socket = new WebSocket((await answer.json()).url, 'sip');
  socket.onopen = () => postMessage(true);
  socket.onmessage = ({ data }) => typeof data === 'string' && postMessage(data);
  socket.onclose = () => postMessage(false);
  self.onmessage = ({ data }) => socket.send(data);
}

self.onmessage = ({ data }) => {
  self.onmessage = null;
  connect(data).catch(() => postMessage(false));
};
