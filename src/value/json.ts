// JSON whose numbers stay exact and whose keys keep their order.

/** A number whose text a JavaScript number would not give back. */
export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Text that is already JSON. `stringifyJson` splices it in as it is. */
export class RawJson {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Json = null | boolean | string | number | JsonNumber | Json[] | Map<string, Json>;

/** What `stringifyJson` takes: `Json`, `RawJson`, and arrays, maps and plain objects of them. */
export type Jsonable = null | undefined | boolean | string | number | object;

export function jsonNumber(text: string): number | JsonNumber {
  const n = Number(text);
  const kept = Math.abs(n) <= Number.MAX_SAFE_INTEGER && String(n) === text && !text.includes('e');
  return kept ? n : new JsonNumber(text);
}

const NEEDS_ESCAPE = /[^ !#-%'-;=?-[\]-~]/;

/** Escapes what Go's encoder escapes, so that files and `jsonencode` match the peers' byte for byte. */
function quoteJson(text: string): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(
    /[<>&\u2028\u2029]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Members that are `undefined` are left out. With an `indent`, the layout is that of `JSON.stringify`. */
export function stringifyJson(json: Jsonable, indent = 0): string {
  return write(json, indent ? '\n' : '', ' '.repeat(indent));
}

function write(json: Jsonable, margin: string, step: string): string {
  if (typeof json === 'string') return quoteJson(json);
  if (typeof json !== 'object' || json === null) return String(json ?? null);
  if (json instanceof JsonNumber || json instanceof RawJson) return json.text;
  const inner = margin + step;
  // Joining makes one flat string; appending would leave the collector a tree of small ones.
  const parts: string[] = [];
  if (Array.isArray(json)) {
    for (const item of json) parts.push(write(item, inner, step));
    return parts.length > 0 ? `[${inner}${parts.join(`,${inner}`)}${margin}]` : '[]';
  }
  const colon = step ? ': ' : ':';
  for (const [key, item] of json instanceof Map ? json : Object.entries(json)) {
    if (item !== undefined) parts.push(quoteJson(key) + colon + write(item, inner, step));
  }
  return parts.length > 0 ? `{${inner}${parts.join(`,${inner}`)}${margin}}` : '{}';
}
