// Runs an example in a scratch folder, against ordo's Fly.io simulator.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** The user's own settings and credentials have no part in a rehearsal. */
export const cleanEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(TF|FLY)_/.test(name)));

process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));

/** A copy of an example's configuration, which goes when this process ends. */
export function scratchCopy(example) {
  const source = fileURLToPath(new URL(example, import.meta.url));
  const dir = mkdtempSync(join(tmpdir(), 'ordo-example-'));
  process.on('exit', () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  for (const name of readdirSync(source)) {
    if (/\.(tf|ordo\.hcl)$/.test(name)) copyFileSync(join(source, name), join(dir, name));
  }
  return dir;
}

/** Runs a command, and fails unless it exits with `status`. Its output is hidden unless `show` is set. */
export async function run([command, ...args], { cwd, env, show = false, status = 0 }) {
  const stdio = show ? ['ignore', 1, 1] : ['ignore', 'pipe', 'pipe'];
  const child = spawn(command, args, { cwd, env: { ...cleanEnv, ...env }, stdio });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (chunk) => {
      output += chunk;
    });
  }
  const [code] = await once(child, 'close');
  if (code !== status) throw new Error(`${args.join(' ')} exited with ${code}\n${output}`);
}

/** Resolves to the environment that points at a new simulator, which goes when this process ends. */
export async function startSimulator([command, ...args], ...flags) {
  const child = spawn(command, [...args, 'simulate', 'fly', ...flags], { stdio: ['ignore', 'pipe', 'inherit'] });
  await once(child, 'spawn');
  process.on('exit', () => child.kill('SIGKILL'));
  const env = {};
  for await (const line of createInterface({ input: child.stdout })) {
    const [, name, value] = /^export (\w+)=(.*)$/.exec(line) ?? [];
    if (name) env[name] = value;
    if (!env.FLY_HTTP_ENDPOINT || !env.FLY_API_TOKEN) continue;
    child.unref();
    child.stdout.unref();
    return env;
  }
  throw new Error('The simulator did not start.');
}

/** By the simulator's own records: the seconds from the last machine's stop to its successor's start. */
export async function lastDowntime({ FLY_HTTP_ENDPOINT, FLY_API_TOKEN }) {
  const reply = await fetch(`${FLY_HTTP_ENDPOINT}/v1/apps/example-db/machines?include_deleted=true`, {
    headers: { authorization: `Bearer ${FLY_API_TOKEN}`, connection: 'close' },
  });
  const [old, current] = (await reply.json()).slice(-2);
  const timeOf = ({ events }, wanted) => events.find(({ status }) => status === wanted).timestamp;
  return (timeOf(current, 'started') - timeOf(old, 'stopping')) / 1000;
}
