import ipaddr from 'ipaddr.js';
import { expect, test } from 'vitest';
import { ALIAS_KEY } from '../api/home.ts';
import { base64url } from '../base/bytes.ts';
import { fromAlias, newAliasKey, toAlias } from './alias.ts';
import vectors from './alias.vectors.json' with { type: 'json' };

function parse(text: string) {
  const [, ip, port] = /^\[?(.*?)]?:(\d+)$/.exec(text);
  return { ip, port: Number(port) };
}

test('aliases are those that the relay makes', () => {
  const key = base64url(Uint8Array.from({ length: 16 }, (_, i) => i));
  for (const [address, alias] of vectors.map((pair) => pair.map(parse))) {
    expect(toAlias(key, address)).toEqual(alias);
    expect(fromAlias(key, alias)).toEqual(address);
  }
});

test('the aliases of a public exit differ for each call, and a browser takes them all', () => {
  const exit = { ip: '12.0.0.1', port: 16_384 };
  const firstBytes = new Set();
  for (let call = 0; call < 200; call++) {
    const key = newAliasKey();
    expect(key).toMatch(ALIAS_KEY);
    const alias = toAlias(key, exit);
    expect(fromAlias(key, alias)).toEqual(exit);
    expect(ipaddr.parse(alias.ip).range()).toMatch(/unicast|reserved|as112|amt/);
    expect(alias.port).toBeGreaterThanOrEqual(1024);
    firstBytes.add(alias.ip.split('.')[0]);
  }
  expect(firstBytes.size).toBeGreaterThan(80);
});

test.each([9, 1023, 65_536, 2000.5, Number.NaN])('port %d has no alias', (port) => {
  expect(() => toAlias(newAliasKey(), { ip: '12.0.0.1', port })).toThrow(RangeError);
});
