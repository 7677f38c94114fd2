import { expect, test, vi } from 'vitest';
import { base64url, fromBase64url } from '../base/bytes.ts';
import { signingKeyOf } from './account-keys.ts';
import { CERTIFICATE_LIFETIME, verifyCertificate } from './certificate.ts';
import { flip, greet, makeHome, NOW } from './testing/people.ts';

const [minitrue, miniluv] = [await makeHome('minitrue.org'), await makeHome('miniluv.org')];
const [winston, julia, obrien] = [
  await minitrue.person('winston'),
  await miniluv.person('julia'),
  await miniluv.person('obrien'),
];

test('the callee learns who rings only if the caller chooses, and the length is the same', async () => {
  const long = await minitrue.person('x'.repeat(48));
  const hellos = [await greet(winston, julia), await greet(winston, julia, false), await greet(long, obrien)];
  const seen = await Promise.all(hellos.map(async ({ open }) => (await open()).identify(minitrue, NOW)));
  expect(seen).toEqual([winston.holder, undefined, long.holder]);
  expect(hellos.map(({ sent }) => sent.text.length)).toEqual([884, 884, 884]);
});

test('two hellos between the same people share nothing but the version', async () => {
  const [a, b] = [(await greet(winston, julia)).sent.text, (await greet(winston, julia)).sent.text];
  const stretches = Array.from({ length: a.length - 8 }, (_, i) => a.slice(i, i + 8));
  expect(stretches.filter((stretch) => b.includes(stretch))).toEqual([]);
});

test('a hello opens only for its callee, at their address, under its own target', async () => {
  const { open } = await greet(winston, julia);
  const attempts = [
    () => open({}, { ...obrien, address: julia.address }),
    () => open({}, { ...julia, address: obrien.address }),
    // A thief has the callee's keys, but not that week's secret.
    () => open({}, { ...julia, pskFor: async () => new Uint8Array(32) }),
    () => open({}, { ...julia, pskFor: undefined }),
    () => open({ target: '~a-guess' }),
    () => open({ target: 'julia' }),
    () => open({ tag: '' }),
    () => open({ text: '' }),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: 'bad_hello' });
});

test('a name needs the domain in From, a current certificate, and the key that it certifies', async () => {
  const hello = await (await greet(winston, julia)).open();
  const thiefsKey = await signingKeyOf(obrien.keys);
  vi.spyOn(crypto.subtle, 'sign').mockImplementationOnce((name, _, data) =>
    crypto.subtle.sign(name, thiefsKey, data),
  );
  const stolen = await (await greet(winston, julia)).open();
  const attempts = [
    () => hello.identify(undefined, NOW),
    () => hello.identify({ ...minitrue, domain: 'miniluv.org' }, NOW),
    () => hello.identify({ ...minitrue, signingKey: miniluv.signingKey }, NOW),
    () => hello.identify(minitrue, NOW + CERTIFICATE_LIFETIME),
    () => hello.identify(minitrue, NOW - CERTIFICATE_LIFETIME - 1),
    () => stolen.identify(minitrue, NOW),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: 'bad_certificate' });
});

// The words would match in such a call, and the other side would mark the false key as verified.
test.each(['sealing', 'signing'])("a home cannot swap only the callee's %s key", async (use) => {
  const swapped = ({ holder }) => ({ ...holder, keys: { ...holder.keys, [use]: obrien.keys.public[use] } });
  const { open } = await greet(winston, { ...julia, holder: swapped(julia) });
  await expect(open()).rejects.toMatchObject({ code: 'bad_hello' });
});

test.each([true, false])('a caller signs no certificate but their own (shown: %s)', async (shown) => {
  const { address, keys } = winston.holder;
  for (const holder of [
    { address, keys: { ...keys, sealing: obrien.keys.public.sealing } },
    { address: { ...address, user: 'obrien' }, keys },
  ]) {
    const caller = { ...winston, certificate: await minitrue.certify(holder) };
    await expect(greet(caller, julia, shown)).rejects.toMatchObject({ code: 'bad_certificate' });
  }
});

test('every byte of a certificate is signed', async () => {
  for (let byte = 0; byte < winston.certificate.length; byte++) {
    const altered = fromBase64url(flip(base64url(winston.certificate), 8 * byte));
    await expect(verifyCertificate(altered, minitrue, NOW)).rejects.toMatchObject({
      code: 'bad_certificate',
    });
  }
});
