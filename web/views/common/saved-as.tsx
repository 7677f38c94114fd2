/**
 * The name under which a password manager files the password of this form. It is never the user's own, because
 * Chromium keeps the name of every offer to save, even one that was ignored, and no page can erase that.
 */
export function SavedAs({ name = 'Sotto account' }: { name?: string }) {
  return <input hidden readOnly autoComplete="username" value={name} />;
}

/** A browser that saved a lock's password would keep it beside the lock. Chromium offers to save no one-time code. */
export const NOT_TO_SAVE = { type: 'password', autoComplete: 'one-time-code' };
