/** People at a test's home, with the client's own code for links and messages. `fetch` must lead to that home. */
import { onTestFinished } from 'vitest';
import { member } from '../../../../server/home/links/testing/people.ts';
import { keyringInMemory } from '../../../entries/guest/home.ts';
import { inboxApiOf } from '../../messages/api.ts';
import { Inbox } from '../../messages/inbox.ts';
import { findLink } from '../answering.ts';
import { linkApiOf } from '../api.ts';
import { LinkManager } from '../link-manager.ts';

export async function personAt(home) {
  const { user, keys, as } = await member(home);
  const keyring = keyringInMemory();
  const vault = await keyring.update((contents) => Object.assign(contents, { keys }));
  const [api, inboxApi] = [linkApiOf(as), inboxApiOf(as)];
  const data = new LinkManager({ user, domain: home.name }, api, keyring);
  return {
    ...{ user, keys, as, vault, api, inboxApi, data },
    knows(other, verified = true) {
      vault.contacts[`${other.user}@${home.name}`] = { keys: other.keys.public, verified };
    },
    async line() {
      await data.refresh();
      return data.overview.lines[0];
    },
    finds: (alias, line) => findLink({ alias, line }, user, vault, api),
    /** What a tab that is opened now shows. */
    async inbox() {
      const inbox = new Inbox(inboxApi, data, keyring);
      onTestFinished(() => inbox.close());
      await inbox.refresh();
      return inbox;
    },
  };
}

/** The others are invited, and have not answered. */
export async function lineWith(owner, ...others) {
  await owner.data.addLine('Night desk', '');
  const { id } = (await owner.line()).line;
  for (const other of others) {
    owner.knows(other);
    await owner.data.invite(id, other.user, false);
  }
  return { id, alias: await owner.data.addLineLink(id, 'Poster') };
}
