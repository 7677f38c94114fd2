/** Kinds of argument that several commands take. */
import { isIP } from 'node:net';
import { InvalidArgumentError, Option } from 'commander';
import { OperatorError } from '../base/errors.ts';

export const numberUpTo =
  (most: number, remedy = `Give a number from 1 to ${most}.`) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(remedy);
  };

/** IPv6 in its shortest form, so that addresses can be compared as text. */
export function ip(text: string): string {
  if (!isIP(text) || text.includes('%')) throw new InvalidArgumentError('Give an IP address.');
  return isIP(text) === 6 ? new URL(`http://[${text}]`).hostname.slice(1, -1) : text;
}

export const portBaseOption = (description = 'use ports from n to n+99; HTTP is n and HTTPS n+1'): Option =>
  new Option('--port-base <n>', description).argParser(numberUpTo(65_436));

export interface CertificateOptions {
  cert?: string;
  key?: string;
}

export function certificateFiles({
  cert,
  key,
}: CertificateOptions): Required<CertificateOptions> | undefined {
  if (!cert !== !key) throw new OperatorError('--cert and --key go together. Give both.');
  return cert && key ? { cert, key } : undefined;
}
