/** `npm start [-- options]`: installs and builds what is missing, then runs `sotto start`. */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CLI, installAndBuild } from './lib/parts.js';
import { main, ROOT } from './lib/shell.js';
import { checkNode } from './lib/tools.js';

await main(async () => {
  checkNode();
  await installAndBuild();
});

// This process becomes the command, so signals and the exit code need no relay, and no child can be orphaned.
const cli = join(ROOT, 'dist', CLI);
process.argv.splice(1, 1, cli, 'start');
await import(pathToFileURL(cli).href);
