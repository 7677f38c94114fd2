/** Owners, members and guests at a test's home, with real keys and scripted phones. */

import { expect } from 'vitest';
import { ROUTES } from '../../../../shared/api/home.ts';
import { createAccountKeys } from '../../../../shared/call-keys/account-keys.ts';
import { GUEST_DOMAIN, GUEST_ROUTES, LINK_ROUTES } from '../../../../shared/links/api.ts';
import { sealCard } from '../../../../shared/links/card.ts';
import { foundLine, sealLine } from '../../../../shared/links/line.ts';
import { withMember } from '../../../../shared/links/roster.ts';
import { acceptAsOld } from '../../../testing/passwords.ts';
import { connectPhone } from '../../../testing/phone.ts';

export const SIGN_IN_KEY = 'k'.repeat(43);
const MODE = { mode: 'privasip2-ecies', transport: 'ws' };

export async function member(home) {
  const { user, inviteUrl } = await home.addUser();
  const as = await acceptAsOld(home.domain, { inviteUrl }, SIGN_IN_KEY);
  const keys = await createAccountKeys();
  await home.api(ROUTES.vault, { as, method: 'PUT', body: { revision: 0, blob: 'x', keys: keys.public } });
  const ask = (path, body, method = 'POST') => home.api(path, { as, body, method });
  return {
    home,
    user,
    keys,
    as,
    ask,
    holdings: async () => (await ask(LINK_ROUTES.links, undefined, 'GET')).json(),
    stand: (id, standing) => ask(LINK_ROUTES.standing, { id, standing }),
    write: async (line, revision) => ask(LINK_ROUTES.lines, await sealLine(line, revision), 'PUT'),
    async link(fields = undefined) {
      const body = fields?.line ? fields : { card: await sealCard(await createAccountKeys(), ''), ...fields };
      return (await (await ask(LINK_ROUTES.links, body)).json()).alias;
    },
    /** Another browser of theirs, which can be rung. */
    async browser() {
      const phone = await connectPhone(home, await home.domain.accounts.signIn(user, SIGN_IN_KEY), MODE);
      expect((await phone.register()).status).toBe(200);
      return phone;
    },
  };
}

/** The first owns it. The others are invited, and have not answered. */
export async function lineOf(owner, ...others) {
  const line = await foundLine(owner, { name: 'Night desk', greeting: 'The Times' });
  for (const { user, keys } of others) {
    line.roster = await withMember(line.roster, { user, keys: keys.public, owner: false });
  }
  expect((await owner.write(line, 0)).status).toBe(200);
  return { line, id: line.id, alias: await owner.link({ line: line.id }) };
}

export async function guest(home, alias) {
  const pass = await (await home.api(GUEST_ROUTES.pass, { body: { alias } })).json();
  const phone = await connectPhone(home, pass, MODE);
  const own = { from: pass.username, headers: { From: `<sip:${pass.username}@${GUEST_DOMAIN}>;tag=1` } };
  return {
    ...phone,
    pass,
    own,
    dial: (user = alias, options = {}) => phone.call({ home, user }, { ...own, ...options }),
    /** The next 182's count of callers ahead. */
    waits: async () => Number((await phone.next((m) => m.status === 182)).get('Sotto-Queue')),
  };
}
