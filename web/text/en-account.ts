import { message } from './message.ts';

const changes = (count: number) => (count === 1 ? '1 change is' : `${count} changes are`);

export const account = {
  cancel: 'Cancel',
  close: 'Close',
  save: 'Save',
  working: 'One moment…',
  unsaved: {
    title: (count: number) => `${changes(count)} not saved yet`,
    waiting: 'Your other devices will not know until this browser reaches the server. It keeps trying.',
    full: 'Your account has no room left. Remove some contacts to make room.',
    leaving: message(
      'Signing out now loses what is not saved',
      'Your latest changes are only in this browser. Wait until the server can be reached, or sign out without them.',
    ),
    anyway: 'Sign out anyway',
    unsent: (count: number) =>
      message(
        `${changes(count)} not saved`,
        'This browser was shut out before it could send everything. Sign in again here to save the rest. Closing this tab loses it.',
      ),
  },
  password: {
    ...message(
      'Your password',
      'Changing it signs all your other browsers out. Your keys, contacts and recovery code stay.',
    ),
    open: 'Change',
    current: 'Current password',
    next: 'New password',
    submit: 'Change password',
    callText: 'You can change it after this call.',
    done: message('Your password was changed', 'Sign in again on your other devices.'),
  },
  recovery: {
    title: 'Recovery code',
    none: 'You have none. Without one, a forgotten password costs you your keys, contacts and history.',
    some: 'You have one. Making a new one ends it.',
    open: 'Make a code',
    submit: 'Show the code',
    keep: 'Write it down, and keep it away from this device. It is shown only now, and whoever has it can take over your account.',
    unkept: 'Your new recovery code',
    kept: 'I have written it down',
  },
  deletion: {
    ...message('Delete your account', 'It goes from the server and from all your devices.'),
    open: 'Delete…',
    warning: (address: string) =>
      message(
        'This cannot be undone',
        `Your keys, contacts, history and links are erased, and ${address} may be given to someone else. Your operator’s backups keep an encrypted copy until they are deleted.`,
      ),
    submit: 'Delete for good',
  },
  devices: {
    title: 'Your devices',
    detail: 'If one is lost, remove it, and then change your password.',
    open: 'Manage',
    defaultName: (browser = 'Browser', system?: string) => (system ? `${browser} on ${system}` : browser),
    unnamed: { browser: 'A browser', phone: 'A desk phone' },
    current: 'This device',
    added: (date: string) => `Added ${date}`,
    revoke: 'Remove this device',
    phoneWarning: 'Only your operator can add a desk phone again, so removing one needs your password.',
  },
  forgot: {
    link: 'Forgot password?',
    title: 'Use your recovery code',
    lead: 'With it you choose a new password and lose nothing. All your other browsers are signed out.',
    code: 'Recovery code',
    submit: 'Recover account',
    without: 'Without a code',
    reset:
      'Nobody can open your account, not even your operator. They can reset it and send you a new invitation. You keep your address, and lose:',
    losses: [
      'your keys: everyone who knows you is warned that they changed, and must verify you again',
      'your contacts, your call history, your privacy settings and the list of those you blocked',
      'your call links and shared lines',
    ],
    stillIn: 'If a device is still signed in, note down your contacts there first.',
    back: 'Back to signing in',
  },
};
