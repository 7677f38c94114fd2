/** npm runs this before it packs, which it also does to install from a git URL. */
import { installAndBuild } from './lib/parts.js';
import { Failure, main } from './lib/shell.js';
import { checkNode, rustObstacle } from './lib/tools.js';

await main(async () => {
  const command = process.env.npm_command;
  // It also runs after these, which the other scripts call, or which follow a build.
  if (command === 'ci' || command === 'exec') return;
  checkNode();
  const obstacle = rustObstacle();
  if (obstacle && (command === 'pack' || command === 'publish'))
    throw new Failure(`A tarball must carry the native addon, but ${obstacle}.`);
  await installAndBuild();
});
