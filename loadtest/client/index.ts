/** The `client` scenario: what privacy and TLS cost the person who calls, in real Chromium. */

import { createHash, type X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { portsFrom } from '../../server/app/index.ts';
import { findChromium, launchChromium } from '../chromium.ts';
import { startEntry } from '../generator/entry.ts';
import type { Home } from '../generator/home.ts';
import { startHost } from '../generator/host.ts';
import { makeFolder } from '../generator/programs.ts';
import { withSetup } from '../generator/setup.ts';
import { atMost, type Goal, type ScenarioOptions } from '../scenario.ts';
import { firstLoadGoals, measureFirstLoad } from './first-load.ts';
import { hum } from './hum.ts';
import { measureInvites } from './invites.ts';
import { type ClientResult, nameOf } from './result.ts';
import { measureSetup } from './setup.ts';
import { measureWaits, ROUND_TRIP_MS } from './waits.ts';

const WITH_ENTRY = 1.15;
const OF_BASELINE = { answer: 0.6, change: 0.5 };

const NOTES = [
  "An INVITE is prepared by the client's own code: it verifies the domain's document, seals the names, writes the " +
    'request, and writes it again with the answer to a Digest challenge. Modes take turns in interleaved rounds. ' +
    'What is the same in every mode is left out: the network, storage, the WebRTC offer and the sealed hello.',
  'Connecting, registering and calling use the built client and one domain on loopback, over HTTP and WS or over ' +
    'HTTPS and WSS, in the default mode. Speech is encrypted and relayed in both. Each connection is the first of ' +
    "a new profile, so its TLS handshake is a full one; the server's key is pinned, and no chain is checked.",
  'Registering runs from opening the WebSocket to the 200. First audio runs from the first INVITE to the first ' +
    'audible sample at the caller, with a callee who answers at once. Only the caller is throttled.',
  `At a change of network, each browser is ${ROUND_TRIP_MS} ms of round trip from its home and its relay. All the flows of one fall ` +
    'silent, as behind a new NAT, and it is told nothing. Caller and callee take turns. The silence is the sound that ' +
    "Chromium had to make up, on the side that lost more. A call through an entry is held against the baseline's direct call.",
];

/** The hash by which Chromium is told to trust this server and no other. */
async function keyPinOf({ url, ca }: Pick<Home, 'url' | 'ca'>): Promise<string> {
  const socket = connect({ host: new URL(url).hostname, port: Number(new URL(url).port), ca });
  await once(socket, 'secureConnect');
  const { publicKey } = socket.getPeerX509Certificate() as X509Certificate;
  socket.destroy();
  return createHash('sha256')
    .update(publicKey.export({ type: 'spki', format: 'der' }))
    .digest('base64');
}

/** Each server here has the usual ports above its base, and that of HTTPS is the second. */
const portsAt = ({ url }: { url: string }) => portsFrom(Number(new URL(url).port) - 1);

function goalsOf({ entry, waits = [] }: Partial<ClientResult>): Goal[] {
  const againstBaseline = waits.flatMap((row) =>
    row.baseline
      ? atMost(OF_BASELINE[row.wait], `${nameOf(row)}, against the baseline`, row.baseline.ratio)
      : [],
  );
  return entry
    ? [
        atMost(WITH_ENTRY, 'Time to first audio through an entry, against without', entry.ratio),
        ...againstBaseline,
      ]
    : [];
}

export async function runClientScenario(options: ScenarioOptions): Promise<ClientResult> {
  findChromium();
  return withSetup(options, async (setup) => {
    options.progress('Starting a domain and Chromium');
    const host = await startHost(setup);
    const settings = { name: 'minitrue.test', accounts: 1, relay: true };
    const home = await host.start(settings);
    const otherHost = options.baseline ? await startHost(setup, options.baseline) : undefined;
    const otherHome = await otherHost?.start(settings);
    const microphone = join(await makeFolder(setup), 'hum.wav');
    await writeFile(microphone, hum());
    const hasRelay = home.opener === 'native';
    const entry = hasRelay ? await startEntry(setup, host) : undefined;
    const pins = await Promise.all([home, entry ?? [], otherHome ?? []].flat().map(keyPinOf));
    const trust = `--ignore-certificate-errors-spki-list=${pins.join()}`;
    const browser = await launchChromium(setup, microphone, [trust]);

    const origins = { withoutTls: `http://${home.host}:${home.ports.ws}`, withTls: home.url };
    const invites = await measureInvites(setup, browser, home, options);
    const baseline = otherHost && otherHome && { host: otherHost, ports: portsAt(otherHome) };
    const servers = entry && {
      home: { host, ports: portsAt(home) },
      entry: { host, ports: portsAt(entry), home: entry.home },
      baseline,
    };
    const calls = servers ? await measureWaits(setup, browser, servers, options) : { answerToSoundMs: null };
    const firstLoad = servers && (await measureFirstLoad(setup, browser, servers, options));
    return {
      chromium: browser.version(),
      ...invites,
      ...(await measureSetup(browser, { host, origins, hasRelay }, options)),
      ...calls,
      firstLoad,
      goals: [...goalsOf(calls), ...firstLoadGoals(firstLoad)],
      notes: NOTES,
      skipped: hasRelay
        ? []
        : ['Calls were not timed: their relay needs the native addon, which is not built.'],
    };
  });
}
