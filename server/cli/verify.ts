import type { Command } from 'commander';
import type { Difference } from '../app/verify/index.ts';
import { readAuthorities } from '../base/certificates/certificates.ts';
import { OperatorError } from '../base/errors.ts';
import { hostOfUrl, isLoopbackHost } from '../base/network/address-guard.ts';
import { type CommonOptions, print, subcommand } from './command.ts';

/** The error does not repeat the text, which may be a link with a secret. */
function siteOf(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopbackHost(hostOfUrl(url)))) return url;
  throw new OperatorError('Give a URL that begins with https://, or with http:// for a loopback address.');
}

/** A header that a proxy changes is on every file, so equal differences are written once. */
function textOf(differences: Difference[]): string {
  const groups = new Map<string, string[]>();
  for (const { path, part, expected, found, askedAs } of differences) {
    const key = `  expected  ${expected ?? 'none'}\n  found     ${found ?? 'none'}\n  asked as  ${askedAs}`;
    const heading = `The ${part} differs.\n${key}`;
    groups.set(heading, [...(groups.get(heading) ?? []), `  at        ${path}`]);
  }
  return [...groups].map(([heading, paths]) => [heading, ...paths].join('\n')).join('\n\n');
}

export function addVerifyCommand(program: Command): void {
  subcommand(program, 'verify <url>', "compare the client that a site serves with this release's")
    .option('--ca <file>', "a private CA that has issued the site's certificate")
    .action(async (url: string, options: CommonOptions & { ca?: string }) => {
      const site = siteOf(url);
      const { readManifest, verifySite } = await import('../app/verify/index.ts');
      const manifest = await readManifest();
      const result = await verifySite(site, manifest, await readAuthorities('.', options.ca, '--ca'));
      const { differences, requests, complete } = result;
      const same =
        `${site.origin} answered all ${requests} requests as this release does.\n` +
        'This cannot show what it serves to someone else, or at another time.';
      print(
        options,
        { site: site.origin, version: manifest.version, ...result },
        textOf(differences) || same,
      );
      if (differences.length === 0) return;
      const count = `${complete ? '' : 'at least '}${differences.length}`;
      throw new OperatorError(
        `${site.origin} differs from this release in ${count} ${differences.length === 1 ? 'place' : 'places'}. ` +
          'Ask its operator which release it runs, and what their proxy changes.',
      );
    });
}
