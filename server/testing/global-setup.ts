import { once } from 'node:events';
import { createServer } from 'node:http';
import { startPostgres, startRedis } from './servers.ts';

/** One PostgreSQL and one Redis for all files. They start when the first asks, so other runs pay nothing. */
export default async function setup({ provide }) {
  let started;
  const desk = createServer(async (_, response) => {
    started ??= Promise.all([startPostgres(), startRedis()]);
    const [postgres, redis] = await started;
    response.end(JSON.stringify({ postgres: postgres.socket, redis: redis.url }));
  });
  await once(desk.listen(0, '127.0.0.1'), 'listening');
  provide('servers', `http://127.0.0.1:${desk.address().port}`);
  return async () => {
    desk.close();
    desk.closeAllConnections();
    for (const server of (await started) ?? []) await server.close();
  };
}
