/**
 * What `npm run check:model` runs. A case is a model, with each `[from, to]` of `edits` replaced throughout.
 * Verifpal must find an attack on the query about each value in `broken`, and on no other.
 * With `brokenOnly` the other queries are left out, because finding an attack is much quicker than finding none.
 * A "limit" is an attack that the real protocol allows. A "fault" is planted.
 */

const of = (model, sessions, cases) => cases.map((one) => ({ model, sessions, ...one }));

const theft = (when, values) => [`// A theft ${when} goes here.`, `leaks ${values}`];

const CALLEE_ROBBED = theft('before the call', 'callee_sealing, callee_signing');
const NO_QUANTUM_IN_CALL = ['[weak from phase 2]', ''];
const KEM_BROKEN = [NO_QUANTUM_IN_CALL, ['PUBKEY(kem_private)', 'PUBKEY[weak from phase 2](kem_private)']];
const SECRETS = ['k0_a', 'k0_b', 'caller_speech', 'callee_speech'];
const CALLERS_SIDE = ['k0_a', 'caller_speech', 'answer', 'callee_confirmation'];
const CALLEES_SIDE = ['k0_b', 'callee_speech', 'fresh_pub_b', 'caller_confirmation'];

const CALL = of('call.vp', 1, [
  { name: 'later theft of both accounts, then all X25519 broken' },
  { name: 'later theft of both accounts, then ML-KEM broken', edits: KEM_BROKEN },
  {
    name: 'limit: with two calls at once, a replayed hello rings, but no call follows',
    sessions: 2,
    broken: ['fresh_pub_b'],
  },
  {
    name: 'limit: anyone can be a guest or a hidden caller',
    edits: [
      ['commitment_a, signature_a)', 'commitment_a, nil)'],
      ['_ = SIGNVERIF(', '// _ = SIGNVERIF('],
    ],
    broken: CALLEES_SIDE,
  },
  {
    name: "limit: a thief of the callee's keys can answer, but cannot speak as the caller",
    edits: [CALLEE_ROBBED],
    broken: CALLERS_SIDE,
  },
  {
    name: "limit: a thief of the caller's keys can call, but cannot answer as the callee",
    edits: [theft('before the call', 'caller_sealing, caller_signing')],
    broken: CALLEES_SIDE,
  },
  {
    name: 'fault: K0 lacks the ML-KEM secret',
    edits: [
      ['HASH(secret_a, kem_secret_a)', 'secret_a'],
      ['HASH(secret_b, kem_secret_b)', 'secret_b'],
    ],
    broken: SECRETS,
    brokenOnly: true,
  },
  {
    name: "fault: K0 lacks the answer's secret",
    edits: [
      ['HASH(secret_a, kem_secret_a)', 'kem_secret_a'],
      ['HASH(secret_b, kem_secret_b)', 'kem_secret_b'],
    ],
    broken: [...SECRETS, 'callee_confirmation', 'caller_confirmation'],
    brokenOnly: true,
  },
  {
    name: "fault: the terms are not signed, and the callee's keys are stolen",
    edits: [
      CALLEE_ROBBED,
      ['info_a, fresh_pub_a, fingerprint_a, commitment_a,', 'info_a,'],
      ['info_b, fresh_pub_b, caller_fingerprint, commitment_b,', 'info_b,'],
    ],
    broken: ['callee_speech', 'caller_confirmation'],
    brokenOnly: true,
  },
  {
    name: 'fault: the signature does not name the callee',
    edits: [
      ['HASH(info_a, ', 'HASH('],
      ['HASH(info_b, ', 'HASH('],
      ['HASH(other_callee, ', 'HASH('],
    ],
    broken: ['fresh_pub_b'],
    brokenOnly: true,
  },
]);

const alsoStolen = (value) => ['leaks callee_sealing,', `leaks ${value}, callee_sealing,`];

const NAME = of('name.vp', 2, [
  { name: "later theft of the callee's key" },
  ...[
    ["limit: the week's hello secret is stolen too", alsoStolen('stolen_hello_secret')],
    ["limit: the domain's ecies key of that week is stolen too", alsoStolen('domain_ecies')],
    ['fault: the hello has no PSK', ['HKDF(psk_a,', 'HKDF(nil,'], ['HKDF(psk_b,', 'HKDF(nil,']],
    [
      'fault: the PSK does not depend on its id',
      ['target), new_psk_id)', 'target), nil)'],
      ['hello_secret, psk_id)', 'hello_secret, nil)'],
    ],
    ['fault: the caller takes a reply for another name', ['_ = SIGNVERIF(', '// _ = SIGNVERIF(']],
  ].map(([name, ...edits]) => ({ name, edits, broken: ['caller_name'] })),
]);

const NO_QUANTUM = ['[weak from phase 1]', ''];
const PASSIVE = ['attacker[active]', 'attacker[passive]'];
const STEPS_STOLEN = theft('before the handshake', 'step01_a, back1_a');
/** The memory of a browser holds the chain's link, and the step keys of both directions. */
const MEMORY_STOLEN = theft('before the handshake', 'link0_a, step01_a, back1_a');
const EPOCH_1 = ['speech10', 'speech11'];

const CHAIN = of('chain.vp', 2, [
  { name: 'all X25519 broken later' },
  {
    name: 'stolen step keys open no earlier step and no later epoch',
    edits: [STEPS_STOLEN],
    broken: ['speech01', 'frame01', 'ack_frame'],
  },
  {
    name: 'stolen memory opens no earlier step and no earlier epoch',
    edits: [theft('after the handshake', 'link1_a, step11_a')],
    broken: ['speech11'],
  },
  {
    name: 'a handshake shuts out a passive thief of memory',
    edits: [MEMORY_STOLEN, PASSIVE, NO_QUANTUM],
    broken: ['speech01'],
  },
  {
    name: 'limit: an active thief of memory stays in the call',
    edits: [MEMORY_STOLEN, NO_QUANTUM],
    broken: ['speech01', ...EPOCH_1, 'frame01', 'ack_frame', 'frame10'],
  },
  {
    name: 'limit: a passive thief of memory with a quantum computer stays in the call',
    edits: [MEMORY_STOLEN, PASSIVE],
    broken: ['speech01', ...EPOCH_1],
  },
  {
    name: 'fault: an epoch does not depend on the link',
    edits: [STEPS_STOLEN, ['HKDF(link0_a,', 'HKDF(nil,'], ['HKDF(link0_b,', 'HKDF(nil,']],
    broken: EPOCH_1,
    brokenOnly: true,
  },
  {
    name: 'fault: an epoch does not depend on the shares',
    edits: [
      MEMORY_STOLEN,
      PASSIVE,
      NO_QUANTUM,
      ['DH_KEX(ack_a, share_a)', 'nil'],
      ['DH_KEX(install_b, share_b)', 'nil'],
    ],
    broken: ['speech01', ...EPOCH_1],
  },
  {
    name: "fault: a step's key gives the one before away",
    edits: [
      theft('after the handshake', 'link1_a, step11_a'),
      ['HKDF(nil, step10_a, step)', 'CONCAT(step10_a, step)'],
      ['HKDF(nil, step10_b, step)', 'CONCAT(step10_b, step)'],
    ],
    broken: [...EPOCH_1, 'frame10'],
  },
]);

export const CASES = [...CHAIN, ...NAME, ...CALL];
