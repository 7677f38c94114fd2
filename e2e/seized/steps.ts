import type { Page } from '@playwright/test';
import { type Domain, expect, type Invitation, Person } from '../support/index.ts';

export const LOCK_PASSWORD = 'walnut trombone glacier ninety';
export const EVERY_KIND = ['credentials', 'key', 'name', 'vault'];

/** A passkey needs a host's name. */
export const byName = (url: string): string => url.replace('127.0.0.1', 'localhost');

export async function join(page: Page, home: Domain, name: string): Promise<Person> {
  const { address, inviteUrl }: Invitation = await home.addUser(name);
  return Person.join(page, { address, inviteUrl: byName(inviteUrl) });
}

export async function signOut(person: Person): Promise<void> {
  await person.tab('Settings').click();
  await person.press('Sign out');
  await expect(person.page.getByRole('alert')).toContainText('erased');
}

export async function setLock(person: Person): Promise<void> {
  await person.tab('Settings').click();
  await person.press('Lock with a password');
  await person.page.getByLabel('Password of the lock').fill(LOCK_PASSWORD);
  await person.page.getByLabel('Repeat it').fill(LOCK_PASSWORD);
  await person.press('Set the lock');
  await expect(person.button('Lock now')).toBeVisible();
}

export async function unlock(person: Person, password = LOCK_PASSWORD): Promise<void> {
  await person.page.getByLabel('Password of the lock').fill(password);
  await person.press('Unlock');
}

/** Also hidden elements must name nobody. */
export async function expectLocked({ page }: Person): Promise<void> {
  await expect(page.getByRole('heading', { name: 'Sotto is locked' })).toBeVisible();
  expect(await page.content()).not.toContain('minitrue');
}

export async function addAuthenticator(page: Page, hasPrf: boolean) {
  const session = await page.context().newCDPSession(page);
  await session.send('WebAuthn.enable');
  const { authenticatorId } = await session.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      ctap2Version: 'ctap2_1',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
      hasPrf,
    },
  });
  return {
    verify: (isUserVerified: boolean) =>
      session.send('WebAuthn.setUserVerified', { authenticatorId, isUserVerified }),
    remove: () => session.send('WebAuthn.removeVirtualAuthenticator', { authenticatorId }),
  };
}
