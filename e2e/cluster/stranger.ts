import { randomUUID } from 'node:crypto';
import { on, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import WebSocket from 'ws';
import { now } from '../../server/base/clock.ts';
import { DOCUMENT_PATH, type DomainDocument, sealingKeyOf } from '../../shared/federation/domain-document.ts';
import { LIFETIME } from '../../shared/sealed-id/format.ts';
import { bindingOf, type PublicKey, seal } from '../../shared/sealed-id/seal.ts';
import type { Fixture } from './fixture.ts';

const OFFER = 'v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\nm=audio 9 RTP/AVP 0\r\n';

/** Seals one target, and gives what calls it through the balancer. That gives the first answer. */
export async function strangerCalling(
  { domain, nodes }: Fixture,
  user: string,
): Promise<() => Promise<{ status: number; hangUp(): void }>> {
  const document = (await (await fetch(nodes.home.url + DOCUMENT_PATH)).json()) as DomainDocument;
  const claim = { user, expires: now() + LIFETIME, binding: await bindingOf('INVITE', OFFER) };
  const target = await seal(claim, domain.name, sealingKeyOf(document, 'ecies', now()) as PublicKey);
  const [uri, ca] = [`sip:${target}@${domain.name}`, await readFile(domain.caFile)];

  return async () => {
    const socket = new WebSocket(`wss://127.0.0.1:${domain.ports.https}/sip`, 'sip', { ca });
    await once(socket, 'open');
    const head = [
      `INVITE ${uri} SIP/2.0`,
      `Via: SIP/2.0/WSS stranger.invalid;branch=z9hG4bK${randomUUID()}`,
      `From: <sip:someone@elsewhere.example>;tag=${randomUUID()}`,
      `To: <${uri}>`,
      `Call-ID: ${randomUUID()}`,
      'CSeq: 1 INVITE',
      'Max-Forwards: 70',
      'Contact: <sip:someone@stranger.invalid;transport=ws>',
      'Content-Type: application/sdp',
      `Content-Length: ${OFFER.length}`,
    ];
    socket.send([...head, '', OFFER].join('\r\n'));
    let status = 0;
    for await (const [message] of on(socket, 'message')) {
      status = Number(String(message).split(' ')[1]);
      if (status !== 100) break;
    }
    return { status, hangUp: () => socket.close() };
  };
}
