import { mkdtempSync, rmSync } from 'node:fs';
import { platform, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../provider.js';

/** There plugins listen on TCP, and need no folder. */
export const ON_WINDOWS = platform() === 'win32';

/** A socket's whole path must fit in about 100 bytes. */
const LONGEST_BASE = 64;

/** Only its owner can enter it, which is what keeps other users from the socket. */
export function createSocketFolder(env: Environment): string {
  const base = resolve(env.PLUGIN_UNIX_SOCKET_DIR || env.TMPDIR || tmpdir());
  return mkdtempSync(join(Buffer.byteLength(base) > LONGEST_BASE ? '/tmp' : base, 'ordo-'));
}

export function removeSocketFolder(folder: string | undefined): void {
  if (folder) rmSync(folder, { recursive: true, force: true });
}
