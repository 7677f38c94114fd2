/** Adds a setting to `sotto.toml`, and leaves every other byte as the operator wrote it. */
import { parse } from 'smol-toml';

/** Gives nothing if the section is written in a way that takes no further line, or has the key already. */
export function withSetting(file: Buffer, section: string, key: string, value: string): Buffer | undefined {
  // Latin-1 keeps every byte, whatever encoding the comments are in.
  const text = file.toString('latin1');
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const line = `${end}${key} = ${JSON.stringify(value)}`;
  const heading = new RegExp(`^[ \\t]*\\[[ \\t]*${section}[ \\t]*\\].*`, 'm');
  const edited = Buffer.from(
    heading.test(text)
      ? text.replace(heading, (found) => found + line)
      : `${text}${end}[${section}]${line}${end}`,
    'latin1',
  );
  try {
    const table = parse(new TextDecoder().decode(edited))[section] as Record<string, unknown>;
    return table[key] === value ? edited : undefined;
  } catch {
    return undefined;
  }
}
