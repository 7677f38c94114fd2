import { afterAll, beforeAll, vi } from 'vitest';
import { startHome } from '../../../../server/testing/home.ts';
import { newWords } from '../../../../shared/messages/words.ts';
import { personAt } from '../../links/testing/people.ts';
import { Sending } from '../sending.ts';

const { fetch } = globalThis;

/** A home for a file's tests, which the client's `fetch` leads to. With `cluster`, requests go to two nodes in turn. */
export function homeForTests(settings = '', cluster = undefined) {
  const made = { home: undefined, nodes: [], meddle: undefined };
  let requests = 0;
  beforeAll(async () => {
    made.home = await startHome('minitrue.test', settings, cluster);
    made.nodes = cluster ? [made.home, await made.home.addNode()] : [made.home];
    vi.stubGlobal('fetch', (path, options) => {
      const pass = () => fetch(new URL(path, made.nodes[requests++ % made.nodes.length].url), options);
      return made.meddle?.(path, options, pass) ?? pass();
    });
  });
  afterAll(async () => {
    for (const node of made.nodes.toReversed()) await node.close();
  });
  return made;
}

export async function ownerOfLink(home) {
  const owner = await personAt(home);
  await owner.data.addLink('Poster', '');
  await owner.inbox();
  return { owner, link: owner.data.overview.links[0] };
}

/** Gives the guest's words. */
export async function leave(link, text, { words = newWords(), files = [], onProgress = () => {} } = {}) {
  const attachments = files.map((bytes) => ({ name: 'tip.pdf', content: new Blob([bytes]) }));
  await new Sending(link, new AbortController().signal, onProgress).send({ text, attachments }, words);
  return words;
}

export const textsIn = ({ state }) =>
  state.conversations.map(({ items }) => items.map((item) => item.text ?? item.reply)).sort();
