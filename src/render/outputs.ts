import type { StoredOutput } from '../state/index.js';
import { compareStrings, describeType, EPHEMERAL, SENSITIVE, type Type, type Value } from '../value/index.js';
import { scalarText } from './diff/values.js';
import { clean, cleanLine, quoted } from './text.js';

function typedNull(type: Type): string {
  if (type.kind === 'dynamic') return 'null';
  if (type.kind === 'object' || type.kind === 'tuple') return `null /* ${type.kind} */`;
  return `to${type.kind}(null)${'element' in type ? ` /* of ${describeType(type.element)} */` : ''}`;
}

function heredoc(text: string, indent: string): string {
  const lines = clean(text).split('\n');
  let delimiter = 'EOT';
  while (lines.some((line) => line.trim() === delimiter)) delimiter += '_';
  return [`<<${indent ? '-' : ''}${delimiter}`, ...lines, delimiter].join(`\n${indent}`);
}

/** A value as `output` and `console` print it: an expression that shows its type, such as `toset([...])`. */
export function formatOutput(value: Value, indent = ''): string {
  if (value.kind === 'unknown') return scalarText(value);
  if (value.marks & SENSITIVE) return '(sensitive value)';
  if (value.marks & EPHEMERAL) return '(ephemeral value)';
  if (value.kind === 'null') return typedNull(value.type);
  if (value.kind === 'string' && value.value.includes('\n')) return heredoc(value.value, indent);
  if (!('items' in value || 'entries' in value)) return scalarText(value);

  const inner = `${indent}  `;
  const rows =
    'items' in value
      ? value.items.map((item) => `\n${inner}${formatOutput(item, inner)},`)
      : Array.from(value.entries, ([key, entry]) => `\n${inner}${quoted(key)} = ${formatOutput(entry, inner)}`);
  const body = rows.length > 0 ? `${rows.join('')}\n${indent}` : '';
  const literal = 'items' in value ? `[${body}]` : `{${body}}`;
  return value.kind === 'tuple' || value.kind === 'object' ? literal : `to${value.kind}(${literal})`;
}

export function sortedByName<T>(entries: Iterable<[string, T]>): [string, T][] {
  return [...entries].sort(([a], [b]) => compareStrings(a, b));
}

export function renderOutputs(outputs: ReadonlyMap<string, StoredOutput>, showSensitive = false): string {
  return sortedByName(outputs)
    .map(
      ([name, { value, sensitive }]) =>
        `${cleanLine(name)} = ${sensitive && !showSensitive ? '<sensitive>' : formatOutput(value)}`,
    )
    .join('\n');
}
