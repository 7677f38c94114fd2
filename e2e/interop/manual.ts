import { readFile } from 'node:fs/promises';

/** The block of a page in `docs/` that begins with the comment `# <name>`, so that the manual's is what is tested. */
export async function fromManual(page: string, name: string): Promise<string> {
  const text = await readFile(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  const blocks = Array.from(text.matchAll(/^```\w+\n(.*?)^```/gms), ([, block = '']) => block);
  const found = blocks.find((block) => block.startsWith(`# ${name}\n`));
  if (!found) throw new Error(`docs/${page} has no block for ${name}`);
  return found;
}
