/** nginx and Caddy, from the files in `deploy/`, moved to loopback. Each connects to Sotto from 127.0.0.1. */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram } from './programs.ts';

const shipped = async (name, { upstream }) =>
  (await readFile(new URL(`../../deploy/${name}`, import.meta.url), 'utf8')).replaceAll(
    ':8080',
    `:${upstream}`,
  );

/** `folder` holds `cert.pem` and `key.pem`. It serves HTTPS on `port`, and HTTP on the next. */
export async function nginx(place, edit = (text) => text) {
  const { folder, port } = place;
  const site = edit(await shipped('nginx.conf', place))
    .replace(/listen (443|80)\b/g, (_, was) => `listen 127.0.0.1:${was === '80' ? port + 1 : port}`)
    .replace(/^ *listen \[::\].*\n/gm, '')
    .replace(/\S+fullchain.pem/, join(folder, 'cert.pem'))
    .replace(/\S+privkey.pem/, join(folder, 'key.pem'));
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${folder};`,
  );
  const main = `daemon off; master_process off; pid ${folder}/nginx.pid; events {}`;
  const file = join(folder, 'nginx.conf');
  await writeFile(file, `${main} http { ${scratch.join(' ')}\n${site} }`);
  return runProgram('nginx', ['-e', 'stderr', '-c', file], port);
}

/** With `auto_https off` it contacts no CA. */
export async function caddy(place) {
  const { folder, port } = place;
  const text = (await shipped('Caddyfile', place))
    .replace(/^\{$/m, '{\nadmin off\nauto_https off\nservers {\nprotocols h1 h2\n}')
    .replace('example.org {', `https://:${port} {\nbind 127.0.0.1\ntls ${folder}/cert.pem ${folder}/key.pem`);
  const file = join(folder, 'Caddyfile');
  await writeFile(file, text);
  const home = { HOME: folder, XDG_DATA_HOME: folder, XDG_CONFIG_HOME: folder };
  return runProgram('caddy', ['run', '--config', file], port, home);
}
