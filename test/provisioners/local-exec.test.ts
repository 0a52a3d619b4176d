import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, until } from '../support/folder.js';
import { provision } from './support.js';

test('a command runs in its folder with its environment, and may open /dev/stderr', async (t) => {
  const { dir } = folder(t, { 'sub/file': 'no newline' });
  const command = 'echo "$A$B" > /dev/stderr; cat file';
  const lines = await provision(
    'local-exec',
    { command, working_dir: 'sub', environment: { B: 'b', C: null } },
    { dir, env: { A: 'a' } },
  );
  assert.deepEqual(lines, [`Executing: ["/bin/sh" "-c" ${JSON.stringify(command)}]`, 'ab', 'no newline']);
});

test('another interpreter, quietly', async () => {
  const lines = await provision(
    'local-exec',
    { command: '6 * 7', interpreter: [process.execPath, '-p'], quiet: true },
    { dir: '.' },
  );
  assert.deepEqual(lines, ['local-exec: Executing: Suppressed by quiet=true', '42']);
});

for (const [config, expected] of [
  [
    { command: 'echo oh; exit 3' },
    /local-exec provisioner error: Error running command 'echo oh; exit 3': exit status 3. Output: oh/,
  ],
  [{ command: 'x', interpreter: ['no-such-shell'] }, /no-such-shell ENOENT/],
  [{ command: 'true', working_dir: 'no-such-folder' }, /is not a folder/],
  [{ command: '' }, /must not be empty/],
]) {
  test(`${JSON.stringify(config)} fails`, () =>
    assert.rejects(provision('local-exec', config, { dir: '.' }), expected));
}

test('a sensitive argument hides the command and its output, even in an error', async () => {
  const lines = [];
  const failure = await provision(
    'local-exec',
    { command: 'echo hunter2; exit 3' },
    { dir: '.', secret: ['command'], lines },
  ).catch(String);
  assert.match(failure, /exit status 3/);
  assert.doesNotMatch(failure, /hunter2/);
  assert.deepEqual(lines, ['(output suppressed due to sensitive value in config)']);
});

test('an interrupt ends the command', async () => {
  const [lines, control] = [[], new AbortController()];
  const running = provision(
    'local-exec',
    { command: 'echo started; exec sleep 1000' },
    { dir: '.', lines, signal: control.signal },
  );
  await until(() => lines.includes('started'));
  control.abort();
  await assert.rejects(running, /interrupted/);
});
