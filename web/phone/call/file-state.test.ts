import { expect, test } from 'vitest';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { CallFiles } from './call-files.ts';
import { step } from './call-machine.ts';
import { newCall } from './call-state.ts';

const said = (from, message) => ({ type: 'message', from, message });
const offer = (key, from = 'there') => said(from, { type: 'file', key, name: 'a', size: 1 });
const status = (key, status, from) => said(from, { type: 'file-status', key, status });
const run = (...events) =>
  events.reduce(([call], event) => step(call, event, 1), [newCall('incoming', {}, 'plain')]);
const statuses = (...events) => run(...events)[0].inCall.files.map((file) => file.status);

test('the sender can neither accept their own file nor replace an open offer', () => {
  expect(statuses(offer('a'), status('a', 'accepted', 'there'), status('a', 'done', 'here'))).toEqual([
    'offered',
  ]);
  const [call, action] = run(offer('a'), offer('b'));
  expect([call.inCall.files.length, action.message]).toEqual([
    1,
    { type: 'file-status', key: 'b', status: 'stopped' },
  ]);
  expect(statuses(offer('a'), status('a', 'stopped', 'there'), status('a', 'accepted', 'here'))).toEqual([
    'stopped',
  ]);
});

test('offers are limited, and the end of the call stops what is under way', () => {
  const many = Array.from({ length: 60 }, (_, i) => [
    offer(`${i}`),
    status(`${i}`, 'stopped', 'here'),
  ]).flat();
  expect(statuses(...many)).toHaveLength(CLIENT_LIMITS.fileOffers);
  expect(statuses(...many, offer('own', 'here'), { type: 'ended', cause: 'there' })).toEqual(['stopped']);
});

test('nothing leaves before it is accepted, and a chunk that was changed is refused', async () => {
  const chunks = [];
  const sides = [0, 1].map((side) => {
    const call = {
      state: newCall('incoming', {}, 'plain'),
      dispatch(event) {
        [call.state] = step(call.state, event, 1);
      },
    };
    function send(message) {
      call.dispatch(said('here', message));
      sides[1 - side].call.dispatch(said('there', message));
      return true;
    }
    return { call, files: new CallFiles(call, { send, sendChunk: (chunk) => chunks.push(chunk) > 0 }) };
  });
  const [sender, receiver] = sides;
  const sending = sender.files.offer({ name: 'a', content: new Blob(['x'.repeat(20_000)]) });
  await new Promise((resolve) => setTimeout(resolve, 150));
  expect(chunks).toEqual([]);
  receiver.files.accept(receiver.call.state.inCall.files[0]);
  await sending;
  await expect(receiver.files.receive(chunks[1])).rejects.toThrow('tampered');
  for (const chunk of chunks) await receiver.files.receive(chunk);
  expect(await receiver.call.state.inCall.files[0].content.text()).toBe('x'.repeat(20_000));
  expect(sender.call.state.inCall.files[0].status).toBe('done');
});
