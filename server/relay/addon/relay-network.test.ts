import { describe, expect, onTestFinished, test } from 'vitest';
import { startRelay } from './relay.ts';
import { eventually, join, login, party, start, talk, udpSocket, unbuilt } from './testing/relays.ts';

/** `near` is the cheap way from `first` to the exit, and `far` the other. */
async function diamond() {
  const [access, first, near, far, exit] = [
    start('access'),
    start('first'),
    start('near'),
    start('far'),
    start('exit'),
  ];
  const network = await join(
    [access, first, near, far, exit],
    [
      [access, first],
      [first, near],
      [near, exit],
      [first, far, 5],
      [far, exit, 5],
    ],
  );
  await eventually(() => expect(access.stats().paths.exit).toEqual(['first', 'near', 'exit']));
  const [a, b] = [await party(access, login('exit')), await party(exit, login('exit'))];
  await talk(a, b);
  return { access, first, near, far, exit, network, a, b };
}

describe.skipIf(unbuilt)('relays on real sockets', () => {
  test('join two parties at the exit, and keep nothing of the call in the middle', async () => {
    const { access, first, exit, a, b } = await diamond();
    await talk(a, b, Buffer.alloc(1500, 7));
    expect(first.stats().counters.forwardedBack).toBeGreaterThan(0);
    expect(first.stats().gauges).toEqual({
      allocations: 0,
      exitSessions: 0,
      outsidePorts: 0,
      connections: 0,
    });
    expect(exit.stats().gauges).toMatchObject({ exitSessions: 2, outsidePorts: 0 });
    access.close();
    await eventually(() => expect(exit.stats().gauges.exitSessions).toBe(1));
  });

  test('route around a dead relay that is not the neighbour of the access relay', async () => {
    const { access, near, far, a, b } = await diamond();
    near.close();
    await talk(a, b);
    expect(access.stats().paths.exit).toEqual(['first', 'far', 'exit']);
    expect(far.stats().counters.forwardedBack).toBeGreaterThan(0);
  });

  test('go on when the only middle relay is restarted', async () => {
    const { first, network, a, b } = await diamond();
    first.close();
    const again = startRelay({ ...first.config, network, linkListen: first.listening.link });
    onTestFinished(again.close);
    await talk(a, b);
    expect(again.stats().counters.forwardedBack).toBeGreaterThan(0);
  });

  test('move a call when the network is replaced', async () => {
    const { access, first, near, far, exit, network, a, b } = await diamond();
    const links = network.links.filter(({ between }) => !between.includes('near'));
    for (const relay of [access, first, near, far, exit]) relay.update({ network: { ...network, links } });
    expect(
      first
        .stats()
        .neighbours.map(({ id }) => id)
        .sort(),
    ).toEqual(['access', 'far']);
    await talk(a, b);
  });

  test('fail an allocation whose exit is dead, unknown, or no exit', async () => {
    const [access, dead, middle] = [start('access'), start('dead'), start('middle', { exit: undefined })];
    await join(
      [access, dead, middle],
      [
        [access, dead],
        [access, middle],
      ],
    );
    dead.close();
    await expect(party(access, login('dead'))).rejects.toMatchObject({ status: 500 });
    await expect(party(access, login('unknown'))).rejects.toMatchObject({ status: 500 });
    await expect(party(access, login('middle'))).rejects.toMatchObject({ status: 508 });
    // A retransmission that crosses its refusal is tried, and refused, once more.
    await eventually(() => expect(access.stats().gauges.allocations).toBe(0));
    expect(access.stats().counters.allocationsRefused).toBeGreaterThanOrEqual(3);
  });

  test('answer no stranger on the link port', async () => {
    const [relay, stranger] = [start('relay'), await udpSocket()];
    const [link] = relay.listening.link;
    for (const type of [0x10, 0x11, 0x12]) stranger.send(Buffer.alloc(102, type), link?.port, link?.host);
    await eventually(() => expect(relay.stats().dropped.link).toBe(3));
    // Whatever the relay has sent by the time it is closed arrives before this.
    relay.close();
    stranger.send('last', stranger.at.port, stranger.at.host);
    await eventually(() => expect(stranger.heard.map(String)).toEqual(['last']));
  });
});
