import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { platform, tmpdir } from 'node:os';
import { join } from 'node:path';
import { onLines } from './lines.js';
import { ExitError, type ProvisionOptions } from './provisioner.js';

interface Pipe {
  readonly reader: Socket;
  readonly writer: number;
}

/**
 * Node gives a child sockets for its output, and on Linux `> /dev/stderr` cannot open a socket. So a real pipe is made
 * there where possible, which also keeps the two streams in order.
 */
function openPipe(): Pipe | undefined {
  if (platform() !== 'linux') return undefined;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'ordo-'));
    const path = join(folder, 'output');
    execFileSync('mkfifo', [path], { stdio: 'ignore' });
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, readable: true, writable: false }) };
  } catch {
    return undefined;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs a program until it and its output have ended. Throws an `Error` that says how it failed. */
export async function runLocally(
  [program = '', ...args]: readonly string[],
  { dir, env, signal, output }: Pick<ProvisionOptions, 'dir' | 'env' | 'signal' | 'output'>,
): Promise<void> {
  const pipe = openPipe();
  const target = pipe?.writer ?? 'pipe';
  let child: ReturnType<typeof spawn>;
  try {
    child = spawn(program, args, { cwd: dir, env, stdio: ['ignore', target, target], signal, killSignal: 'SIGKILL' });
  } finally {
    if (pipe) closeSync(pipe.writer);
  }
  const streams = pipe ? [pipe.reader] : [child.stdout!, child.stderr!];
  for (const stream of streams) onLines(stream, output);
  try {
    const [[status, killer]] = await Promise.all([
      once(child, 'exit'),
      ...streams.map((stream) => once(stream, 'close', { signal })),
    ]);
    if (status !== 0) throw new ExitError(killer ? `signal: ${killer}` : `exit status ${status}`);
  } finally {
    for (const stream of streams) stream.destroy();
  }
}
