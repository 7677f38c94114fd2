import { once } from 'node:events';
import { createServer } from 'node:http';
import { startPostgres, startRedis } from './servers.ts';

/** One PostgreSQL and one Redis for all files. They start when the first asks, so other runs pay nothing. */
export default async function setup({ provide }) {
  let started;
  const starter = createServer(async (_, response) => {
    started ??= Promise.all([startPostgres(), startRedis()]);
    const [postgres, redis] = await started;
    response.end(JSON.stringify({ postgres: postgres.socket, redis: redis.url }));
  });
  await once(starter.listen(0, '127.0.0.1'), 'listening');
  provide('servers', `http://127.0.0.1:${starter.address().port}`);
  return async () => {
    starter.close();
    starter.closeAllConnections();
    for (const server of (await started) ?? []) await server.close();
  };
}
