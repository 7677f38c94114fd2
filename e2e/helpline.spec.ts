/** A helpline's lead sets a line up, two volunteers join it, and guests call by day and by night. */
import { readFile } from 'node:fs/promises';
import { helpline } from './guest/fixture.ts';
import { checkScreen } from './support/axe.ts';
import { expect, Person, test } from './support/index.ts';

test.describe.configure({ mode: 'serial' });

const at = helpline();
let ann: Person;
let bob: Person;

const card = ({ page }: Person) => page.getByRole('region', { name: 'Night desk' });
const numbers = ({ page }: Person) => page.getByRole('region', { name: 'In an emergency' }).getByRole('link');
const open = (summary: string) => card(at.julia).getByText(summary, { exact: true }).click();

async function save(button: string) {
  await at.julia.press(button);
  await expect(at.julia.page.getByText('Saved. Guests see it')).toBeVisible();
}

test('the lead makes a line with texts, numbers and a fallback', async () => {
  const { julia } = at;
  const field = (name: string) => card(julia).getByLabel(name, { exact: true });
  const fallback = at.url;
  await julia.tab('Links').click();
  await julia.press('New line');
  await julia.page.getByLabel('Name of the line').fill('Night desk');
  await julia.page.getByLabel('Name that guests see').fill('Nightline');
  await julia.press('Make line');
  await card(julia).getByRole('button', { name: 'New link' }).click();
  await field('Label').fill('Leaflet');
  await julia.press('Make link');
  at.url = await card(julia).getByRole('textbox', { name: 'Link' }).inputValue();
  await card(julia).getByRole('button', { name: 'Share' }).click();

  await open('Texts and emergency numbers');
  await field('When the line is open').fill('We are here to listen.');
  await field('When it is closed or paused').fill('We are <b>closed</b>. You matter.');
  await field('When it is busy, or nobody answers').fill('Please hold on.');
  await julia.press('Add an emergency number');
  await field('Emergency number').fill('116 123');
  await field('Its name').fill('Crisis line');
  await field('Language of the texts').selectOption('Deutsch');
  await field('When it is closed or paused').fill('Wir haben geschlossen.');
  await field('Name of the fallback line').fill('the day desk');
  await field('Link of a fallback line').fill('javascript:alert(1)');
  await julia.press('Save the texts');
  await expect(card(julia)).toContainText('is not a full call link');
  await field('Link of a fallback line').fill(fallback);
  await save('Save the texts');
  await checkScreen(julia.page, 'line-texts');
  await open('Texts and emergency numbers');
});

test('the numbers stay on a page whose rest does not come', async () => {
  const guest = new Person(await at.newPage(), 'a guest');
  await guest.page.route('**/rest-*.js', (route) => route.abort());
  await guest.page.goto(at.url);
  await expect(guest.page.getByRole('alert')).toContainText('Part of this page has not loaded');
  await expect(numbers(guest)).toHaveText('Crisis line 116 123');
  await checkScreen(guest.page, 'guest-incomplete');
  await guest.page.close();
});

test('two volunteers open one code, and the lead approves both in one step', async () => {
  const { julia, home, newPage } = at;
  await open('Join with one code');
  await julia.press('Make a join code');
  const code = await julia.page.getByLabel('Join code').inputValue();
  await open('Join with one code');
  await julia.tab('Phone').click();
  const join = async (name: string) => Person.join(await newPage(), await home.addUser(name));
  [ann, bob] = await Promise.all([join('ann'), join('bob')]);
  for (const volunteer of [ann, bob]) {
    await volunteer.page.goto(code);
    if (volunteer === ann) await checkScreen(ann.page, 'join-offer');
    await volunteer.press('Ask to join');
    await expect(volunteer.page.getByText('You have asked to join a line')).toBeVisible();
  }
  await expect(julia.page.getByText('2 people ask to join your lines')).toBeVisible();
  await julia.press('Show');
  await checkScreen(julia.page, 'join-approval');
  await julia.press('Approve');
  for (const volunteer of [ann, bob]) await card(volunteer).getByLabel('On duty', { exact: true }).click();
  await expect(card(ann)).toContainText('3 members can be rung now');
});

test('"Do not disturb" and an owner end a duty, a closed tab is no cover, and the owner is told', async () => {
  const { julia } = at;
  await julia.tab('Phone').click();
  await julia.press('Do not disturb');
  await expect(card(julia).getByLabel('On duty', { exact: true })).not.toBeChecked();
  await card(julia).getByRole('listitem', { name: 'bob' }).getByRole('button', { name: 'End duty' }).click();
  await expect(card(bob).getByLabel('On duty', { exact: true })).not.toBeChecked();

  const page = ann.page.url();
  await ann.page.goto('about:blank');
  await expect(julia.page.getByText('“Night desk” is open, and nobody can be rung')).toBeVisible();
  await expect(card(julia).getByRole('listitem', { name: 'ann' })).toContainText('Cannot be rung');
  await checkScreen(julia.page, 'no-cover');
  const guest = await at.guest();
  await expect(guest.page.getByText('Nobody can answer just now.')).toBeVisible();
  await ann.page.goto(page);
  await expect(julia.page.getByText('is open, and nobody can be rung')).toBeHidden();
});

test('a guest who waits has the numbers, and stays through the member’s reload', async () => {
  const [prankster, first] = [await at.guest(), await at.guest()];
  await expect(first.page.getByText('Open now')).toBeVisible();
  await expect(first.page.getByText('We are here to listen.')).toBeVisible();
  await checkScreen(first.page, 'guest-open');
  await prankster.press('Write instead');
  await ann.answer();
  await prankster.expectStatus('Connected');
  await first.press('Call');
  await expect(first.page.getByText('Please hold on.')).toBeVisible();
  await expect(numbers(first)).toHaveAttribute('href', 'tel:116123');
  await checkScreen(first.page, 'guest-queue');
  await expect(card(bob)).toContainText(/One caller has waited for 0:\d\d/);
  await checkScreen(bob.page, 'shift');
  await checkScreen(ann.page, 'line-call');

  await ann.press('End and bar for an hour');
  await expect(prankster.page.getByRole('heading', { level: 1 })).toHaveText('The call has ended');
  await expect(numbers(prankster)).toBeVisible();
  await expect(ann.button('Answer')).toBeVisible();
  await ann.page.reload();
  await ann.answer();
  await first.expectStatus('Connected');
  await first.press('Hang up');
});

test('at night a guest sees that it is closed, in their language, and can leave a message', async () => {
  const { julia } = at;
  await julia.tab('Links').click();
  await open('Opening hours');
  await card(julia).getByLabel('Time zone').selectOption('UTC');
  const day = (name: string) => card(julia).getByRole('combobox', { name });
  await day('Monday').selectOption('Open at these times');
  await card(julia).getByLabel('From').fill('22:00');
  await card(julia).getByLabel('To', { exact: true }).fill('06:00');
  await julia.press('Use Monday’s hours for every day');
  for (const days of [0, 1]) {
    await julia.press('Add a holiday');
    const date = new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
    await card(julia).getByLabel('Closed all day on').last().fill(date);
  }
  await save('Save the hours');
  await checkScreen(julia.page, 'line-hours');

  const german = await at.guest(undefined, { locale: 'de' });
  await expect(german.page.getByText('Wir haben geschlossen.')).toBeVisible();
  const guest = await at.guest(undefined, { timezoneId: 'Asia/Tokyo' });
  await expect(guest.page.getByText(/^Closed now. It opens again on .* 9:00.AM GMT\+9/)).toBeVisible();
  await expect(guest.page.getByText('We are <b>closed</b>. You matter.')).toBeVisible();
  await expect(numbers(guest)).toHaveText('Crisis line 116 123');
  await expect(guest.button('Call')).toHaveCount(0);
  await checkScreen(guest.page, 'guest-closed');
  await guest.press('Leave a message');
  await guest.page.getByRole('textbox', { name: 'Message' }).fill('Please read this');
  await guest.press('Send');
  await expect(guest.page.getByRole('list', { name: 'Your words' })).toBeVisible();
  await guest.press('Back to the start');
  await guest.page.getByRole('link', { name: 'Try the day desk' }).click();
  await expect(guest.page.getByRole('heading', { level: 1 })).toHaveText('Talk to Night Line');
});

test('the figures are a chart and a CSV file', async () => {
  const { julia } = at;
  await open('Opening hours');
  await open('Figures');
  await expect(julia.page.getByRole('img', { name: 'Chart of the calls' })).toBeVisible();
  await checkScreen(julia.page, 'line-figures');
  const [download] = await Promise.all([julia.page.waitForEvent('download'), julia.press('Save as CSV')]);
  const [header, ...rows] = (await readFile(await download.path(), 'utf8')).trim().split('\r\n');
  expect(header).toMatch(
    /^day,offered,answered,abandoned,missed,out_of_hours,messages,average_wait_seconds,/,
  );
  // The test may run past midnight.
  const totals = [1, 2, 3, 4, 5, 6].map((cell) =>
    rows.reduce((sum, row) => sum + Number(row.split(',')[cell]), 0),
  );
  expect(totals).toEqual([2, 2, 0, 0, 2, 1]);
});
