import { formatNumber, type Value } from '../value/index.js';
import { isIdentifier } from './characters.js';

const ESCAPES = new Map(Object.entries({ '\n': '\\n', '\r': '\\r', '\t': '\\t', '"': '\\"', '\\': '\\\\' }));

/** Text as a quoted string that reads back the same. */
export function quoteString(text: string): string {
  const escaped = text.replace(/[$%]\{|["\\]|(?! )[\p{C}\p{Z}]/gu, (found) => {
    if (found.endsWith('{')) return found[0] + found;
    const hex = found.codePointAt(0)!.toString(16);
    return ESCAPES.get(found) ?? (hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`);
  });
  return `"${escaped}"`;
}

/**
 * A known value as a literal, whose lines after the first begin with `indent`. `formatSource` would align it.
 * Marks are ignored: it is for the caller to leave out secrets.
 */
export function renderValue(value: Value, indent = ''): string {
  const inner = `${indent}  `;
  switch (value.kind) {
    case 'unknown':
      throw new Error('An unknown value has no literal');
    case 'null':
      return 'null';
    case 'string':
      return quoteString(value.value);
    case 'number':
      return formatNumber(value.value).replace(/^\+?(-?)Inf$/, (_, sign) => `${sign}1 / 0`);
    case 'bool':
      return String(value.value);
    case 'map':
    case 'object': {
      const rows = [...value.entries].map(
        ([key, item], i) => `${inner}${renderKey(key, i === 0)} = ${renderValue(item, inner)}\n`,
      );
      return rows.length === 0 ? '{}' : `{\n${rows.join('')}${indent}}`;
    }
    default:
      return `[${value.items.map((item) => renderValue(item, indent)).join(', ')}]`;
  }
}

/** A first key of `for` would start a `for` expression. */
function renderKey(key: string, first: boolean): string {
  return isIdentifier(key) && !(first && key === 'for') ? key : quoteString(key);
}
