/** Goes through each entry as a browser would: to its page, in a channel to this home, and through its relay. */
import { WebSocket } from 'ws';
import { z } from 'zod';
import { CHANNEL_PROTOCOL, channelUrlOf, type PinnedHome } from '../../../shared/api/entry.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { ENTRY_LIMITS } from '../../../shared/base/limits.ts';
import { Channel } from '../../../shared/entry/channel.ts';
import { hostOfUrl } from '../../base/network/address-guard.ts';
import { newChannelSource } from '../../base/network/channel-sources.ts';
import { channelKeysOf } from '../../home/keys/channel-keys.ts';
import type { Member, Plan } from '../../home/relay-plan/model.ts';
import { planFor, routeTo } from '../../home/relay-plan/topology.ts';
import type { RelayCoordinator } from '../../relay/coordinator.ts';
import { asWarning, type Finding, fault, ok, type Subject, warning } from './finding.ts';
import { get, type Place, placeOf, unreachable, visiting } from './probes.ts';
import { trials } from './relays.ts';

const listing = z.object({
  homes: z.array(z.object({ domain: z.string(), key: z.string() })),
  relayUrls: z.array(z.string()),
});

const ASK_AGAIN = 'Remove it with "sotto relay remove", add it again, and give its operator the new token.';

export async function checkEntries(subject: Subject, coordinator: RelayCoordinator): Promise<Finding[]> {
  const plan = await subject.domain.relays.plan();
  const checks = plan.members.map((member) =>
    member.entry ? checkEntry(subject, coordinator, plan, member) : [],
  );
  return (await Promise.all(checks)).flat();
}

async function checkEntry(subject: Subject, coordinator: RelayCoordinator, plan: Plan, member: Member) {
  const { config, keys } = subject.domain;
  const url = new URL(ROUTES.service, member.entry);
  const what = `The entry ${member.name}`;
  const addresses = await subject.resolve(hostOfUrl(url));
  const address = addresses.find((one) => !one.includes(':')) ?? addresses[0];
  if (!address)
    return [fault('dns_missing', `${url.hostname} does not resolve`, "Tell the entry's operator.")];
  const place = placeOf(url, address);
  let answer: string;
  try {
    answer = (await get(subject, place, url)).body;
  } catch (error) {
    return [unreachable(what, place, error)];
  }

  const home = { domain: config.domain, key: (await channelKeysOf(keys)).publicKey };
  const { homes = [], relayUrls = [] } = listingIn(answer) ?? {};
  if (!homes.some(({ domain, key }) => domain === home.domain && key === home.key))
    return [fault('entry_unlisted', `${what} does not list this domain with its key`, ASK_AGAIN)];

  const findings = [
    (await carries(subject, place, url.origin, home))
      ? ok(`A request went through ${member.name} at ${url.origin}`)
      : fault(
          'entry_closed',
          `${what} opens no channel to this server`,
          `Let it reach this server's HTTPS, with WebSockets. ${ASK_AGAIN}`,
        ),
  ];
  if (homes.length === 1) {
    const remedy =
      'Whoever sees a visit to it can guess whom it is for. Choose an entry that serves several.';
    findings.push(warning('entry_alone', `${what} serves no other home`, remedy));
  }
  if (!routeTo(planFor(plan, member), config.domain)) {
    const remedy = `Link it to an exit with "sotto relay link", let in that exit's UDP port for links, and leave relay.longest_path at ${ENTRY_LIMITS.longestPath}.`;
    return [...findings, fault('relay_isolated', `${what} does not reach an exit`, remedy)];
  }
  const relay = relayAt(member, relayUrls);
  const login = async () => {
    const applicant = { asker: newChannelSource(member.name), holder: 'doctor' };
    return (await coordinator.grant({ domain: config.domain }, applicant)).access[0]?.call;
  };
  const isSinglePort = relay.tls?.port === place.port;
  return [...findings, ...(await trials(subject, relay, login, isSinglePort ? asWarning : undefined))];
}

function listingIn(answer: string) {
  try {
    return listing.parse(JSON.parse(answer));
  } catch {
    return undefined;
  }
}

/** The entry chooses its own ports. */
function relayAt(member: Member, urls: string[]): Member {
  const find = (scheme: string) =>
    urls.map((url) => new RegExp(`^${scheme}:\\[?([^\\]]+)\\]?:(\\d{1,5})\\?`).exec(url)).find(Boolean);
  const [plain, secure] = [find('turn'), find('turns')];
  return {
    ...member,
    ports: { ...member.ports, turn: Number(plain?.[2] ?? member.ports.turn) },
    tls: secure ? { name: secure[1] as string, port: Number(secure[2]) } : undefined,
  };
}

const carries = (subject: Subject, place: Place, origin: string, home: PinnedHome): Promise<boolean> =>
  visiting(subject, place, async (socket) => {
    const options = { createConnection: () => socket };
    const channel = new Channel(
      new WebSocket(channelUrlOf(origin, home.domain), CHANNEL_PROTOCOL, options),
      home,
    );
    const answer = await channel.ask({ method: 'GET', path: ROUTES.service });
    channel.close();
    return answer?.status === 200;
  }).catch(() => false);
