// Makes one file operation of this process go wrong, as a failing disk, a kill or a power cut would.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

/**
 * - `error`: that operation fails, and later ones work.
 * - `full`: from that operation on, nothing that needs space works.
 * - `kill`: from that operation on, nothing works. If it is a write, half of it arrives.
 * - `power`: as `kill`, and each file falls back to what it held when it was last synced.
 */
export const FAULTS = ['error', 'full', 'kill', 'power'] as const;

const ON_PATHS = [
  'open',
  'readFile',
  'writeFile',
  'rename',
  'unlink',
  'rm',
  'rmdir',
  'mkdir',
  'readdir',
  'stat',
  'lstat',
];
const ON_HANDLES = ['read', 'write', 'writeFile', 'truncate', 'sync', 'datasync', 'stat'];
const WRITES = ['write', 'writeFile', 'writeSync'];
const READS = ['read', 'readFile', 'readdir', 'stat', 'lstat'];
const real = { promises: { ...fs.promises }, writeSync: fs.writeSync };

const half = (data) => Buffer.from(data).subarray(0, Buffer.byteLength(data) >> 1);

/** Runs `action` with the fault at operation number `at` on the files in `dir`. Resolves to the name of that operation. */
export async function withFault(dir, fault, at, action): Promise<string | undefined> {
  const files = new Map<number, string>();
  /** By a descriptor of the test's own, which follows its file through renames. */
  const synced = new Map<number, Buffer>();
  let count = 0;
  let struck: string | undefined;

  function check(operation, path, writeHalf) {
    const needsSpace = WRITES.includes(operation) || operation === 'mkdir';
    // A cut at a read is the same as one at the next change, so only operations that can tell are numbered.
    const matters = fault === 'error' || (fault === 'full' ? needsSpace : !READS.includes(operation));
    const now = matters && count++ === at;
    if (now) struck = `${operation} ${path.slice(dir.length + 1)}`;
    const fails = { error: now, full: struck && needsSpace, kill: struck, power: struck }[fault];
    if (!fails) return;
    if (now && WRITES.includes(operation)) writeHalf();
    const code = fault === 'full' ? 'ENOSPC' : 'EIO';
    throw Object.assign(new Error(`${code}: injected`), { code });
  }

  function watch(handle, path, flags) {
    files.set(handle.fd, path);
    const own = flags !== 'r' && fs.openSync(path, 'r+');
    const contentNow = () => {
      const bytes = Buffer.alloc(fs.fstatSync(own).size);
      fs.readSync(own, bytes, 0, bytes.length, 0);
      return bytes;
    };
    if (own) synced.set(own, contentNow());
    for (const name of ON_HANDLES) {
      const method = handle[name].bind(handle);
      handle[name] = async (...args) => {
        check(name, path, () => real.writeSync(handle.fd, half(args[0]), 0, undefined, args[3] ?? null));
        const covered = own && name.endsWith('sync') && contentNow();
        const result = await method(...args);
        if (covered) synced.set(own, covered);
        return result;
      };
    }
    const { fd } = handle;
    handle.once('close', () => files.delete(fd));
    return handle;
  }

  for (const name of ON_PATHS) {
    fs.promises[name] = async (path, ...args) => {
      if (!String(path).startsWith(dir)) return real.promises[name](path, ...args);
      check(name, path, () => fs.writeFileSync(path, half(args[0])));
      const result = await real.promises[name](path, ...args);
      return name === 'open' ? watch(result, path, args[0]) : result;
    };
  }
  fs.writeSync = (fd, data, ...args) => {
    if (files.has(fd)) check('writeSync', files.get(fd), () => real.writeSync(fd, half(data)));
    return real.writeSync(fd, data, ...args);
  };
  syncBuiltinESMExports();
  try {
    await action();
  } finally {
    Object.assign(fs.promises, real.promises);
    fs.writeSync = real.writeSync;
    syncBuiltinESMExports();
    for (const [fd, bytes] of synced) {
      if (struck && fault === 'power') {
        fs.ftruncateSync(fd);
        fs.writeSync(fd, bytes, 0, bytes.length, 0);
      }
      fs.closeSync(fd);
    }
  }
  return struck;
}
