import { MAX_USER_LENGTH, readAddress } from '../../shared/address.ts';
import { OperatorError } from '../errors.ts';

/** Reads a user as an operator typed it: the ID alone, or the whole address. */
export function requireUser(typed: string, domain: string): string {
  const address = readAddress(typed, domain);
  if (!address) {
    throw new OperatorError(`That is not a user name. Use 1 to ${MAX_USER_LENGTH} of a-z, 0-9 and . _ + -`);
  }
  if (address.domain !== domain)
    throw new OperatorError(`That address is not at ${domain}. Give the name alone.`);
  return address.user;
}

export const noSuchUser = (): OperatorError =>
  new OperatorError(
    'There is no such user. "sotto user list" shows them all, and "sotto user add" makes one.',
  );
