/** Everyone who can send SIP to a domain. Each proves what it can, and names a private service in every address. */
import { randomUUID } from 'node:crypto';
import { GUEST_DOMAIN } from '../../../../../shared/links/api.ts';
import {
  digestSecret,
  formatCredentials,
  parseChallenges,
  responder,
} from '../../../../../shared/sip/digest.ts';
import { sha256 } from '../../../../base/hashes.ts';
import { ORDER_HEADER } from '../../../../calls/node-hop.ts';
import { ORIGIN_HEADER, signOrigin } from '../../../../home/federation/origin.ts';
import { importSigningKey } from '../../../../home/keys/keys-file.ts';
import { member } from '../../../../home/links/testing/people.ts';
import { RedisCipher } from '../../../../storage/redis/cipher.ts';
import { connectPhone, sealFor } from '../../../../testing/phone.ts';

export const ROLES = ['stranger', 'guest', 'user', 'phone', 'visitor', 'peer', 'ordinary', 'node'];
const MADE_UP = { username: 'nobody', password: 'a guess' };

/** `away` is a peer of `home`, and takes visitors. `alias` is the link that the guest has. */
export async function sendersAt(home, away, alias, forbidden) {
  const { as: browser } = await member(home);
  const [[phone], [visiting]] = [
    await home.domain.devices.provision(['desk']),
    await away.domain.devices.provision(['smith']),
  ];
  const signingKey = await importSigningKey(away.domain.keys);
  const at = (domain, user, credentials = MADE_UP) => ({ from: { user, domain }, credentials });
  const roles = {
    stranger: { transport: 'udp', identity: () => at(home.name, 'nobody') },
    guest: {
      transport: 'ws',
      identity(pass = home.domain.passes.issue(alias)) {
        return at(GUEST_DOMAIN, pass.username, pass);
      },
    },
    user: {
      transport: 'ws',
      identity: async () => at(home.name, await sealFor(home, 'ecies', { user: browser.username }), browser),
    },
    phone: { transport: 'tcp', identity: () => at(home.name, 'desk', phone) },
    // Known to the proxy that it comes through, and not to this home.
    visitor: {
      transport: 'ws',
      through: { ...away, path: '/sip?visit' },
      identity: () => at(home.name, 'smith', visiting),
    },
    peer: {
      transport: 'tls',
      identity: () => at(away.name, 'obrien'),
      vouch: (parts) => ({ [ORIGIN_HEADER]: signOrigin(parts, signingKey) }),
    },
    ordinary: { transport: 'tcp', identity: () => at('minipax.test', 'syme') },
    // An order under the domain's real key, but for another node.
    node: {
      transport: 'tls',
      identity: () => at(home.name, 'node'),
      vouch({ uri, body }) {
        const order = { id: randomUUID(), expires: 2 ** 31, place: '', uri, headers: {} };
        return {
          [ORDER_HEADER]: `1.${new RedisCipher(home.domain.keys.masterSecret).seal(order, `order another ${sha256(body)}`)}`,
        };
      },
    },
  };

  async function connect({ transport, through = home, identity, vouch }) {
    const wire = await connectPhone(through, {}, { transport });

    function send(request) {
      const Via = `SIP/2.0/${transport.toUpperCase()} ${forbidden.address};maddr=${forbidden.host};branch=z9hG4bK${randomUUID()}`;
      const lure = `<sip:line@${forbidden.address};transport=tcp;lr>`;
      const lures = { Via, Contact: lure, Route: lure, 'Record-Route': lure };
      return wire.send({ body: '', ...request, headers: { ...lures, ...request.headers } });
    }

    /** Outside any dialog, under its own name unless `from` is another's. Answers each realm's challenge. */
    async function attempt({ method, uri, body = '', from: claimed, headers: more }) {
      const { from: own, credentials } = await identity();
      const { user, domain } = claimed ?? own;
      const from = `sip:${user}@${domain}`;
      const To = `<${method === 'REGISTER' ? from : uri}>`;
      const headers = {
        From: `<${from}>;tag=1`,
        To,
        'Call-ID': randomUUID(),
        ...vouch?.({ method, from, uri, body }),
        ...more,
      };
      const asked = [];
      for (;;) {
        for (const { name, challenge } of asked) {
          const username = challenge.realm === home.name ? user : credentials.username;
          const fields = { ...challenge, username, uri, nc: `0000000${asked.length}`, cnonce: randomUUID() };
          const secret = digestSecret(sha256, credentials.username, challenge.realm, credentials.password);
          headers[name] = formatCredentials({
            ...fields,
            response: responder(sha256, method, fields)(secret),
          });
        }
        const final = await send({ method, uri, body, headers }).final();
        const offered = parseChallenges(
          [...final.all('WWW-Authenticate'), ...final.all('Proxy-Authenticate')].join(),
        );
        const challenge = offered.find(({ algorithm }) => algorithm === 'SHA-256');
        if (!challenge || asked.length === 2) return final;
        const name = final.status === 401 ? 'Authorization' : 'Proxy-Authorization';
        // Two spellings give two lines.
        asked.push({ name: asked.length > 0 ? name.toLowerCase() : name, challenge });
      }
    }
    return { ...wire, send, attempt };
  }

  return Object.fromEntries(await Promise.all(ROLES.map(async (name) => [name, await connect(roles[name])])));
}
