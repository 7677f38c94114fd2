/** PEM (RFC 7468) as people paste and join it. OpenSSL passes in silence over a block that it does not recognise. */
import { X509Certificate } from 'node:crypto';

/** From its first line up to the next block, so that one without an end is found too. */
const CERTIFICATE = /-----BEGIN (?:TRUSTED |X509 )?CERTIFICATE-----.*?(?=-----BEGIN |$)/gs;

/** What is left of a last line even when the block's first has been spoilt. */
const END = /END (?:TRUSTED |X509 )?CERTIFICATE-/g;

/** Takes indentation and empty lines out, and parts the lines that a lone CR ends or that `cat` has run together. */
export const tidyPem = (text: string): string =>
  text
    .replace(/\r(?!\n)/g, '\n')
    .replace(/(?<=^|\n)\s+/g, '')
    .replaceAll('----------BEGIN ', '-----\n-----BEGIN ');

/** Every certificate in the text. Throws if there is none, or if one is damaged or cut short. */
export function certificatesIn(text: string): X509Certificate[] {
  const blocks = tidyPem(text).match(CERTIFICATE) ?? [''];
  if (blocks.length !== text.match(END)?.length)
    throw new SyntaxError('A certificate lacks its first or last line');
  return blocks.map((block) => new X509Certificate(block));
}
