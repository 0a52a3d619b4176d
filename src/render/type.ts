import type { Type } from '../value/index.js';
import { cleanLine } from './text.js';

/** A type as the console's `type()` prints it. */
export function formatType(type: Type, indent = ''): string {
  if ('element' in type) return `${type.kind}(${formatType(type.element, indent)})`;
  if (type.kind !== 'tuple' && type.kind !== 'object') return type.kind;
  const inner = `${indent}    `;
  const rows =
    type.kind === 'tuple'
      ? type.elements.map((element) => formatType(element, inner))
      : Array.from(type.attributes, ([name, member]) => `${cleanLine(name)}: ${formatType(member, inner)}`);
  const body = rows.length > 0 ? `${rows.map((row) => `\n${inner}${row},`).join('')}\n${indent}` : '';
  return type.kind === 'tuple' ? `tuple([${body}])` : `object({${body}})`;
}
