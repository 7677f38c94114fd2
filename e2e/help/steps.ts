import { recordPlayback } from '../speech/record.ts';
import { SAMPLE_RATE } from '../speech/similarity.ts';
import { expect, type Person } from '../support/index.ts';

export const shown = ({ page }: Person, words: string) => page.getByText(words).first();

/** With "Call", it uses only the names of the fixed interface. It ends when the newcomer is connected. */
export async function addPerson(helper: Person, newcomer: Person, role?: string, button = 'Call') {
  await helper.press('Add a person');
  if (role) await helper.page.getByLabel('The others see them as').selectOption({ label: role });
  await helper.page.getByRole('textbox', { name: 'Address' }).fill(newcomer.address);
  await helper.press(button);
  await newcomer.answer();
  await Promise.all([helper, newcomer].map((person) => person.expectStatus('Connected')));
}

/** The loudest sample that the page plays in a time longer than any pause of the test's speech. */
export async function peakAt({ page }: Person): Promise<number> {
  const take = { milliseconds: 1300, sampleRate: SAMPLE_RATE };
  const heard: number[] = JSON.parse(await page.evaluate(recordPlayback, take));
  expect(heard.length, 'samples played').toBeGreaterThan(SAMPLE_RATE / 2);
  return heard.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
}
