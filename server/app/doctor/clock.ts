import { hostOfUrl } from '../../base/network/address-guard.ts';
import { describeJump, isAlarming, JUMP_ADVICE, readClockRecord } from '../service/trusted-date.ts';
import { type Finding, fault, ok, type Subject, skipped, warning } from './finding.ts';
import { get, placeOf } from './probes.ts';

/** A TURN credential lasts two minutes on a relay's clock, and a signed request five on a peer's. */
const SECONDS = { warning: 10, fault: 60 };

/** By the `Date` (RFC 9110 section 6.6.1) of servers that the operator has named. No other is asked. */
export async function checkClock(subject: Subject, references: string[]): Promise<Finding[]> {
  const findings = await Promise.all(references.map((reference) => compare(subject, new URL(reference))));
  const known = [
    ...(await checkJump(subject.domain.folder)),
    ...findings.filter((finding) => finding !== undefined),
  ];
  if (known.length > 0) return known;
  return [
    skipped('clock_unknown', 'No peer or CA has told the time', 'Give --clock the URL of any web server.'),
  ];
}

/** A jump that the server has seen, and does not believe yet. */
export async function checkJump(folder: string): Promise<Finding[]> {
  const jump = (await readClockRecord(folder))?.jump;
  return jump && isAlarming(jump.seconds)
    ? [warning('clock_jump', describeJump(jump.seconds), JUMP_ADVICE)]
    : [];
}

async function compare(subject: Subject, url: URL): Promise<Finding | undefined> {
  const [address] = await subject.resolve(hostOfUrl(url));
  if (!address) return undefined;
  // A server that does not answer is another check's finding.
  const answer = await get(subject, { ...placeOf(url, address), unverified: true }, url).catch(
    () => undefined,
  );
  const ahead = Math.round((Date.now() - Date.parse(answer?.date ?? '')) / 1000);
  if (Number.isNaN(ahead)) return undefined;
  const apart = Math.abs(ahead);
  if (apart < SECONDS.warning) return ok(`It agrees with that of ${url.host}`);
  return (apart < SECONDS.fault ? warning : fault)(
    'clock_skew',
    `It is ${apart} s ${ahead > 0 ? 'ahead of' : 'behind'} that of ${url.host}`,
    'Run "timedatectl set-ntp true" on whichever machine is wrong.',
  );
}
