import { chromium } from '@playwright/test';
import { VOICES, type Voice } from '../speech/voices.ts';
import { launchOptions } from '../support/chromium.ts';
import { expect, Person, type Workspace } from '../support/index.ts';
import type { Fixture, NodeName } from './fixture.ts';

export interface Subscriber {
  person: Person;
  /** How many of the SIP messages that have reached the browser match. */
  received(pattern: RegExp): number;
}

export const REGISTERED = /^SIP\/2.0 200 .*^CSeq: \d+ REGISTER/ms;

/** Smith has his connection at the node `home`, and Julia hers at `east`. */
export async function signInPeople(workspace: Workspace, stage: Fixture): Promise<[Subscriber, Subscriber]> {
  async function arrive(user: string, voice: Voice) {
    const [browser, invitation] = await Promise.all([
      chromium.launch(launchOptions(voice.file)),
      stage.domain.addUser(user),
    ]);
    workspace.defer(() => browser.close());
    const page = await browser.newPage({ ignoreHTTPSErrors: true });
    const messages: string[] = [];
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => messages.push(String(payload))),
    );
    return async (node: NodeName): Promise<Subscriber> => {
      await stage.steer(node);
      const person = await Person.join(page, invitation);
      expect(await stage.balancer('show table nodes')).toContain(`server_key=${node}`);
      return { person, received: (pattern) => messages.filter((message) => pattern.test(message)).length };
    };
  }
  const [signInSmith, signInJulia] = await Promise.all([
    arrive('smith', VOICES.caller),
    arrive('julia', VOICES.callee),
  ]);
  return [await signInSmith('home'), await signInJulia('east')];
}
