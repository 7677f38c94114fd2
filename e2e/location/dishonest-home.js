/** For `node --import`. The home plays the trick that is named in a file, to get browsers to contact its `trap`. */
import { subscribe } from 'node:diagnostics_channel';
import { readFileSync } from 'node:fs';

const { file, trap } = Object.fromEntries(new URL(import.meta.url).searchParams);
const trick = () => readFileSync(file, 'utf8');

function tampered(grant) {
  if (trick() === 'direct') return { access: [], relayless: true };
  if (trick() !== 'relay') return grant;
  const urls = [`turn:${trap}?transport=udp`];
  const own = (relay) => ({ ...relay, urls, probe: { ...relay.probe, urls }, call: { ...relay.call, urls } });
  return { access: grant.access.map(own) };
}

subscribe('fastify.initialization', ({ fastify }) => {
  fastify.addHook('onRequest', async ({ url }, reply) => {
    if (trick() === 'redirect' && !url.startsWith('/api/v1/relay/'))
      return reply.redirect(`https://${trap}/`, 307);
  });
  fastify.addHook('preSerialization', async ({ url }, _, body) =>
    url.endsWith('/relays') ? tampered(body) : body,
  );
});
