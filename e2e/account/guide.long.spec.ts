/** Walks through the guide. With `SCREENSHOTS` set, it also remakes the guide's pictures. */
import { fileURLToPath } from 'node:url';
import { checkbox, expectText } from '../call-keys/screen.ts';
import { Domain, expect, Person, test } from '../support/index.ts';
import { rowsOf, written } from './fixture.ts';

test.use({ viewport: { width: 360, height: 700 } });

async function picture({ page }: Person, name: string) {
  if (!process.env.SCREENSHOTS) return;
  await page.mouse.move(0, 0);
  await page.evaluate(() => (document.activeElement as HTMLElement).blur());
  const path = fileURLToPath(new URL(`../../docs/images/guide-${name}.png`, import.meta.url));
  await page.screenshot({ path });
}

test('the screens of the guide', async ({ context, workspace }) => {
  const home = await Domain.start(workspace, 'minitrue.org');
  const join = async (name: string) => Person.join(await context.newPage(), await home.addUser(name));
  const [julia, winston] = [await join('julia'), await join('winston')];
  const type = (name: string, value: string) =>
    winston.page.getByRole('textbox', { name }).first().fill(value);
  await winston.page.getByRole('heading', { level: 1 }).click();
  await picture(winston, 'phone');

  await julia.tab('Contacts').click();
  await julia.press('Your contact link');
  const link = await julia.page.getByRole('code').innerText();
  await winston.tab('Contacts').click();
  const people = {
    'Mr Charrington': 'shop@proles.net',
    'O’Brien': 'obrien@miniluv.org',
    Syme: 'syme',
    Julia: link,
  };
  for (const [name, whom] of Object.entries(people)) {
    await winston.press('Add');
    await type('address', whom);
    await type('Name', name);
    await winston.press('Save contact');
  }
  await winston.press('Save as verified');
  await expect(winston.button('Add')).toBeVisible();
  await expect(rowsOf(winston)).toHaveCount(4);
  await picture(winston, 'contacts');

  await winston.press('Call Syme');
  await winston.expectStatus('Ringing');
  await written([winston], () => winston.hangUp());
  await julia.tab('Phone').click();
  await julia.dial(winston.address);
  await winston.expectStatus('Incoming call');
  await julia.hangUp(winston);
  await checkbox(julia, 'Show my name').check();
  await julia.dial(winston.address);
  await winston.expectStatus('Incoming call');
  await picture(winston, 'ringing');
  await winston.answer();
  await expect(winston.page.getByRole('timer')).toHaveText(/[4-9]$/);
  await picture(winston, 'call');
  await winston.hangUp(julia);
  await winston.tab('History').click();
  await expect(rowsOf(winston)).toHaveText([
    /Julia Incoming · 0:/,
    /Hidden caller Missed/,
    /Syme Not answered/,
  ]);
  await picture(winston, 'history');

  await winston.tab('Links').click();
  await winston.press('New link');
  await type('Label', 'Tip line poster');
  await winston.press('Make link');
  await expectText(winston, 'Does not expire');
  await picture(winston, 'links');
  await julia.page.goto(await winston.page.getByRole('textbox', { name: 'Link' }).inputValue());
  await julia.button('Call').waitFor();
  await picture(julia, 'guest');
});
