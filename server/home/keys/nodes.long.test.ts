import { expect, onTestFinished, test, vi } from 'vitest';
import { DOCUMENT_PATH } from '../../../shared/federation/domain-document.ts';
import { startHome } from '../../testing/home.ts';
import { connect, talk } from '../../testing/phone.ts';
import { withServers } from '../../testing/stores.ts';
import { Generations, OVERLAP_SECONDS } from './generations.ts';

withServers('two nodes', () => {
  test("agree on one rotation, open what the other published, end a disabled user's call, and erase retired keys once", async () => {
    const a = await startHome('minitrue.test', '', {});
    onTestFinished(() => a.close());
    const b = await a.addNode();
    onTestFinished(() => b.close());
    const both = [a, b].map(({ domain }) => new Generations(domain));
    expect((await Promise.all(both.map((one) => one.rotate()))).sort()).toEqual([false, true]);

    // Only the first node has been asked for the new keys.
    b.document = await (await fetch(a.url + DOCUMENT_PATH)).json();
    expect(b.document.keys[0].id).not.toBe(a.document.keys[0].id);
    const [caller, callee] = [await b.phone({ mode: 'privasip2-rsa' }), await b.registered()];
    expect((await talk(caller, callee)).answer.status).toBe(200);
    await both[0].rotate();
    const holder = await b.phone({ mode: 'privasip1-aes' });
    b.api = a.api;
    expect((await holder.register()).status).toBe(200);

    const { answer } = await connect(caller, callee);
    await a.domain.accounts.disable(callee.user);
    expect((await caller.receive('BYE')).callId).toBe(answer.callId);

    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + OVERLAP_SECONDS * 1000);
    onTestFinished(() => vi.restoreAllMocks());
    expect([await both[0].eraseRetired(), await both[1].eraseRetired()]).toEqual([2, 0]);
  });
});
