import { expect, type Page } from '@playwright/test';
import { statisticsOf } from '../location/browser.ts';

/** A fifth of a second at 48 kHz. */
const SOME_SAMPLES = 9600;

/** What the page has played that was not made up for lost frames, and the path in use. */
async function hearingOf(page: Page) {
  const all = await statisticsOf(page);
  const byId = (id: string) => all.find((statistic) => statistic.id === id);
  const transport = all.find(({ type }) => type === 'transport');
  const pair = byId(transport?.selectedCandidatePairId);
  const sound = all.find(({ type, kind }) => type === 'inbound-rtp' && kind === 'audio') ?? {};
  return {
    played: sound.totalSamplesReceived - sound.concealedSamples,
    pair: pair?.id,
    local: byId(pair?.localCandidateId),
  };
}

/** The DTLS peer's certificate, and the four words. */
const peerOf = (page: Page) =>
  page.evaluate(() => {
    const { lastConnection } = window as unknown as { lastConnection: RTCPeerConnection };
    const [certificate] = lastConnection.sctp?.transport.getRemoteCertificates() ?? [];
    return {
      certificate: new Uint8Array(certificate ?? []).join(),
      words: document.querySelector('.words')?.textContent,
    };
  });

export async function expectSound(page: Page): Promise<void> {
  const { played } = await hearingOf(page);
  const now = async () => (await hearingOf(page)).played;
  await expect.poll(now, { intervals: [100] }).toBeGreaterThan(played + SOME_SAMPLES);
}

export async function expectPicture(page: Page): Promise<void> {
  const decoded = async () =>
    Math.max(...(await statisticsOf(page)).map(({ framesDecoded = 0 }) => framesDecoded));
  await expect.poll(decoded, { intervals: [100] }).toBeGreaterThan(await decoded());
}

/**
 * Runs `change`, and gives the seconds from its end until every page has played a fifth of a second on a new
 * relayed path, from the same DTLS peer and under the same four words.
 */
export async function survive(pages: Page[], change: () => unknown): Promise<number> {
  const before = await Promise.all(pages.map(hearingOf));
  const peers = await Promise.all(pages.map(peerOf));
  expect(peers.flatMap(Object.values).every(Boolean)).toBe(true);
  await change();
  const began = performance.now();
  await Promise.all(
    pages.map(async (page, i) => {
      // The side that has not moved may keep its port.
      const pair = async () => (await hearingOf(page)).pair ?? before[i]?.pair;
      await expect.poll(pair, { intervals: [100] }).not.toBe(before[i]?.pair);
      await expectSound(page);
      await expect(page.getByRole('status')).toHaveText('Connected');
    }),
  );
  const seconds = (performance.now() - began) / 1000;
  const after = await Promise.all(pages.map(hearingOf));
  // Its type may be `prflx`, since the other side knows it by another alias.
  expect(after).toMatchObject(pages.map(() => ({ local: { relayProtocol: expect.any(String) } })));
  expect(await Promise.all(pages.map(peerOf))).toEqual(peers);
  return seconds;
}
