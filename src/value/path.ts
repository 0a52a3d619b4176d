import { mapChildren, mapValue, nullValue, objectValue, unknownValue, withMarks } from './construct.js';
import { sameValue } from './equal.js';
import { quote } from './text.js';
import { DYNAMIC, type Type } from './type.js';
import type { Path, PathStep, UnknownValue, Value } from './value.js';

export function keyOf(step: PathStep): string | number {
  return typeof step === 'string' ? step : step.key;
}

/** Such as `.a[0]["k"]`. */
export function formatPath(path: Path): string {
  return path
    .map((step) => {
      if (typeof step === 'string') return `.${step}`;
      return `[${typeof step.key === 'string' ? quote(step.key) : step.key}]`;
    })
    .join('');
}

/** `"a"` and `{ key: "a" }` lead to the same place, so they are equal. */
export function pathsEqual(a: Path, b: Path): boolean {
  return a.length === b.length && a.every((step, i) => keyOf(step) === keyOf(b[i]!));
}

function memberType(type: Type, key: string | number): Type | undefined {
  if (type.kind === 'dynamic') return DYNAMIC;
  if (type.kind === 'object') return type.attributes.get(String(key));
  if (type.kind === 'map') return type.element;
  if (typeof key !== 'number') return undefined;
  return type.kind === 'list' ? type.element : type.kind === 'tuple' ? type.elements[key] : undefined;
}

function partOfUnknown(whole: UnknownValue, step: PathStep): Value | undefined {
  const type = memberType(whole.type, keyOf(step));
  const origin = whole.origin === undefined ? undefined : whole.origin + formatPath([step]);
  return type && { ...unknownValue(type), waits: whole.waits, origin };
}

function childAt(value: Value, step: PathStep): Value | undefined {
  const key = keyOf(step);
  if ('entries' in value) return value.entries.get(String(key));
  if (value.kind === 'unknown') return partOfUnknown(value, step);
  return (value.kind === 'list' || value.kind === 'tuple') && typeof key === 'number' ? value.items[key] : undefined;
}

/** What is at `path`, with the marks of all that holds it. A part of an unknown is unknown; a null has no parts. */
export function getPath(value: Value, path: Path): Value | undefined {
  let current = value;
  for (const step of path) {
    const child = childAt(current, step);
    if (!child) return undefined;
    current = withMarks(child, current.marks);
  }
  return current;
}

export function attribute(value: Value, name: string): Value | undefined {
  const child = childAt(value, name);
  return child && withMarks(child, value.marks);
}

/** Whether two values differ at `path`. They do if only one of them has it. */
export function differsAt(a: Value, b: Value, path: Path): boolean {
  const [one, other] = [getPath(a, path), getPath(b, path)];
  return one && other ? !sameValue(one, other) : one !== other;
}

/** A copy with `replacement` at `path`. The last step may add a key; a path that leads nowhere changes nothing. */
export function setPath(value: Value, path: Path, replacement: Value): Value {
  if (path.length === 0) return replacement;
  const key = 'entries' in value ? String(keyOf(path[0]!)) : keyOf(path[0]!);
  if (path.length === 1 && 'entries' in value && !value.entries.has(String(key))) {
    const entries = new Map(value.entries).set(String(key), replacement);
    const grown = value.type.kind === 'map' ? mapValue(entries, value.type.element) : objectValue(entries);
    return withMarks(grown, value.marks);
  }
  if (value.kind === 'set') return value;
  return mapChildren(value, (child, at) => (at === key ? setPath(child, path.slice(1), replacement) : child));
}

/** A set's elements have no path of their own, so they are given their position. */
function stepInto(parent: Value, key: string | number): PathStep {
  return parent.kind === 'object' ? String(key) : { key };
}

/** Rebuilds a value from the leaves up. */
export function transform(value: Value, change: (value: Value, path: Path) => Value, path: Path = []): Value {
  return change(
    mapChildren(value, (child, key) => transform(child, change, [...path, stepInto(value, key)])),
    path,
  );
}

/** Visits a value and then its parts, unless `visit` returns false. */
export function walk(value: Value, visit: (value: Value, path: Path) => boolean | undefined, path: Path = []): void {
  if (visit(value, path) === false) return;
  const children = 'items' in value ? value.items.entries() : 'entries' in value ? value.entries : [];
  for (const [key, child] of children) walk(child, visit, [...path, stepInto(value, key)]);
}

export function unknownAsNull(value: Value): Value {
  if (value.known) return value;
  return value.kind === 'unknown' ? withMarks(nullValue(value.type), value.marks) : mapChildren(value, unknownAsNull);
}
