/** For `node --import`. It writes all that the process reads or writes inside TLS to the file named in its query. */
import { openSync, writeSync } from 'node:fs';
import { Server, TLSSocket } from 'node:tls';

const file = openSync(new URL(import.meta.url).searchParams.get('file'), 'a');

for (const method of ['push', 'write']) {
  const original = TLSSocket.prototype[method];
  TLSSocket.prototype[method] = function (chunk, ...rest) {
    if (chunk?.length) writeSync(file, chunk);
    return original.call(this, chunk, ...rest);
  };
}

// Node's HTTP parser reads past the stream, unless somebody else listens to it.
const { emit } = Server.prototype;
Server.prototype.emit = function (event, socket, ...rest) {
  const result = emit.call(this, event, socket, ...rest);
  if (event === 'secureConnection') socket.once('data', () => {});
  return result;
};
