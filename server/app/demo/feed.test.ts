import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { Feed, HISTORY_LENGTH } from './feed.ts';

test('a reader gets a bounded history and then what follows, each message as one event', async () => {
  const feed = new Feed();
  const messages = Array.from({ length: HISTORY_LENGTH + 5 }, (_, i) => `INVITE ${i}\r\n\r\ndata: v=0`);
  for (const message of messages) feed.publish(message);
  const reader = new PassThrough();
  feed.subscribe(reader);
  feed.publish('BYE');

  const events = (await text(reader.end())).split('\n\n').filter((event) => event.startsWith('data: '));
  expect(events.map((event) => JSON.parse(event.slice(6)).text)).toEqual([...messages.slice(5), 'BYE']);
});
