/** `npm run build [-- server web addon]`: brings `dist/`, or the named parts of it, up to date. */
import { build } from './lib/parts.js';
import { main } from './lib/shell.js';
import { checkNode } from './lib/tools.js';

await main(async () => {
  checkNode();
  const names = process.argv.slice(2);
  await build(names.length > 0 ? names : undefined);
});
