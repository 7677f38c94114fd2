/** The ways in which a call goes, each with its share of a hundred. Every one checks what the phones are told. */
import { expect } from 'vitest';
import { sdp } from '../phone.ts';
import { isBye, isFinal, until } from '../waiting.ts';

async function offered({ dial, callee }) {
  return { call: await dial(), invite: await callee.receive('INVITE') };
}

async function ringing(parties) {
  const { call, invite } = await offered(parties);
  parties.callee.respond(invite, 180);
  await call.ringing();
  return { call, invite };
}

async function ends(call, status) {
  const final = await call.final();
  expect(final.status).toBe(status);
  return final;
}

async function answered(parties) {
  const { call, invite } = await ringing(parties);
  parties.callee.respond(invite, 200, sdp('answer'));
  return { invite, answer: await ends(call, 200) };
}

async function hangUp(phone, opener, other) {
  await ends(phone.inDialog(opener, 'BYE'), 200);
  other.respond(await other.receive('BYE'), 200);
}

async function stopRinging(callee, invite) {
  callee.respond(await callee.receive('CANCEL'), 200);
  callee.respond(invite, 487);
}

async function giveUp(call) {
  await call.ringing();
  call.cancel();
  await ends(call, 487);
}

const vanish = (gone, left) => async (parties) => {
  await answered(parties);
  parties[gone].close();
  return async () => parties[left].respond(await until(parties[left], isBye), 200);
};

const leave = (begin, status) => async (parties) => {
  await begin(parties);
  return async () => expect((await until(parties.caller, isFinal)).status).toBe(status);
};

/**
 * `play` of a `slow` one gives a function that waits for the server's timers. One that `drops` leaves its phones
 * unusable. `not` names the routes on which it cannot happen.
 */
export const ENDINGS = {
  'answered, and the caller hangs up': {
    share: 26,
    play: async (parties) => hangUp(parties.caller, (await answered(parties)).answer, parties.callee),
  },
  'answered, and the callee hangs up': {
    share: 25,
    play: async (parties) => hangUp(parties.callee, (await answered(parties)).invite, parties.caller),
  },
  'answered, and offered anew': {
    share: 3,
    async play(parties) {
      const { caller, callee } = parties;
      const { answer } = await answered(parties);
      const again = caller.inDialog(answer, 'INVITE', sdp());
      callee.respond(await callee.receive('INVITE'), 200, sdp('answer'));
      await ends(again, 200);
      await hangUp(caller, answer, callee);
    },
  },
  cancelled: {
    share: 12,
    async play(parties) {
      const { call, invite } = await ringing(parties);
      call.cancel();
      await Promise.all([ends(call, 487), stopRinging(parties.callee, invite)]);
    },
  },
  'cancelled as it is answered': {
    share: 3,
    async play(parties) {
      const { callee } = parties;
      const { call, invite } = await ringing(parties);
      call.cancel();
      callee.respond(await callee.receive('CANCEL'), 200);
      callee.respond(invite, 200, sdp('answer'));
      callee.respond(await callee.receive('BYE'), 200);
      await ends(call, 487);
    },
  },
  'cancelled in a queue': {
    share: 1,
    drops: true,
    not: ['within', 'across', 'link'],
    async play(parties) {
      const { call, invite } = await offered(parties);
      parties.callee.respond(invite, 486);
      await parties.caller.waits();
      call.cancel();
      await ends(call, 487);
    },
  },
  'given up, for the callee is busy': {
    share: 5,
    not: ['line'],
    async play(parties) {
      const { call, invite } = await offered(parties);
      parties.callee.respond(invite, 486);
      await giveUp(call);
    },
  },
  'refused by the callee': {
    share: 6,
    not: ['line'],
    async play(parties) {
      const { call, invite } = await ringing(parties);
      parties.callee.respond(invite, 603);
      await ends(call, 603);
    },
  },
  'given up, for nobody has that name': {
    share: 4,
    not: ['link', 'line'],
    play: async ({ caller, callee }) => giveUp(await caller.call({ ...callee, user: 'nobody' })),
  },
  'abandoned by the caller while it rings': {
    share: 4,
    drops: true,
    async play(parties) {
      const { invite } = await ringing(parties);
      parties.caller.close();
      await stopRinging(parties.callee, invite);
    },
  },
  'abandoned by the callee while it rings': {
    share: 4,
    drops: true,
    not: ['line'],
    async play(parties) {
      const { call } = await offered(parties);
      parties.callee.close();
      await giveUp(call);
    },
  },
  'abandoned by the caller in the call': { share: 2, slow: true, play: vanish('caller', 'callee') },
  'abandoned by the callee in the call': { share: 2, slow: true, play: vanish('callee', 'caller') },
  'abandoned without an ACK': {
    share: 1,
    slow: true,
    async play(parties) {
      const { caller, callee } = parties;
      callee.respond((await ringing(parties)).invite, 200, sdp('answer'));
      return () => Promise.all([caller, callee].map((phone) => until(phone, isBye)));
    },
  },
  'abandoned to ring out': { share: 1, slow: true, not: ['line'], play: leave(ringing, 408) },
  'abandoned without any response': { share: 1, slow: true, not: ['line'], play: leave(offered, 408) },
};
