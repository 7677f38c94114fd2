/** Step 2: the answer's `a=sotto-answer`. Only whoever opened the hello has its PSK (RFC 9180 section 5.1.2). */
import { type Bytes, utf8 } from '../base/bytes.ts';
import { hpke } from '../base/hpke.ts';
import { KEY_LENGTH, pack, TAG_LENGTH, unpack } from '../base/layout.ts';
import { orRefuse } from './errors.ts';
import type { ReceivedHello, SentHello } from './hello.ts';

const OPTIONS = { info: utf8('sotto answer v1'), pskId: utf8('sotto hello v1') };
const SECRET = utf8('first key');

/** What both sides hold once the signalling is done. */
export type Agreement = {
  hello: string;
  answer: string;
  secret: Bytes;
  /** The other side's, which its DTLS certificate must have. */
  fingerprint: Bytes;
} & ({ role: 'caller'; opening: Bytes } | { role: 'callee'; commitment: Bytes });

export const sealAnswer = (hello: ReceivedHello, fingerprint: Bytes): Promise<Agreement> =>
  orRefuse('bad_hello', async () => {
    const freshKey = await hpke.DeserializePublicKey(hello.freshKey);
    const { encapsulatedSecret, ctx } = await hpke.SetupSender(freshKey, { ...OPTIONS, psk: hello.psk });
    return {
      role: 'callee',
      hello: hello.text,
      answer: pack(encapsulatedSecret, await ctx.Seal(fingerprint)),
      secret: (await ctx.Export(SECRET, KEY_LENGTH)) as Bytes,
      fingerprint: hello.fingerprint,
      commitment: hello.commitment,
    };
  });

export const openAnswer = (hello: SentHello, answer: string): Promise<Agreement> =>
  orRefuse('bad_answer', async () => {
    const [enc, sealed] = unpack(answer, KEY_LENGTH, KEY_LENGTH + TAG_LENGTH);
    const ctx = await hpke.SetupRecipient(hello.fresh, enc, { ...OPTIONS, psk: hello.psk });
    return {
      role: 'caller',
      hello: hello.text,
      answer,
      secret: (await ctx.Export(SECRET, KEY_LENGTH)) as Bytes,
      fingerprint: (await ctx.Open(sealed)) as Bytes,
      opening: hello.opening,
    };
  });
