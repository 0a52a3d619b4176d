import { copyFileSync, createReadStream, createWriteStream, mkdirSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGunzip } from 'node:zlib';
import type { Entry, Options, ZipFile } from 'yauzl';
import { codeOf, messageOf } from '../diag/index.js';
import { isInside } from './files.js';
import { Problem } from './problem.js';

export type ArchiveFormat = 'zip' | 'tar' | 'tar.gz';

function placeIn(dir: string, name: string): string {
  const path = join(dir, name.replaceAll('\\', '/'));
  if (/^(?:[/\\]|[A-Za-z]:)/.test(name) || !isInside(dir, path)) {
    throw new Problem(`the archive's entry ${JSON.stringify(name)} would be written outside its folder`);
  }
  return path;
}

async function writeEntry(
  path: string,
  content: AsyncIterable<unknown>,
  mode: number,
  signal?: AbortSignal,
): Promise<void> {
  mkdirSync(dirname(path), { recursive: true });
  const file = createWriteStream(path, { mode: mode & 0o111 ? 0o755 : 0o644, highWaterMark: 1 << 20 });
  await pipeline(content, file, { signal });
}

function nextEntry(zip: ZipFile): Promise<Entry | undefined> {
  return new Promise((resolve, reject) => {
    for (const event of ['entry', 'end', 'error']) zip.removeAllListeners(event);
    zip.on('entry', resolve).on('end', resolve).on('error', reject).readEntry();
  });
}

/** As with the peers, a link becomes a file that holds the link's text. The `h1:` hash depends on that. */
async function unzip(path: string, dir: string, signal?: AbortSignal): Promise<void> {
  const { default: yauzl } = await import('yauzl');
  const options = { lazyEntries: true, autoClose: false, decodeStrings: false };
  const zip = await promisify<string, Options, ZipFile>(yauzl.open)(path, options);
  try {
    for (let entry = await nextEntry(zip); entry; entry = await nextEntry(zip)) {
      const name = entry.fileName.toString();
      const target = placeIn(dir, name);
      if (/[/\\]$/.test(name)) mkdirSync(target, { recursive: true });
      else {
        const content = await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
        await writeEntry(target, content, entry.externalFileAttributes >>> 16, signal);
      }
    }
  } finally {
    zip.close();
  }
}

/** A link to a file in the archive becomes a copy, and any other is left out: nothing can be written through one. */
function copyLinked(dir: string, name: string, target: string): void {
  const original = join(dir, target);
  if (!isInside(dir, original) || !statSync(original, { throwIfNoEntry: false })?.isFile()) return;
  mkdirSync(dirname(placeIn(dir, name)), { recursive: true });
  copyFileSync(original, placeIn(dir, name));
}

async function untar(path: string, gzipped: boolean, dir: string, signal?: AbortSignal): Promise<void> {
  const entries = (await import('tar-stream')).default.extract();
  const links = new Map<string, string>();
  const write = async (): Promise<void> => {
    for await (const entry of entries) {
      const { name, type, mode = 0, linkname } = entry.header;
      const target = placeIn(dir, name);
      if (type === 'directory') mkdirSync(target, { recursive: true });
      if (linkname) links.set(name, type === 'symlink' ? posix.join(posix.dirname(name), linkname) : linkname);
      if (type === 'file') await writeEntry(target, entry, mode, signal);
      else entry.resume();
    }
  };
  const reading = pipeline([createReadStream(path), ...(gzipped ? [createGunzip()] : []), entries]);
  // The writer's failure comes first, since it makes the reader fail too.
  for (const result of await Promise.allSettled([write(), reading])) {
    if (result.status === 'rejected') throw result.reason;
  }
  for (const [name, target] of links) copyLinked(dir, name, target);
}

/** Writes only plain files and folders, and only inside `dir`. */
export async function unpack(path: string, format: ArchiveFormat, dir: string, signal?: AbortSignal): Promise<void> {
  mkdirSync(dir, { recursive: true });
  try {
    await (format === 'zip' ? unzip(path, dir, signal) : untar(path, format === 'tar.gz', dir, signal));
  } catch (caught) {
    if (caught instanceof Problem || /^(?:E[A-Z]+|ABORT_ERR)$/.test(codeOf(caught) ?? '')) throw caught;
    throw new Problem(`the archive is damaged, or is no ${format} file (${messageOf(caught)})`);
  }
}
