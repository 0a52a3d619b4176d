import { stringEnd } from './scan.js';

const lineBreaks: string[] = [];
const SCALAR = /[^\s,\]}]+/y;
const EMPTY = /[[{]\s*[\]}]/y;

function lineBreak(depth: number): string {
  lineBreaks[depth] ??= `\n${'  '.repeat(depth)}`;
  return lineBreaks[depth];
}

/** Valid JSON without its indentation. No string can hold a bare line break, so each line starts with a token. */
export function oneLine(json: string): string {
  return json.replace(/[\r\n][ \t\r\n]*(?:("[^"\\]*":) )?/g, '$1');
}

/** Go's encoder escapes these, and a file that two programs write in turn should not change for nothing. */
function escapeLikeGo(json: string): string {
  return json.replace(/[<>&\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function quoted(text: string): string {
  return escapeLikeGo(JSON.stringify(text));
}

function matchEnd(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** Valid JSON laid out as Terraform does, for a place that is `depth` levels in. Its tokens are not touched. */
export function indented(json: string, depth: number): string {
  const parts: string[] = [];
  for (let at = 0; at < json.length; ) {
    const character = json[at]!;
    let next = at + 1;
    if (character === '"') {
      next = stringEnd(json, at);
      if (next < 0) throw new Error('A string in a stored value does not end.');
      parts.push(json.slice(at, next));
    } else if (character === ',') parts.push(',', lineBreak(depth));
    else if (character === ':') parts.push(': ');
    else if (character === '}' || character === ']') parts.push(lineBreak(--depth), character);
    else if (character === '{' || character === '[') {
      const end = matchEnd(EMPTY, json, at);
      parts.push(character, end ? json[end - 1]! : lineBreak(++depth));
      next = end ?? next;
    } else if (character > ' ') {
      next = matchEnd(SCALAR, json, at) ?? next;
      parts.push(json.slice(at, next));
    }
    at = next;
  }
  return escapeLikeGo(parts.join(''));
}

/**
 * Lays out parts that are already laid out one level further in, leaving out the undefined ones.
 * It concatenates where it could join, so that the result refers to large parts rather than copying them.
 */
export function enclosed(brackets: '{}' | '[]', parts: Iterable<string | undefined>, depth: number): string {
  let text = '';
  for (const part of parts) {
    if (part !== undefined) text += (text ? ',' : '') + lineBreak(depth + 1) + part;
  }
  return text ? brackets[0] + text + lineBreak(depth) + brackets[1] : brackets;
}
