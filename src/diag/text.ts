import { isUtf8 } from 'node:buffer';
import { fail, type Range } from './diagnostic.js';

/** Just under the longest string that Node can hold. */
const MAX_BYTES = 500 * 2 ** 20;

/** The peers accept any bytes in the comments of these files, so it is for the parser to refuse the others. */
const HAS_COMMENTS = /\.(tf|tofu|tfvars|hcl)$/;

/** A byte that is not UTF-8 is kept as this plus the byte: a lone surrogate, which no real text holds. */
const STRAY_BASE = 0xdc00;
export const STRAY_BYTE = /[\udc80-\udcff]/u;

/** The text of a file that a person saved: UTF-8 or UTF-16, with or without a byte order mark. Line endings are kept. */
export function decodeText(bytes: Uint8Array, name: string): string {
  if (bytes.length > MAX_BYTES) {
    fail('File too large', `${name} is larger than ${MAX_BYTES / 2 ** 20} MiB, the most that ordo reads.`);
  }
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const text = decodeUtf16(buffer, name) ?? decodeUtf8(buffer, name);
  refuseConflict(text, name);
  return text;
}

/** UTF-8, with the stray bytes that `decodeText` kept put back as they were. */
export function encodeText(text: string): Buffer {
  const pieces = text.split(new RegExp(`(${STRAY_BYTE.source})`, 'u'));
  return Buffer.concat(
    pieces.map((piece, i) => (i % 2 ? Buffer.of(piece.charCodeAt(0) - STRAY_BASE) : Buffer.from(piece))),
  );
}

export function failStrayByte(range: Range): never {
  const byte = range.file.text.charCodeAt(range.start) - STRAY_BASE;
  return fail(
    'Invalid character encoding',
    `${range.file.name} is not UTF-8: the byte 0x${byte.toString(16).toUpperCase()} suggests Latin-1 or Windows-1252. Save the file as UTF-8.`,
    range,
  );
}

export function failConflictMarker(range: Range): never {
  return fail(
    'Unresolved merge conflict',
    `${range.file.name} holds a merge conflict marker. Keep the lines that you want and delete the markers.`,
    range,
  );
}

function decodeUtf16(bytes: Buffer, name: string): string | undefined {
  if (bytes.length < 2) return undefined;
  const [a, b, c, d] = bytes;
  if ((c === 0 && d === 0 && a !== 0) || (a === 0 && b === 0 && d)) {
    fail('Invalid character encoding', `${name} seems to be UTF-32. Save the file as UTF-8.`);
  }
  // Without a mark, the zero half of a first ASCII character tells the byte order.
  const little = (a === 0xff && b === 0xfe) || (a !== 0 && b === 0);
  const big = (a === 0xfe && b === 0xff) || (a === 0 && b !== 0);
  if (!little && !big) return undefined;
  const text = bytes.length % 2 ? undefined : (big ? Buffer.from(bytes).swap16() : bytes).toString('utf16le');
  if (text === undefined || /\p{Surrogate}/u.test(text)) {
    fail('Invalid character encoding', `${name} is binary data or damaged UTF-16. Save the file as UTF-8 text.`);
  }
  return withoutMark(text);
}

function decodeUtf8(bytes: Buffer, name: string): string {
  if (isUtf8(bytes)) return withoutMark(bytes.toString('utf8'));
  const text = withoutMark(keepingStrayBytes(bytes));
  if (HAS_COMMENTS.test(name)) return text;
  const start = text.search(STRAY_BYTE);
  return failStrayByte({ file: { name, text }, start, end: start + 1 });
}

function keepingStrayBytes(bytes: Buffer): string {
  let text = '';
  let start = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    if (byte < 0x80) continue;
    const length = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2;
    if (isUtf8(bytes.subarray(at, at + length))) at += length - 1;
    else {
      text += bytes.toString('utf8', start, at) + String.fromCharCode(STRAY_BASE + byte);
      start = at + 1;
    }
  }
  return text + bytes.toString('utf8', start);
}

function withoutMark(text: string): string {
  return text.startsWith('\ufeff') ? text.slice(1) : text;
}

/** A whole conflict is refused even inside a heredoc, where it would otherwise be deployed. */
function refuseConflict(text: string, name: string): void {
  if (!text.includes('<<<<<<<')) return;
  const start = text.search(/^<{7}( |\r?$)/m);
  if (start < 0) return;
  const rest = text.slice(start);
  if (/^={7}\r?$/m.test(rest) && /^>{7}( |\r?$)/m.test(rest)) {
    failConflictMarker({ file: { name, text }, start, end: start + 7 });
  }
}
