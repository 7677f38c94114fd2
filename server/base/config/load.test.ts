import { expect, test } from 'vitest';
import { configText, portsFrom } from './config.ts';
import { strayVariables, variableOf } from './environment.ts';
import { parseConfig } from './load.ts';
import { keysIn } from './shape.ts';

const TEXT = configText('minitrue.test', portsFrom());
const load = (env = {}, more = '') => parseConfig(TEXT + more, 'sotto.toml', env);

test('variables override keys of every kind, and make a section that the file lacks', () => {
  const config = load({
    SOTTO_PORTS_HTTPS: '443',
    SOTTO_PORTS_MEDIA_LAST: '16400',
    SOTTO_PUBLIC_HOST: 'minitrue.test',
    SOTTO_PUBLIC_BIND: '::',
    SOTTO_RELAY_EMBEDDED: 'false',
    SOTTO_RELAY_ROLES: '[]',
    SOTTO_RELAY_PERMITTED_PEERS: '10.0.0.0/8, fd00::1',
    SOTTO_CALLS_MODES: '["plain"]',
    SOTTO_CALLS_RING_SECONDS: '',
    SOTTO_TLS_CLIENT_CA: '2024',
  });
  expect(config).toMatchObject({
    ports: { http: 8080, https: 443, media: { first: 16_384, last: 16_400 } },
    public: { host: 'minitrue.test', bind: '::' },
    relay: { embedded: false, roles: [], permitted_peers: ['10.0.0.0/8', 'fd00::1'] },
    calls: { modes: ['plain'], ring_seconds: 60 },
    tls: { client_ca: '2024' },
  });
});

test('no two keys have one variable', () => {
  const variables = keysIn().map(variableOf);
  expect([...new Set(variables)]).toEqual(variables);
});

test.each([
  [{ SOTTO_PORTS_HTTPS: 'https' }, 'Correct SOTTO_PORTS_HTTPS: expected a whole number from 1 to 65535'],
  [{ SOTTO_RELAY_EMBEDDED: 'yes' }, 'Correct SOTTO_RELAY_EMBEDDED: expected true or false'],
  [{ SOTTO_LIMITS_EXEMPT: '::1,here' }, /^Correct SOTTO_LIMITS_EXEMPT: .* each item an IP address\.$/],
  [{ SOTTO_TLS_KEY: 'a.pem' }, 'or SOTTO_TLS_KEY: expected both certificate and key'],
  [{ SOTTO_PUBLIC_BIND: '::' }, 'Add public.host to sotto.toml: expected a lower-case domain name or'],
  [{ SOTTO_PORTS_HTPS: '443' }, /^SOTTO_PORTS_HTPS is not a setting.* SOTTO_PORTS_HTTPS,/],
])('a mistake in the environment names the variable and the remedy: %j', (env, message) => {
  expect(() => load(env)).toThrow(message);
});

test.each([
  ['ring_seconds = "30"', 'Correct calls.ring_seconds in sotto.toml: expected a whole number from 1 to 170'],
  ['modes = ["secret"]', /of at least 1, each item one of .*"plain"/],
  ['ring = 30', /"calls.ring" in sotto.toml is not a setting.* ring_seconds/],
  ['bind = "::"', 'Put it under [public]'],
  [
    '[public]\nhost = "https://a.test"\nbind = "::"',
    'Correct public.host in sotto.toml: expected a lower-case',
  ],
  ['[calls]', `Correct line ${TEXT.split('\n').length}`],
])('a mistake in the file names the key and the remedy: %j', (more, message) => {
  expect(() => load({}, more)).toThrow(message);
});

const PUBLIC = '[public]\nhost = "a.test"\nbind = "::"\n';
const ACME = '[acme]\ndirectory = "https://ca.test/dir"\n';

test.each([
  [ACME, 'public.host'],
  [PUBLIC.replace('a.test', '192.0.2.1') + ACME, 'public.host'],
  [PUBLIC + ACME.replace('https', 'http'), 'acme.directory'],
  [`${PUBLIC}${ACME}[tls]\ncertificate = "a"\nkey = "b"`, 'tls.certificate'],
  [`${PUBLIC}sip_name = "a.test"`, 'public.sip_name'],
  [`${PUBLIC}sip_name = "b.test"\nturn_name = "b.test"`, 'public.turn_name'],
  [`${PUBLIC}turn_name = "b.test"\n[proxy]\ntrusted = ["::1"]`, 'public.turn_name'],
  ['[proxy]\ntrusted = ["::1"]', 'public.host'],
])('settings that cannot work together are refused: %j', (more, key) => {
  expect(() => load({}, more)).toThrow(new RegExp(`^(Add|Correct) ${key} `));
});

test('no message repeats a value', () => {
  const withoutIt = /^(?!.*hunter2)/s;
  expect(() => load({ SOTTO_PORTS_SIP: 'hunter2' })).toThrow(withoutIt);
  expect(() => load({}, 'password = hunter2')).toThrow(withoutIt);
  expect(() => load({}, 'password = "hunter2"')).toThrow(withoutIt);
});

test("a script's own variables stop nothing, and can be listed", () => {
  const env = { SOTTO_BIN: 'sotto', SOTTO_DRACHTIO_SECRET: 'secret', SOTTO_PORTS_SIP: '5070', HOME: '/' };
  expect(load(env).ports.sip).toBe(5070);
  expect(strayVariables(env)).toEqual(['SOTTO_BIN']);
});

test('a character that does not show is named', () => {
  expect(() => load({}, 'ring_seconds =\u00a060')).toThrow('it has the invisible character U+00A0');
});
