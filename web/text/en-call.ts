/** The words of what happens within a call. No control's name may contain one that scripts look for. */

import type { Transfer } from '../phone/call/in-call-state.ts';
import type { DeviceKind } from '../phone/media/devices.ts';
import type { Grade } from '../phone/media/quality.ts';
import type { TestState } from '../phone/test-call.ts';
import { message } from './message.ts';

const kinds: Record<DeviceKind, string> = { microphone: 'Microphone', speaker: 'Speaker', camera: 'Camera' };

const grades: Record<Grade, string> = { good: 'Good line', fair: 'Uneven line', poor: 'Poor line' };

const transfers: Record<Transfer['status'], (target: string) => string> = {
  asked: (target) => `They are being asked whether to go to ${target}. Stay on the line.`,
  agreed: (target) => `They are dialling ${target}. This call ends once that one is up.`,
  refused: (target) => `They did not go to ${target}.`,
  failed: (target) => `They could not reach ${target}, and are still with you.`,
  done: (target) => `Transferred to ${target}`,
};

const steps: Record<TestState['step'], string> = {
  starting: 'Opening the microphone and the relay…',
  speaking: 'Say a few words.',
  playing: 'Listen: this is how you sound.',
  done: 'The test is over.',
};

const DIRECT =
  'The other person and the servers on the way would see every IP address that this device has now, which shows roughly where you are. If a VPN drops, or your router gets a new address, they may see that one too. If you do not want that, hang up.';

export const callText = {
  direct: {
    reasons: {
      relay_none: message(
        'Your server has no relay for this call.',
        `You can connect directly, this once. ${DIRECT}`,
      ),
      relay_silent: message('No relay answers.', `You can connect directly, this once. ${DIRECT}`),
      new_path: message(
        'This direct call needs a new connection.',
        `Your network may have changed. ${DIRECT}`,
      ),
    },
    agree: 'Connect directly',
  },
  records: {
    title: (domain: string, days: number) =>
      `${domain} keeps call records for ${days === 1 ? 'a day' : `${days} days`}.`,
    contents: {
      home: 'They hold the time, length and domains of each call, and its operator can reveal which of its own users took part. They hold nothing that is said, typed or shown.',
      peer: 'They hold the time, length and domains of each call, and its operator can reveal its own user in it. For you they hold at most a pseudonym, which only your own server can open. They hold nothing that is said, typed or shown.',
      guest:
        'They hold the time and length of each call, and its operator can reveal who was called. They hold no name or IP address of yours, and nothing that is said, typed or shown.',
    },
    agree: 'Continue',
  },
  hold: {
    button: 'Hold',
    here: 'On hold: neither of you is heard',
    there: 'They put you on hold',
  },
  other: {
    waiting: 'Another call is waiting',
    holds: 'Answering puts this call on hold.',
    cancels: 'Answering cancels the call that you are making.',
    held: 'On hold',
    swap: 'Swap',
  },
  video: {
    camera: 'Camera',
    screen: 'Screen',
    share: 'Share screen',
    here: { camera: 'You', screen: 'Your screen' },
    there: { camera: 'Their camera', screen: 'Their screen' },
    hide: 'Hide their video',
    hidden: 'Their video is hidden',
    fullScreen: 'Full screen',
  },
  text: {
    button: 'Text',
    title: 'Text',
    lead: 'End-to-end encrypted, and gone when the call ends.',
    field: 'Message',
    send: 'Send',
    from: { here: 'You wrote:', there: 'They wrote:' },
    unsent: message('That was not sent', 'The line is down. Try again once it is back.'),
    unconfirmed: 'Not delivered yet',
    lost: (count: number) =>
      message(
        `${count === 1 ? 'This text' : 'These texts'} may not have arrived`,
        'The call ended before a receipt came back.',
      ),
  },
  transfer: {
    button: 'Transfer',
    title: 'Transfer',
    lead: 'They see where to, and decide. Their phone then dials by itself, with new keys.',
    field: 'Transfer to',
    ask: 'Ask them',
    status: transfers,
    question: (target: string) => `They would like to transfer you to ${target}`,
    name: (shown: boolean): string =>
      `It is a new call with new keys, and ${shown ? 'shows your name' : 'your name stays hidden'}.`,
    noRoom: 'End your other call first.',
    agree: 'Transfer me',
    refuse: 'Stay here',
  },
  devices: {
    button: 'Devices',
    title: 'Devices',
    kinds,
    systemDefault: 'System default',
    unnamed: (kind: DeviceKind, number: number) => `${kinds[kind]} ${number}`,
    level: 'Your level',
    offered: message('A new device is here', 'Nothing changes unless you choose it.'),
    use: (kind: DeviceKind, label: string) => `Use ${kinds[kind].toLowerCase()}${label && `: ${label}`}`,
    keep: 'Not now',
    speakerLost: message(
      'Your speaker is gone',
      'The sound is off, because another speaker may be heard by the whole room.',
    ),
    playAloud: 'Use the default speaker',
  },
  quality: {
    grades,
    detail: (lostPercent: number, roundTripMs: number | undefined) =>
      `${lostPercent}% of the sound is lost${roundTripMs === undefined ? '' : `; round trip ${roundTripMs} ms`}`,
  },
  exposure: {
    off: message(
      'Text and video are end-to-end encrypted too.',
      'Relays, and whoever watches the network, can tell when a message passes and when video is on.',
    ),
    on: message(
      'Video is end-to-end encrypted, but its rate is not constant.',
      'Relays, and whoever watches the network, can tell that it is on and how much moves in it. That can show when you speak. No SIP message mentions it.',
    ),
  },
  test: {
    title: 'Your sound',
    lead: 'A test call sends three seconds of your voice through the relay and plays them back. Nobody else hears them.',
    start: 'Test my sound',
    steps,
    parts: { microphone: 'Microphone', relay: 'Relay', speaker: 'Speaker' },
    verdict: (works: boolean | undefined): string =>
      works === undefined ? 'Not checked' : works ? 'Works' : 'Does not work',
    question: 'Did you hear yourself?',
    yes: 'Yes',
    no: 'No',
    silent: message(
      'The microphone heard nothing',
      'Check its switch, or choose another below, and test again.',
    ),
    unheard: message('Check the speaker', 'Turn its volume up, or choose another below, and test again.'),
  },
};
