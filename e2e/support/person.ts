import { expect, type Locator, type Page } from '@playwright/test';
import type { Mode } from '../../shared/sealed-id/modes.ts';
import type { Invitation } from './cli.ts';

export const PASSWORD = 'a paperweight with coral inside';

/** A page of Playwright's or of Puppeteer's. */
export interface AnyPage {
  evaluate<Result, Argument>(
    run: (argument: Argument) => Result,
    argument?: NoInfer<Argument>,
  ): Promise<Awaited<Result>>;
}

/** A `Person` or a `PuppeteerPerson`. */
export type AnyPerson = Pick<Person, 'address' | 'press' | 'dial' | 'answer' | 'expectStatus'>;

/** Dials, has the other answer, and waits until both are connected. */
export async function connect(caller: AnyPerson, callee: AnyPerson): Promise<void> {
  await caller.dial(callee.address);
  await callee.answer();
  await Promise.all([caller.expectStatus('Connected'), callee.expectStatus('Connected')]);
}

/** Someone at a browser, who finds things on the page by their accessible names. */
export class Person {
  readonly page: Page;
  readonly address: string;

  constructor(page: Page, address: string) {
    this.page = page;
    this.address = address;
  }

  /** Accepts the invitation, and waits until the phone can be called. */
  static async join(page: Page, { address, inviteUrl }: Invitation, password = PASSWORD): Promise<Person> {
    const person = new Person(page, address);
    await page.goto(inviteUrl);
    await page.getByLabel('Password', { exact: true }).fill(password);
    const repeat = page.getByLabel('Repeat password', { exact: true });
    if (await repeat.isVisible()) await repeat.fill(password);
    await person.press('Create account');
    await person.expectStatus('Ready');
    return person;
  }

  /** On the sign-in screen. It does not wait for the outcome. */
  async signIn(user: string, password = PASSWORD): Promise<void> {
    await this.page.getByLabel('User name').fill(user);
    await this.page.getByLabel('Password').fill(password);
    await this.press('Sign in');
  }

  /** The same account in another browser. */
  async onDevice(page: Page): Promise<Person> {
    const other = new Person(page, this.address);
    await page.goto(new URL(this.page.url()).origin);
    await other.signIn(this.address);
    await other.expectStatus('Ready');
    return other;
  }

  /** One of the tabs, whatever its badge says. */
  tab(name: string): Locator {
    return this.page.getByRole('navigation').getByRole('button', { name });
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  press(name: string): Promise<void> {
    return this.button(name).click();
  }

  expectStatus(text: string): Promise<void> {
    const status = this.page.getByRole('status').filter({ hasText: text });
    return expect(status, `the status of ${this.address}`).toBeVisible();
  }

  /** Through the settings, whose names are the client's own and not part of the fixed interface. */
  async chooseMode(mode: Mode): Promise<void> {
    await this.press('Settings');
    const choice = this.page.getByRole('radio', { name: new RegExp(` ${mode}$`) });
    await choice.click();
    await expect(choice).toBeChecked();
    await this.press('Done');
  }

  async dial(address: string): Promise<void> {
    await this.page.getByRole('textbox', { name: 'Address', exact: true }).fill(address);
    await this.press('Call');
  }

  answer(): Promise<void> {
    return this.press('Answer');
  }

  call(callee: Person): Promise<void> {
    return connect(this, callee);
  }

  /** Waits until this phone and the others in the call can be called again. */
  async hangUp(...others: Person[]): Promise<void> {
    await this.press('Hang up');
    await Promise.all([this, ...others].map((person) => person.expectStatus('Ready')));
  }
}
