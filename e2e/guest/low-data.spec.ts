import { checkScreen } from '../support/axe.ts';
import { expect, type Person, test } from '../support/index.ts';
import { helpline } from './fixture.ts';

const line = helpline();

function onCellular(): void {
  Object.defineProperty(navigator, 'connection', {
    value: Object.assign(new EventTarget(), { type: 'cellular' }),
  });
}

/** What the encoder was last told. */
const frameMs = ({ page }: Person) =>
  page.evaluate(() => window.connections.at(-1)?.remoteDescription?.sdp.match(/a=ptime:(\d+)/)?.[1]);

test('a guest on a cellular connection uses less data both ways, unless they clear the box', {
  tag: '@long',
}, async () => {
  const guest = await line.guest(onCellular);
  const box = guest.page.getByLabel('Use less data');
  await expect(box).toBeChecked();
  await checkScreen(guest.page, 'low-data');
  await line.connect(guest);
  for (const person of [guest, line.julia]) await expect.poll(() => frameMs(person)).toBe('60');
  await guest.press('Hang up');

  await box.uncheck();
  await line.connect(guest, 'Call again');
  expect([await frameMs(guest), await frameMs(line.julia)]).toEqual(['20', '20']);
  await guest.press('Hang up');
  await expect(box).not.toBeChecked();
  await line.julia.press('Settings');
  await checkScreen(line.julia.page, 'low-data-settings');
});
