/** Browsers with the client's own code for accounts, links and messages. Only the store and the phone are stood in for. */
import { onTestFinished } from 'vitest';
import { AccountData } from '../../contacts/account-data.ts';
import { carrying } from '../../contacts/edits.ts';
import { HeldEdits } from '../../contacts/held-edits.ts';
import { browserStore } from '../../contacts/testing/browsers.ts';
import { findLink } from '../../links/answering.ts';
import { linkApiOf } from '../../links/api.ts';
import { LinkManager } from '../../links/link-manager.ts';
import { inboxApiOf } from '../../messages/api.ts';
import { Inbox } from '../../messages/inbox.ts';
import { Vault } from '../../vault/vault.ts';
import { withHandedKey } from '../device-news.ts';

/** It has what `security.ts` needs of an `Account`, and stays the same object when it is opened anew. */
export async function browserWith(enrolment, browser = {}, first = []) {
  const { credentials: device, vaultKey } = enrolment;
  const [store, api, user] = [browserStore(), linkApiOf(device), device.username];
  const vault = new Vault(device, vaultKey, store);
  const data = new AccountData(vault, new HeldEdits(store, vaultKey), device.realm);
  const links = new LinkManager({ user, domain: device.realm }, api, data);
  const inbox = new Inbox(inboxApiOf(device), links, data);
  browser.inbox?.close();
  onTestFinished(() => void [data.close(), inbox.close()]);
  await vault.sync();
  if (first.length > 0) await data.edit(...first);
  return Object.assign(browser, {
    ...{ user, address: `${user}@${device.realm}`, enrolment, device, vault, data, api, links, inbox },
    finds: async (alias, line) => findLink({ alias, line }, user, await data.read(), api),
    catchUp: async () => browserWith(await withHandedKey(enrolment), browser, carrying(vault.contents)),
    async renew(next, present, change, send) {
      await vault.update(change, { present, key: next.vaultKey, send });
      await browserWith(next, browser);
    },
  });
}
