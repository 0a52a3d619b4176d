/** Orders strings by their UTF-8 bytes, which JavaScript's `<` does not. */
export function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const x = a.charCodeAt(i);
    const y = b.charCodeAt(i);
    if (x !== y) return x >= 0xd800 && y >= 0xd800 ? rank(x) - rank(y) : x - y;
  }
  return a.length - b.length;
}

/** Surrogates stand for code points above every other unit. */
function rank(unit: number): number {
  return unit < 0xe000 ? unit + 0x10000 : unit;
}

const MAY_COMPOSE = /[\u0300-\uffff]/;

/** The text in NFC, as every string and key of a value is. */
export function normalize(text: string): string {
  return MAY_COMPOSE.test(text) ? text.normalize('NFC') : text;
}

/** A new map with normalized keys in the order of `compareStrings`. Of two equal keys the last wins. */
export function sortedMap<T>(entries: Iterable<readonly [string, T]>): Map<string, T> {
  const map = new Map<string, T>();
  let sorted = true;
  let previous = '';
  for (const entry of entries) {
    const key = normalize(entry[0]);
    if (sorted && compareStrings(previous, key) > 0) sorted = false;
    map.set(key, entry[1]);
    previous = key;
  }
  return sorted ? map : new Map([...map].sort((a, b) => compareStrings(a[0], b[0])));
}

const ESCAPES: Readonly<Record<string, string>> = {
  '\x07': '\\a',
  '\b': '\\b',
  '\f': '\\f',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\v': '\\v',
  '"': '\\"',
  '\\': '\\\\',
};

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0)!;
  const [letter, digits] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(digits, '0')}`;
}

/** Quotes as Go's `%q` does. The order of a set's elements depends on this exact spelling. */
export function quote(text: string): string {
  if (!/[^ !#-[\]-~]/.test(text)) return `"${text}"`;
  return `"${text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, escapeCharacter)}"`;
}
