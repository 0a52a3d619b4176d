// `base64gzip` gives other bytes in OpenTofu 1.13 than in ordo and the earlier releases of both peers. In user data, that
// difference would replace the machine. So where an object has the same data in other bytes, it keeps them.
import { createRequire } from 'node:module';
import { getPath, sameValue, setPath, transform, unmarkDeep, type Value, walk, withMarks } from '../value/index.js';

/** Not `{24,}`, which takes stack for each character, and runs out of it in a few megabytes. */
const BASE64 = /[A-Za-z\d+/]{24}[A-Za-z\d+/]*={0,2}/g;
/** How Go starts a gzip stream with no name and no time, in base64. */
const GZIP_START = 'H4sIAAAAAAAA/';
/** The two empty blocks with which ordo's `base64gzip` ends, before eight bytes of checksum and size. */
const OWN_END = Buffer.from('0000ffff010000ffff', 'hex');
/** Such as a compressed file, in a cloud-init document that is compressed too. */
const MOST_LAYERS = 3;
const MOST_BYTES = 16 << 20;

function gunzipped(bytes: Buffer): Buffer | undefined {
  const { gunzipSync } = createRequire(import.meta.url)('node:zlib') as typeof import('node:zlib');
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_BYTES });
  } catch {
    return undefined;
  }
}

/** The text with what each run of base64 in it stands for, and whether ordo's `base64gzip` made one of them. */
function unpack(whole: string): { data: string; isOwn: boolean } {
  let isOwn = false;
  const unpacked = (text: string, layers: number): string => {
    if (layers === 0 || text.length > MOST_BYTES) return text;
    return text.replace(BASE64, (run) => {
      const bytes = Buffer.from(run, 'base64');
      if (bytes.toString('base64') !== run) return run;
      const content = run.startsWith(GZIP_START) ? gunzipped(bytes) : undefined;
      if (content) isOwn ||= bytes.subarray(-8 - OWN_END.length, -8).equals(OWN_END);
      return `<${content ? 'gzip' : 'base64'} ${unpacked((content ?? bytes).toString('latin1'), layers - 1)}>`;
    });
  };
  const data = unpacked(whole, MOST_LAYERS);
  return { data, isOwn };
}

/** The texts that `base64gzip` had a part in and that differ from the stored ones, by their data. */
function newlyCompressed(configured: Value, stored: Value): Map<string, string> {
  const texts = new Map<string, string>();
  walk(configured, (part, path) => {
    if (part.kind !== 'string') return true;
    const old = getPath(stored, path);
    if (old && sameValue(old, part)) return true;
    const { data, isOwn } = unpack(part.value);
    if (isOwn) texts.set(data, part.value);
    return true;
  });
  return texts;
}

/** Texts are paired by their data, since the elements of a set have no path to pair them by. */
function withStoredBytes(configured: Value, stored: Value): Value {
  const texts = newlyCompressed(configured, stored);
  if (texts.size === 0) return configured;
  const kept = new Map<string | undefined, Value>();
  walk(stored, (part) => {
    if (part.kind === 'string') kept.set(texts.get(unpack(part.value).data), part);
    return true;
  });
  return transform(configured, (part, path) => {
    const old = part.kind === 'string' && kept.get(part.value);
    return old && !sameValue(getPath(stored, path) ?? old, part) ? withMarks(unmarkDeep(old), part.marks) : part;
  });
}

/** The configuration, with the prior text wherever the two differ only in how `base64gzip` compressed it. */
export function keepCompression(config: Value, prior: Value): Value {
  if (config.kind !== 'object' || prior.kind !== 'object') return config;
  let result: Value = config;
  for (const [name, configured] of config.entries) {
    const stored = prior.entries.get(name);
    if (configured.kind === 'null' || !stored || sameValue(configured, stored)) continue;
    const kept = withStoredBytes(configured, stored);
    if (kept !== configured) result = setPath(result, [name], kept);
  }
  return result;
}
