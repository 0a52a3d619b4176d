// A scratch folder in which a test runs the built ordo and its peers.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { labEnv, labTool, root } from './lab.js';

export const ORDO = [process.execPath, join(root, 'dist/ordo.js')];

/** Waits until `holds()` is true, and fails if that takes a minute. */
export async function until(holds, what = 'the condition') {
  for (const deadline = Date.now() + 60_000; !(await holds()); await sleep(10)) {
    assert.ok(Date.now() < deadline, `timed out waiting for ${what}`);
  }
}

/** `t` is the test's context: the folder and its processes go when the test ends. */
export function folder(t, files = {}, env = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'ordo-test-')));
  const children = [];
  t.after(() => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });

  /** `tool(...args)` must succeed; `tool.try` may fail; `tool.start` returns the running job. */
  function tool([command, ...prefix], ownEnv = {}) {
    const start = (args, extraEnv = {}) => {
      const child = spawn(command, [...prefix, ...args], {
        cwd: dir,
        env: { ...labEnv, ...ownEnv, ...env, ...extraEnv },
      });
      children.push(child);
      const job = { child, stdout: '', stderr: '', status: undefined, done: undefined };
      child.stdin.on('error', () => {});
      for (const stream of ['stdout', 'stderr']) {
        child[stream].setEncoding('utf8').on('data', (text) => {
          job[stream] += text;
        });
      }
      job.done = new Promise((resolve, reject) => {
        child.on('error', reject).on('close', (status) => resolve(Object.assign(job, { status })));
      });
      return job;
    };
    const attempt = (...args) => {
      const job = start(args);
      job.child.stdin.end();
      return job.done;
    };
    const succeed = async (...args) => {
      const job = await attempt(...args);
      assert.equal(job.status, 0, `${args.join(' ')} failed:\n${job.stdout}${job.stderr}`);
      return job;
    };
    return Object.assign(succeed, { try: attempt, start });
  }

  const write = (more) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
    }
  };
  write(files);
  return {
    dir,
    write,
    read: (name) => readFileSync(join(dir, name), 'utf8'),
    tool,
    ordo: tool(ORDO),
    tofu: tool([labTool('tofu')], { TF_DATA_DIR: '.tofu' }),
    terraform: tool([labTool('terraform')], { TF_DATA_DIR: '.hashicorp' }),
  };
}
