import type { UserFault } from '../../../shared/api/admin.ts';
import { readAddress } from '../../../shared/base/address.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { HttpError, OperatorError } from '../../base/errors.ts';

/** A mistake about a user. The admin page has its own words for each code. */
export class UserError extends OperatorError {
  readonly code: UserFault;

  constructor(code: UserFault, message: string) {
    super(message);
    this.code = code;
  }
}

/** Reads a user as an operator typed it: the ID alone, or the whole address. */
export function requireUser(typed: string, domain: string): string {
  const address = readAddress(typed, domain);
  if (!address) {
    throw new UserError(
      'bad_name',
      `That is not a user name. Use 1 to ${ACCOUNT_LIMITS.userLength} of a-z, 0-9 and . _ + -`,
    );
  }
  if (address.domain !== domain)
    throw new UserError('other_domain', `That address is not at ${domain}. Give the name alone.`);
  return address.user;
}

export const noSuchUser = (): UserError =>
  new UserError(
    'user_unknown',
    'There is no such user. "sotto user list" shows them all, and "sotto user add" makes one.',
  );

/** Rethrows the refusal to erase a line's last owner in words for the operator, who can insist with `option`. */
export const explainLastOwner =
  (option: string) =>
  (error: unknown): never => {
    if (!(error instanceof HttpError && error.code === 'last_owner')) throw error;
    throw new UserError(
      'last_owner',
      'That user is the only working owner of a shared line, so nothing was changed. Have them invite another owner, or delete the line. ' +
        `If they cannot, add ${option}: the line then rings its other members, but nobody can manage it, and a line with no other member is deleted with its links.`,
    );
  };
