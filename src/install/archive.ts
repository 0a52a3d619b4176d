import { copyFileSync, createReadStream, createWriteStream, mkdirSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import type { Entry, Options, ZipFile } from 'yauzl';
import { isInside } from '../base/paths.js';
import { codeOf, messageOf } from '../diag/index.js';
import { Problem } from './problem.js';

export type ArchiveFormat = 'zip' | 'tar' | 'tar.gz';

const STORED = 0;

/** For an archive that comes with no name: by its first bytes. */
export async function formatOf(path: string): Promise<ArchiveFormat> {
  const start = (await buffer(createReadStream(path, { end: 261 }))).toString('latin1');
  if (start.startsWith('PK\x03\x04')) return 'zip';
  if (start.startsWith('\x1f\x8b')) return 'tar.gz';
  if (start.slice(257) === 'ustar') return 'tar';
  throw new Problem('its package is no zip, tar or tar.gz archive, and ordo can unpack no other');
}

export function placeIn(dir: string, name: string): string {
  const path = join(dir, name.replaceAll('\\', '/'));
  if (/^(?:[/\\]|[A-Za-z]:)/.test(name) || !isInside(dir, path)) {
    throw new Problem(`the entry ${JSON.stringify(name)} would be written outside its folder`);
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

/** The library would inflate in small pieces, which is slow for a provider of a gigabyte, and it checks no CRC. */
async function* contentOf(zip: ZipFile, entry: Entry): AsyncIterable<Buffer> {
  if (!entry.canDecodeFileData()) throw new Error('it is encrypted, or compressed in an unusual way');
  const raw = await new Promise<Readable>((resolve, reject) => {
    zip.openReadStream(entry, { decodeFileData: false }, (failure, stream) =>
      failure ? reject(failure) : resolve(stream),
    );
  });
  const inflater = entry.compressionMethod === STORED ? undefined : zlib.createInflateRaw({ chunkSize: 1 << 20 });
  // A failure of either stream reaches the loop below.
  if (inflater) pipeline(raw, inflater).catch(() => {});
  let [size, crc] = [0, 0];
  for await (const chunk of inflater ?? raw) {
    size += chunk.length;
    if (size > entry.uncompressedSize) break;
    // Node has had it since 20.15.
    crc = zlib.crc32?.(chunk, crc) ?? entry.crc32;
    yield chunk;
  }
  if (size !== entry.uncompressedSize || crc !== entry.crc32) throw new Error('a file in it fails its check');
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
      else await writeEntry(target, contentOf(zip, entry), entry.externalFileAttributes >>> 16, signal);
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
  const reading = pipeline([createReadStream(path), ...(gzipped ? [zlib.createGunzip()] : []), entries]);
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
