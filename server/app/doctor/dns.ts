import { isIP } from 'node:net';
import { certifiedNames } from '../../base/config/config.ts';
import { isLoopbackHost, isPublicAddress, isPublicName } from '../../base/network/address-guard.ts';
import { type Finding, fault, ok, type Subject, warning } from './finding.ts';

/** As this machine resolves them, which may differ from what the world is told. */
export async function checkNames({ domain: { config }, resolve }: Subject): Promise<Finding[]> {
  const reach = config.public;
  if (!reach) return [ok('There is no [public] section, so only this machine is served')];
  const ofHost = await resolve(reach.host);
  // A proxy has its own sockets.
  const isServed = (address: string) =>
    config.proxy || reach.bind === '::' || isIP(address) === isIP(reach.bind);

  async function check(name: string): Promise<Finding> {
    const addresses = await resolve(name);
    const text = `${name} is ${addresses.join(' and ')}`;
    if (addresses.length === 0)
      return fault(
        'dns_missing',
        `${name} does not resolve`,
        "Give it an A or AAAA record with this machine's outer address.",
      );
    if (isPublicName(name) && !addresses.every(isPublicAddress)) {
      const where = addresses.some(isLoopbackHost)
        ? 'Take it out of /etc/hosts'
        : 'Give it the outer address in DNS';
      return warning(
        'dns_private',
        `${text}, which the world cannot reach`,
        `${where}, or set relay.address to the outer address.`,
      );
    }
    const stray = addresses.find((address) => !isServed(address));
    if (stray)
      return fault(
        'dns_family',
        `${text}, but the server does not listen on IPv${isIP(stray)}`,
        'Set public.bind to "::", or remove that record.',
      );
    if (ofHost.length > 0 && !addresses.every((address) => ofHost.includes(address)))
      return warning('dns_elsewhere', `${text}, unlike ${reach?.host}`, `Make it a CNAME of ${reach?.host}.`);
    return ok(text);
  }
  return Promise.all(
    certifiedNames(config)
      .filter((name) => !isIP(name))
      .map(check),
  );
}
