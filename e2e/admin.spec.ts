import { readFile } from 'node:fs/promises';
import { ADMIN_ROUTES } from '../shared/api/admin.ts';
import { checkScreen } from './support/axe.ts';
import { Domain, expect, test } from './support/index.ts';

const csv = (text: string) => ({
  name: 'people.csv',
  mimeType: 'text/csv',
  buffer: Buffer.from(text, 'latin1'),
});

test('an operator manages users on the admin page, by keyboard', async ({ workspace, page }) => {
  const domain = await Domain.start(workspace, 'minitrue.test');
  const { keyboard } = page;
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const dialog = page.getByRole('dialog');
  const row = (user: string) =>
    page.getByRole('listitem').filter({ has: page.getByText(user, { exact: true }) });
  const invitationWorks = async (inviteUrl: string) => {
    const body = JSON.stringify({ token: inviteUrl.split('=')[1] });
    return (await fetch(`${domain.url}/api/v1/invitations/lookup`, { method: 'POST', body })).ok;
  };
  /** The focus starts on Cancel. */
  async function confirm(name: string) {
    await button(name).press('Enter');
    await expect(button('Cancel')).toBeFocused();
    await keyboard.press('Tab');
    await keyboard.press('Enter');
  }

  let token = '';
  await test.step('it is off until there is a token, and opens only to that', async () => {
    for (const path of ['/admin', '/admin/', '/admin/index.html']) {
      expect((await fetch(domain.url + path)).status).toBe(404);
    }
    const made = await domain.run<{ url: string; token: string }>('admin', 'token');
    token = made.token;
    await page.goto(made.url);
    await expect(page.getByLabel('Admin token')).toBeFocused();
    await keyboard.insertText('gue ss ☃');
    await keyboard.press('Enter');
    await expect(page.getByRole('alert')).toContainText('That token does not work');
    await checkScreen(page, 'admin-locked');
    await page.getByLabel('Admin token').fill(` ${token} `);
    await keyboard.press('Enter');
    await expect(page.getByRole('status')).toHaveText('Running');
    expect(JSON.stringify(await page.context().storageState())).not.toContain(token);
  });

  let link = '';
  await test.step('invite', async () => {
    await page.getByLabel('User name').fill('Smith');
    await keyboard.press('Enter');
    await expect(dialog).toHaveAccessibleName('Invitation for smith@minitrue.test');
    link = await dialog.getByLabel('Link').inputValue();
    expect(await invitationWorks(link)).toBe(true);
    await checkScreen(page, 'admin-invitation');
    await keyboard.press('Escape');
    await expect(page.getByLabel('User name')).toBeFocused();
  });

  await test.step('import: all or nothing, with row numbers', async () => {
    const file = page.getByLabel('spreadsheet');
    await file.setInputFiles(csv('Staff\n\nName;User\nJulia;julia\nTom;tom parsons\nWinston;smith\n'));
    await button('Import').press('Enter');
    await expect(page.getByText('Row 5: That is not a user name')).toBeVisible();
    await expect(page.getByText('Row 6: The user exists')).toBeVisible();
    await expect(row('julia')).toHaveCount(0);
    await checkScreen(page, 'admin-import-refused');

    await file.setInputFiles(csv(`user,name\njulia\n+4420,Zoë\n${'long'.repeat(12)}\n`));
    await button('Import').press('Enter');
    const download = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Save the invitations' }).press('Enter');
    expect(await readFile(await (await download).path(), 'latin1')).toMatch(
      /\n'\+4420@minitrue\.test,http\S+,Zoë\r/,
    );
    await expect(row('julia')).toContainText('Invited');
  });

  await test.step('disable and enable', async () => {
    await confirm('Disable smith@minitrue.test');
    await expect(button('Enable smith@minitrue.test')).toBeFocused();
    await expect(row('smith')).toContainText('Disabled');
    expect(await invitationWorks(link)).toBe(false);
    await checkScreen(page, 'admin');
    await confirm('Enable smith@minitrue.test');
    await expect(row('smith')).toContainText('Invited');
  });

  await test.step('reset', async () => {
    await confirm('Reset smith@minitrue.test');
    const next = await dialog.getByLabel('Link').inputValue();
    expect([await invitationWorks(link), await invitationWorks(next)]).toEqual([false, true]);
    await keyboard.press('Escape');
    await expect(button('Reset smith@minitrue.test')).toBeFocused();
  });

  await test.step('find and remove, after a question', async () => {
    await page.getByLabel('Find a user').fill('JUL');
    await expect(row('smith')).toHaveCount(0);
    await button('Remove julia@minitrue.test').press('Enter');
    await checkScreen(page, 'admin-question');
    await keyboard.press('Escape');
    await confirm('Remove julia@minitrue.test');
    await expect(page.getByText('No user has that name.')).toBeVisible();
    await expect(page.getByRole('heading', { name: 'Users' })).toBeFocused();
  });

  await test.step('a long list is paged, and follows changes made elsewhere', async () => {
    const names = Array.from({ length: 26 }, (_, index) => `prole${10 + index}`);
    await page.setViewportSize({ width: 1100, height: 800 });
    await page.getByLabel('Find a user').fill('');
    await button('Disable smith@minitrue.test').press('Enter');
    await fetch(domain.url + ADMIN_ROUTES.import, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'text/csv' },
      body: ['user', ...names].join('\n'),
    });
    await expect(page.getByText('Page 1 of 2')).toBeVisible();
    await expect(button('Cancel')).toBeFocused();
    // The row that opened the dialog is now on the second page.
    await keyboard.press('Escape');
    await expect(page.getByRole('heading', { name: 'Users' })).toBeFocused();
    await page.evaluate(() => scrollTo(0, 0));
    await expect(button('Invite')).toBeInViewport({ ratio: 1 });
    await checkScreen(page, 'admin-paged');

    await button('Next page').press('Enter');
    await expect(row('smith')).toBeVisible();
    await expect(button('Next page')).toBeFocused();
    await page.getByLabel('Find a user').fill('prole10@minitrue.test');
    await expect(page.getByRole('listitem')).toHaveText([/^prole10/]);
  });

  await test.step('it shows the load, and locks when it is turned off', async () => {
    await expect(page.getByRole('definition').filter({ hasText: '%' })).toBeVisible();
    await domain.run('admin', 'off');
    await expect(page.getByRole('alert')).toContainText('The admin page is off');
    await expect(page.getByLabel('Admin token')).toBeVisible();
  });
});
