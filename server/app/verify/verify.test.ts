import { readFile } from 'node:fs/promises';
import zlib from 'node:zlib';
import Fastify from 'fastify';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { forWebcat, POLICY } from '../../../shared/api/client.ts';
import { VERIFY_LIMITS } from '../../../shared/base/limits.ts';
import { builtPath } from '../../base/built-files.ts';
import { createLog } from '../../base/log.ts';
import { serveClient } from '../../http/routes/client.ts';
import { startHome } from '../../testing/home.ts';
import { readManifest, verifySite } from './index.ts';
import { tamperingProxy } from './testing/proxy.ts';

const ONION = `${'a'.repeat(56)}.onion`;
const home = await startHome('minitrue.test', `[onion]\nhost = "${ONION}"\n`);
afterAll(home.close);

const manifest = await readManifest();
/** Without the large files, so that a check is quick. */
const small = {
  ...manifest,
  files: Object.fromEntries(Object.entries(manifest.files).filter(([path]) => !path.includes('/assets/'))),
};

const found = async (site, ca = undefined) =>
  (await verifySite(site, small, ca)).differences.map(({ path, part }) => `${path} ${part}`);

/** Each change applies to the path under which it stands. */
const changing = (changes) =>
  tamperingProxy(home.url, (answer, request, response) => changes[request.url]?.(answer, request, response));

const setting = (headers) => (answer) => void Object.assign(answer.headers, headers);
const sending = (body, coding) => (answer) => {
  answer.body = body;
  answer.headers['content-encoding'] = coding;
};
const replace = sending('alert(1)', 'identity');
const when = (name, pattern, change) => (answer, request) =>
  pattern.test(request.headers[name] ?? '') ? change(answer) : undefined;

test('a home serves this release, over TLS too', async () => {
  const result = await verifySite(
    new URL(`https://127.0.0.1:${home.ports.https}/to/tips`),
    manifest,
    home.ca,
  );
  expect(result).toMatchObject({ complete: true, differences: [] });
  expect(result.requests).toBeGreaterThan(5 * Object.keys(manifest.files).length);
});

test("so does a site without a home, with HSTS and the guest's page at its bare name", async () => {
  const app = Fastify();
  serveClient(app, { log: createLog({ write() {} }), hsts: true, isBareForGuests: async () => true });
  onTestFinished(() => app.close());
  const site = new URL(await app.listen({ host: '127.0.0.1', port: 0 }));
  expect(await found(site)).toEqual([]);
  expect((await fetch(new URL('/admin/index.html', site))).status).toBe(404);
});

test('each changed file is named, whichever requests it is kept for', async () => {
  const site = await changing({
    '/guest/load.js': replace,
    '/guest/index.html': when('accept-encoding', /^br$/, replace),
    '/index.html': when('accept-encoding', /^identity$/, replace),
    '/service-worker.js': when('service-worker', /script/, replace),
    '/visit-worker.js': when('user-agent', /Firefox/, replace),
    '/sign-in': when('sec-fetch-dest', /empty/, replace),
    '/guest/': when('accept-language', /fa/, replace),
    '/to/tips': replace,
  });
  const paths = ['/guest/', '/guest/index.html', '/guest/load.js', '/index.html', '/service-worker.js'];
  expect(await found(new URL('/to/tips#secret', site))).toEqual(
    [...paths, '/sign-in', '/to/tips', '/visit-worker.js'].map((path) => `${path} content`),
  );
});

test('a proxy may compress anew, but a coding that Node cannot read is not passed', async () => {
  const loader = await readFile(builtPath('web/guest/load.js'));
  const worker = await readFile(builtPath('web/visit-worker.js'));
  const site = await changing({
    '/guest/load.js': sending(zlib.deflateSync(loader), 'deflate'),
    '/visit-worker.js': sending(zlib.zstdCompressSync?.(worker) ?? '', 'zstd'),
  });
  expect(await found(site)).toEqual(zlib.zstdCompressSync ? [] : ['/visit-worker.js answer']);
});

test('each changed header and redirect is named, and no redirect is followed', async () => {
  const followed = vi.fn();
  const elsewhere = (await tamperingProxy(home.url, followed)).href;
  const loosen = (answer) => setting({ [POLICY]: forWebcat(answer.headers[POLICY]) })(answer);
  const site = await changing({
    '/': (answer) => void delete answer.headers[POLICY],
    '/favicon.svg': setting({ 'content-type': 'text/html', 'alt-svc': 'h2="elsewhere.test:443"' }),
    '/guest': setting({ location: elsewhere }),
    '/guest/': setting({ 'cache-control': 'max-age=60', 'strict-transport-security': 'max-age=60' }),
    '/guest/index.html': loosen,
    '/icon-192.png': setting({ 'x-filler': Array(1100).fill(''), 'set-cookie': 'a=b' }),
    '/index.html': setting({
      'referrer-policy': ['no-referrer', 'unsafe-url'],
      link: '</a.js>; rel=preload',
    }),
    '/service-worker.js': setting({ 'service-worker-allowed': '/' }),
    '/sign-in': (answer) => void Object.assign(answer, { status: 302, headers: { location: elsewhere } }),
    // These are no differences.
    '/guest/load.js': when('user-agent', /Firefox/, loosen),
    '/icon-512.png': setting({ server: 'Caddy', via: '1.1 Caddy', 'alt-svc': 'h3=":443"; ma=2592000' }),
  });
  expect(await found(site)).toEqual([
    `/ header ${POLICY}`,
    '/favicon.svg header alt-svc',
    '/favicon.svg header content-type',
    '/guest header location',
    '/guest/ header cache-control',
    '/guest/ header strict-transport-security',
    `/guest/index.html header ${POLICY}`,
    '/icon-192.png header set-cookie',
    '/index.html header link',
    '/index.html header referrer-policy',
    '/service-worker.js header service-worker-allowed',
    '/sign-in status',
  ]);
  expect(followed).not.toHaveBeenCalled();
});

test('a hostile answer is cut short, and none of its text comes out raw', async () => {
  const tooMuch = Buffer.alloc(VERIFY_LIMITS.answerBytes + 1);
  const loader = await readFile(builtPath('web/guest/load.js'));
  const once = (change) => (answer, request, response) =>
    request.headers['accept-encoding'] === 'br' ? change(answer, request, response) : undefined;
  const site = await changing({
    '/favicon.svg': once(sending(tooMuch, 'identity')),
    '/guest/': once((_, __, response) => response.writeEarlyHints({ link: '</a.js>; rel=preload' })),
    '/guest/index.html': once(setting({ 'x-filler': 'a'.repeat(VERIFY_LIMITS.headerBytes) })),
    '/guest/load.js': once(sending(Buffer.concat([zlib.brotliCompressSync(loader), loader]), 'br')),
    '/icon-192.png': once(sending(zlib.gzipSync(tooMuch), 'gzip')),
    '/icon-512.png': once(sending('', 'constructor')),
    '/index.html': once(setting({ refresh: `\x9b2J${'a'.repeat(1000)}` })),
    '/sign-in': once((_, { socket }) => {
      socket.write('HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: other\r\n\r\n');
      return false;
    }),
  });
  expect((await verifySite(site, small)).differences.map(({ found }) => found)).toEqual([
    'a body that is too large',
    'an interim answer, such as early hints',
    'headers that are too large',
    'bytes after the end of a compressed body',
    'a body that is too large',
    'a body in an unknown coding',
    expect.stringMatching(/^(\\x..)+2Ja{280,300}\.\.\.$/),
    'an interim answer, such as early hints',
  ]);
});

test('a site that stalls, is slow throughout, or has a strange certificate is not passed', async () => {
  await expect(found(new URL(`https://127.0.0.1:${home.ports.https}`))).rejects.toThrow('give --ca');

  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => vi.restoreAllMocks());
  const slow = await changing({ '/sign-in': () => void clock.mockReturnValue(Number.MAX_SAFE_INTEGER) });
  await expect(found(slow)).rejects.toThrow('too slowly');
  clock.mockRestore();

  const deadline = new AbortController();
  vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
  const stalling = await tamperingProxy(home.url, (_, __, response) => {
    response.write('<', () => deadline.abort());
    return false;
  });
  await expect(found(stalling)).rejects.toThrow('no whole answer in time');
});

test('the check stops at the most differences', async () => {
  const flood = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`h${index}`, '']));
  const result = await verifySite(await tamperingProxy(home.url, setting(flood)), small);
  expect([result.complete, result.differences.length]).toEqual([false, VERIFY_LIMITS.differences]);
});
