/** The ways to a callee. Each keeps a pool of pairs of people, so that every message at a phone belongs to one call. */
import { DEFAULT_MODE } from '../../../shared/sealed-id/modes.ts';
import { guest, lineOf, member } from '../../home/links/testing/people.ts';
import { connectPhone } from '../phone.ts';

/** A scripted phone keeps every message, so it is replaced after this many calls. */
const CALLS_PER_PHONE = 20;

async function devices(from, to, serial) {
  const add = async (home) => home.domain.devices.addPhone((await home.addUser()).user);
  const [caller, callee] = [await add(from), await add(to)];
  const options = {
    transport: serial % 4 === 0 ? 'tcp' : 'ws',
    mode: serial % 5 === 0 ? DEFAULT_MODE : 'plain',
  };
  return {
    connectCaller: () => connectPhone(from, caller, options),
    connectCallee: () => connectPhone(to, callee, options),
  };
}

async function desk(home, lines) {
  const owner = await member(home);
  const line = lines && (await lineOf(owner));
  if (line) {
    await owner.stand(line.id, 'on_duty');
    lines.push(line.id);
  }
  const alias = line ? line.alias : await owner.link();
  return {
    connectCaller: () => guest(home, alias),
    connectCallee: () => connectPhone(home, owner.as, { transport: 'ws', mode: DEFAULT_MODE }),
  };
}

function pool(name, share, make) {
  const free = [];
  let serial = 0;
  function disconnect(pair) {
    for (const phone of [pair.caller, pair.callee]) phone?.close();
    Object.assign(pair, { caller: undefined, callee: undefined, calls: 0 });
  }
  return {
    name,
    share,
    async take() {
      const pair = free.shift() ?? { calls: 0, ...(await make(++serial)) };
      if (!pair.callee) {
        pair.callee = await pair.connectCallee();
        await pair.callee.register();
      }
      pair.caller ??= await pair.connectCaller();
      const { caller, callee } = pair;
      function giveBack(usable) {
        if (!usable || ++pair.calls >= CALLS_PER_PHONE) disconnect(pair);
        else if (caller.pass) {
          // A guest's pass is for one call.
          caller.close();
          pair.caller = undefined;
        }
        free.push(pair);
      }
      return { caller, callee, dial: () => (caller.pass ? caller.dial() : caller.call(callee)), giveBack };
    },
    close: () => free.splice(0).forEach(disconnect),
  };
}

/** `lines` gains the id of each line that is founded, all at the first home. */
export const routesBetween = ([here, there], lines) => [
  pool('across', 35, (serial) => devices(here, there, serial)),
  pool('across', 35, (serial) => devices(there, here, serial)),
  pool('within', 20, (serial) => devices(here, here, serial)),
  pool('link', 5, () => desk(there)),
  pool('line', 5, () => desk(here, lines)),
];
