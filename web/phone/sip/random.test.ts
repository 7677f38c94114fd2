import { Core, URI, UserAgent } from 'sip.js';
import { expect, test, vi } from 'vitest';
import { secureSipRandomness } from './random.ts';

test('the tags and branches of SIP.js come from the system generator', () => {
  secureSipRandomness();
  vi.spyOn(crypto, 'getRandomValues').mockImplementation((bytes) => bytes);
  const transportOptions = { server: 'ws://sotto.invalid' };
  const agent = new UserAgent({ logBuiltinEnabled: false, transportOptions });
  const uri = new URI('sip', 'sotto', 'sotto.invalid');
  const request = new Core.OutgoingRequestMessage('OPTIONS', uri, uri, uri);
  agent.userAgentCore.request(request).dispose();
  expect([request.fromTag, request.branch]).toEqual(['0'.repeat(10), `z9hG4bK${'A'.repeat(24)}`]);
});
