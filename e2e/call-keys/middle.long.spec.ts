/**
 * A home that lies on first contact. It runs twice with one signing key, and shows each of the two people
 * a world in which the other's account has the eavesdropper's keys.
 */
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium, type Page } from '@playwright/test';
import { expectToHear, OTHER_SPEECH } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { launchOptions } from '../support/chromium.ts';
import { Domain, expect, Person, test } from '../support/index.ts';
import { checkbox, nameOn, wordsOn } from './screen.ts';

/** Makes what one page plays the other's microphone. */
async function wire(speaker: Page, microphone: Page): Promise<void> {
  const sender = await speaker.evaluateHandle(() => {
    const connection = new RTCPeerConnection();
    const played = document.querySelector('audio')?.srcObject as MediaStream;
    for (const track of played.getTracks()) connection.addTrack(track);
    return connection;
  });
  const receiver = await microphone.evaluateHandle(() => {
    const connection = new RTCPeerConnection();
    connection.ontrack = ({ track }) => {
      // Chromium decodes a remote track only while something plays it.
      const player = Object.assign(new Audio(), { srcObject: new MediaStream([track]), autoplay: true });
      navigator.mediaDevices.getUserMedia = async () => player.srcObject;
    };
    return connection;
  });
  const describe = async (connection: RTCPeerConnection, offer?: string) => {
    if (offer) await connection.setRemoteDescription({ type: 'offer', sdp: offer });
    const candidate = new Promise((resolve) => connection.addEventListener('icecandidate', resolve));
    await connection.setLocalDescription();
    await candidate;
    return connection.localDescription?.sdp;
  };
  const answer = await receiver.evaluate(describe, await sender.evaluate(describe, undefined));
  await sender.evaluate(
    (connection, sdp) => connection.setRemoteDescription({ type: 'answer', sdp }),
    answer,
  );
}

test('a home that swaps keys on first contact can listen, but the words differ', async ({
  context,
  workspace,
}) => {
  const [near, far] = [
    await Domain.init(workspace, 'minitrue.org'),
    await Domain.init(workspace, 'minitrue.org'),
  ];
  await copyFile(join(near.data, 'keys.json'), join(far.data, 'keys.json'));
  await Promise.all([near.start(), far.start()]);
  const speaking = await chromium.launch(launchOptions(VOICES.caller.file));
  workspace.defer(() => speaking.close());
  const [winston, falseJulia, falseWinston, julia] = await Promise.all([
    Person.join(await speaking.newPage(), await near.addUser('winston')),
    Person.join(await context.newPage(), await near.addUser('julia')),
    Person.join(await context.newPage(), await far.addUser('winston')),
    Person.join(await context.newPage(), await far.addUser('julia')),
  ]);
  for (const caller of [winston, falseWinston]) await checkbox(caller, 'Show my name').check();

  await winston.call(falseJulia);
  await wire(falseJulia.page, falseWinston.page);
  await falseWinston.call(julia);

  await expect(nameOn(winston)).toHaveText(julia.address);
  await expect(nameOn(julia)).toHaveText(winston.address);
  // Coded three times over, it need only be more alike than any other speech would be.
  await expectToHear(julia.page, { other: VOICES.caller, own: VOICES.callee }, OTHER_SPEECH);
  expect(await wordsOn(julia)).not.toBe(await wordsOn(winston));
});
