// The order and identity of a set's elements.
import { formatFloat, formatNumber } from './decimal.js';
import { compareNumbers, toBigInt } from './number.js';
import { compareStrings, quote } from './text.js';
import type { Num, Value } from './value.js';

function render(value: Value, renderNumber: (n: Num) => string): string {
  switch (value.kind) {
    case 'unknown':
      return '?';
    case 'null':
      return '~';
    case 'bool':
      return value.value ? 'T' : 'F';
    case 'number':
      return renderNumber(value.value);
    case 'string':
      return quote(value.value);
    case 'map':
    case 'object': {
      let text = '';
      for (const [key, item] of value.entries) {
        text += `${value.kind === 'map' ? `${quote(key)}:` : ''}${render(item, renderNumber)};`;
      }
      return value.kind === 'map' ? `{${text}}` : `<${text}>`;
    }
    default: {
      let text = '';
      for (const item of value.items) text += `${render(item, renderNumber)};`;
      return value.kind === 'tuple' ? `<${text}>` : `[${text}]`;
    }
  }
}

function tenDigits(n: Num): string {
  return typeof n === 'number' && Math.abs(n) < 1e10 ? formatNumber(n) : formatFloat(n, 'g', 10);
}

function allDigits(n: Num): string {
  return typeof n === 'number' ? String(n) : (toBigInt(n)?.toString() ?? formatNumber(n));
}

/** Equal for equal known values, and different for different ones of the same type. Marks are ignored. */
export function valueKey(value: Value): string {
  return render(value, allDigits);
}

const LATE: Partial<Record<Value['kind'], number>> = { unknown: 1, null: 2 };

function comparePrimitives(a: Value, b: Value): number {
  if (a.kind === 'string' && b.kind === 'string') return compareStrings(a.value, b.value);
  if (a.kind === 'number' && b.kind === 'number') return compareNumbers(a.value, b.value);
  if (a.kind === 'bool' && b.kind === 'bool') return Number(a.value) - Number(b.value);
  return (LATE[a.kind] ?? 0) - (LATE[b.kind] ?? 0);
}

/** Items that hold an unknown are never merged: they may turn out to differ. */
export function distinctInOrder(items: readonly Value[]): readonly Value[] {
  if (items.length < 2) return items;
  const seen = new Set<string>();
  const distinct = items.filter((item) => !item.known || seen.size < seen.add(valueKey(item)).size);
  if (!items.some((item) => 'items' in item || 'entries' in item)) return distinct.sort(comparePrimitives);
  return distinct
    .map((item) => ({ item, text: render(item, tenDigits) }))
    .sort((a, b) => comparePrimitives(a.item, b.item) || compareStrings(a.text, b.text))
    .map(({ item }) => item);
}
