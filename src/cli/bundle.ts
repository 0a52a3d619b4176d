// Compiling is most of ordo's start-up time, so V8's bytecode is kept between runs. Node 22 could do that by itself,
// but Node 20 only for a script that is loaded by hand. The cache is a shortcut: without it ordo just starts slower.
import { createRequire } from 'node:module';
import { userCacheDir } from '../base/user-dirs.js';

// An `import` of these would load all that they export lazily, such as streams and WebCrypto.
const require = createRequire(import.meta.url);
const { createHash }: typeof import('node:crypto') = require('node:crypto');
const fs: typeof import('node:fs') = require('node:fs');
const { basename, dirname, join }: typeof import('node:path') = require('node:path');
const { fileURLToPath }: typeof import('node:url') = require('node:url');
const { Script }: typeof import('node:vm') = require('node:vm');

const DIGEST_SIZE = 32;
const MOST_ENTRIES = 12;

/** V8 trusts the bytes that it is given. */
function digest(data: Uint8Array): Buffer {
  return createHash('sha256').update(data).digest();
}

function readCompiled(file: string): Buffer | undefined {
  try {
    const content = fs.readFileSync(file);
    const code = content.subarray(DIGEST_SIZE);
    return digest(code).equals(content.subarray(0, DIGEST_SIZE)) ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCompiled(file: string, code: Buffer): void {
  const dir = dirname(file);
  try {
    fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, Buffer.concat([digest(code), code]));
    const entries = fs.readdirSync(dir).map((name) => ({ name, time: fs.statSync(join(dir, name)).mtimeMs }));
    for (const { name } of entries.sort((a, b) => b.time - a.time).slice(MOST_ENTRIES)) fs.rmSync(join(dir, name));
  } catch {
    // The next run compiles again.
  }
}

/** Runs the bundle that scripts/build.js made. Only the code that has run is compiled, so each `use` has its own entry. */
export function loadBundle<T>(url: URL, use: string): { exports: T; keepCompiled(): void } {
  const filename = fileURLToPath(url);
  const entry = join(
    userCacheDir(process.env),
    'code',
    [basename(filename, '.js'), process.version, process.arch, use].join('-'),
  );
  const cachedData = readCompiled(entry);
  const script = new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
  const module = { exports: {} as T };
  script.runInThisContext()(module, require, url.href);
  return {
    exports: module.exports,
    keepCompiled() {
      if (!cachedData || script.cachedDataRejected) writeCompiled(entry, script.createCachedData());
    },
  };
}
