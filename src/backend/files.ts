import { promises as fs } from 'node:fs';
import { dirname, relative } from 'node:path';
import { isInside } from '../base/paths.js';
import { codeOf, DiagnosticError, fail, messageOf } from '../diag/index.js';

/** The mode of every file that may hold a secret. */
export const OWNER_ONLY = 0o600;

/** Gives a system error a summary and advice. A `DiagnosticError` has them already. */
export async function explained<T>(summary: string, subject: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (caught) {
    if (caught instanceof DiagnosticError) throw caught;
    return fail(summary, `${subject}: ${reasonOf(caught)}`);
  }
}

/** The cause of a failure, as a sentence. */
export function reasonOf(caught: unknown): string {
  const message = messageOf(caught).replace(/\.?$/, '.');
  return codeOf(caught) === 'ENOSPC' ? `${message} Free some space on the disk.` : message;
}

/** Undefined if the file that `pending` works on does not exist. */
export async function ifPresent<T>(pending: Promise<T>): Promise<T | undefined> {
  try {
    return await pending;
  } catch (caught) {
    if (codeOf(caught) === 'ENOENT') return undefined;
    throw caught;
  }
}

/** For tidying up, where a failure loses nothing and must not hide the outcome of the real work. */
export async function quietly<T>(pending: Promise<T>): Promise<T | undefined> {
  return pending.catch(() => undefined);
}

/** A path as messages give it: relative if it lies inside `dir`. */
export function shownPath(dir: string, path: string): string {
  return isInside(dir, path) ? relative(dir, path) : path;
}

/** Makes the names in a folder survive a power cut. Windows and some network file systems cannot, nor need to. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await quietly(fs.open(path, 'r'));
  if (!folder) return;
  await quietly(folder.sync());
  await folder.close();
}

export function draftOf(path: string): string {
  return `${path}.tmp`;
}

/** Puts a whole owner-only file in place, or leaves what was there. Not for a file that anyone locks. */
export async function writeDurably(path: string, content: string | Uint8Array): Promise<void> {
  const existing = await ifPresent(fs.stat(path));
  // A device such as /dev/null must be written to, not replaced.
  if (existing && !existing.isFile()) return fs.writeFile(path, content);
  const draft = draftOf(path);
  await fs.mkdir(dirname(path), { recursive: true });
  await ifPresent(fs.unlink(draft));
  try {
    const file = await fs.open(draft, 'wx', OWNER_ONLY);
    try {
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    await fs.rename(draft, path);
  } catch (caught) {
    await quietly(fs.unlink(draft));
    throw caught;
  }
  await syncFolder(dirname(path));
}
