import { spawnSync } from 'node:child_process';
import { Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { builtPath } from './built-files.ts';
import { createLog, dropWhenBlocked } from './log.ts';

test("an error's place is logged, and never its message", () => {
  const lines = [];
  const log = createLog({ write: (line) => lines.push(line) });
  log.error({ err: new TypeError('bad header\n    at sip:smith@minitrue.test') }, 'A request failed');
  expect(lines[0]).toContain('log.test.ts');
  expect(lines[0]).not.toContain('smith');
});

test('nor is a message that has been replaced, and is still in the stack', () => {
  const lines = [];
  const err = new Error('bad header\nFrom: sip:smith@minitrue.test');
  expect(err.stack).toContain('smith');
  err.message = 'bad header';
  createLog({ write: (line) => lines.push(line) }).error({ err }, 'A request failed');
  expect(lines[0]).not.toContain('smith');
});

test("what a library prints, Node's warnings and a crash are logged by their place alone", async () => {
  const script = `import { createProcessLog } from '${pathToFileURL(builtPath('server/base/log.js'))}';
    createProcessLog();
    console.error(new Error('smith'), 'smith');
    process.emitWarning('smith');
    setImmediate(() => Promise.reject('smith'));`;
  const { stderr } = spawnSync(process.execPath, ['--input-type=module'], {
    input: script,
    encoding: 'utf8',
  });
  expect(stderr).not.toContain('smith');
  expect(stderr.match(/(?<="msg":")[^"]*/g)).toEqual([
    'A library complained',
    'Node gave a warning',
    'The server has crashed',
  ]);
});

test('lines that nobody reads take bounded memory, and the number lost is told when reading resumes', async () => {
  let resume;
  let read = 0;
  const pipe = new Writable({
    write(_line, _encoding, done) {
      if (read++ === 0) resume = done;
      else done();
    },
  });
  const onLost = vi.fn();
  const destination = dropWhenBlocked(pipe, onLost);
  for (let line = 0; line < 3000; line++) destination.write('x'.repeat(1024));
  expect(pipe.writableLength).toBeLessThanOrEqual(1025 * 1024);
  resume();
  await vi.waitFor(() => expect(onLost.mock.calls).toEqual([[3000 - read]]));
});
