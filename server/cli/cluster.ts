import type { Command } from 'commander';
import { readConfig } from '../base/config/config.ts';
import { type CommonOptions, print, subcommand } from './command.ts';

export function addClusterCommands(program: Command): void {
  const cluster = program.command('cluster').description('run a domain on several machines');
  subcommand(cluster, 'move', 'move all data from SQLite to the PostgreSQL database under [cluster]').action(
    async (options: CommonOptions) => {
      const config = await readConfig(options.data);
      const { readKeys } = await import('../home/keys/keys-file.ts');
      const { moveToPostgres } = await import('../app/cluster/move.ts');
      const moved = await moveToPostgres(options.data, config, await readKeys(options.data));
      const counts = Object.values(moved.tables);
      const rows = counts.reduce((sum, count) => sum + count, 0);
      const text = `Moved ${rows} rows of ${counts.length} tables. Delete ${moved.kept} once the nodes work.`;
      print(options, moved, text);
    },
  );
}
