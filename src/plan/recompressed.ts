// Finds changes that are only of compression. `base64gzip` gives other bytes in OpenTofu 1.13 than in ordo and the
// earlier releases of both peers, so a state that it wrote can seem to call for an update or a replacement.
import { createRequire } from 'node:module';
import { type Diagnostic, warning } from '../diag/index.js';
import { formatPath, getPath, type Path, walk } from '../value/index.js';
import type { Change } from './plan.js';

/** Not `{24,}`, which takes stack for each character, and runs out of it in a few megabytes. */
const BASE64 = /[A-Za-z\d+/]{24}[A-Za-z\d+/]*={0,2}/g;
/** How a gzip stream starts, in base64. */
const GZIP_START = 'H4sI';
/** Such as a compressed file, in a cloud-init document that is compressed too. */
const MOST_LAYERS = 3;
const MOST_BYTES = 16 << 20;

function gunzipped(bytes: Buffer): Buffer {
  const { gunzipSync } = createRequire(import.meta.url)('node:zlib') as typeof import('node:zlib');
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_BYTES });
  } catch {
    return bytes;
  }
}

/** The text, with what each run of base64 in it stands for. */
function unpacked(text: string, layers = MOST_LAYERS): string {
  if (layers === 0 || text.length > MOST_BYTES) return text;
  return text.replace(BASE64, (run) => {
    const bytes = Buffer.from(run, 'base64');
    if (bytes.toString('base64') !== run) return run;
    const content = run.startsWith(GZIP_START) ? gunzipped(bytes) : bytes;
    return `<${run.startsWith(GZIP_START) ? 'gzip' : 'base64'} ${unpacked(content.toString('latin1'), layers - 1)}>`;
  });
}

/** The attributes with such a text. No deeper path is given, since a key in it may be sensitive. */
function recompressedIn({ before, after }: Change): string[] {
  const found = new Set<string>();
  walk(after, (value, path: Path) => {
    const old = value.kind === 'string' ? getPath(before, path) : undefined;
    if (value.kind !== 'string' || old?.kind !== 'string' || old.value === value.value) return true;
    if (unpacked(old.value) === unpacked(value.value)) found.add(formatPath(path.slice(0, 1)));
    return true;
  });
  return [...found];
}

export function recompressedValues(changes: readonly Change[]): Diagnostic[] {
  const lines = changes
    .filter(({ action }) => action === 'update' || action === 'replace')
    .flatMap((change) => recompressedIn(change).map((attribute) => `  ${change.id}${attribute}`));
  if (lines.length === 0) return [];
  const detail = [
    'These hold the same data as before, compressed to other bytes, as when OpenTofu 1.13 last ran base64gzip:',
    ...lines,
    'To leave an object as it is, put the attribute in ignore_changes until its data does change.',
  ];
  return [warning('A change is only of compression', detail.join('\n'))];
}
