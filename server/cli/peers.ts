import type { Command } from 'commander';
import { readText } from '../base/files.ts';
import type { PeerOptions } from '../home/federation/peers.ts';
import { type CommonOptions, print, subcommand, withDomain } from './command.ts';

export function addPeerCommands(program: Command): void {
  const peer = program.command('peer').description('manage the way to other domains');

  subcommand(peer, 'add <domain>', 'say how to reach a domain, in place of public DNS and public CAs')
    .requiredOption('--url <url>', "the base URL under which the domain's document is")
    .option('--via <sip-uri>', 'the next hop to it')
    .option('--ca <file>', 'its private CA, which is trusted for the next hop too')
    .action((name: string, options: CommonOptions & PeerOptions) =>
      withDomain(options, async ({ peers }) => {
        const ca = options.ca === undefined ? undefined : await readText(options.ca);
        const { domain, url, via } = await peers.add(name, { url: options.url, via: options.via, ca });
        print(options, { domain, url, via }, `${domain} is a peer.`);
      }),
    );
}
