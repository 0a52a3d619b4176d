import { fromFloat } from './number.js';
import { distinctInOrder } from './set.js';
import { charactersIn, isCollectionValue } from './size.js';
import { normalize, sortedMap } from './text.js';
import { BOOL, DYNAMIC, NUMBER, type ObjectType, STRING, type Type, tupleOf } from './type.js';
import type {
  BoolValue,
  MappingValue,
  Marks,
  NullValue,
  Num,
  NumberValue,
  Refinement,
  SequenceValue,
  StringValue,
  UnknownValue,
  Value,
} from './value.js';

export function nullValue(type: Type): NullValue {
  return { kind: 'null', type, marks: 0, deepMarks: 0, known: true };
}

/** An unknown of dynamic type cannot be refined. See also `refinedValue`. */
export function unknownValue(type: Type, refinement?: Refinement): UnknownValue {
  return {
    kind: 'unknown',
    type,
    marks: 0,
    deepMarks: 0,
    known: false,
    refinement: type.kind === 'dynamic' ? undefined : refinement,
    // Present from the start, so that copies which set them keep one shape.
    waits: undefined,
    origin: undefined,
  };
}

export function stringValue(text: string): StringValue {
  return { kind: 'string', type: STRING, marks: 0, deepMarks: 0, known: true, value: normalize(text) };
}

export function numberValue(n: Num): NumberValue {
  const value = typeof n === 'number' && !Number.isSafeInteger(n) ? fromFloat(n) : n;
  return { kind: 'number', type: NUMBER, marks: 0, deepMarks: 0, known: true, value };
}

export const TRUE: BoolValue = { kind: 'bool', type: BOOL, marks: 0, deepMarks: 0, known: true, value: true };
export const FALSE: BoolValue = { kind: 'bool', type: BOOL, marks: 0, deepMarks: 0, known: true, value: false };
export const NULL: NullValue = nullValue(DYNAMIC);
export const UNKNOWN: UnknownValue = unknownValue(DYNAMIC);

export function boolValue(value: boolean): BoolValue {
  return value ? TRUE : FALSE;
}

function sequence(kind: SequenceValue['kind'], type: Type, items: readonly Value[], marks: Marks): SequenceValue {
  let deepMarks = marks;
  let known = true;
  let depth = 1;
  let elements = items.length;
  let characters = 0;
  for (const item of items) {
    deepMarks |= item.deepMarks;
    known &&= item.known;
    characters += charactersIn(item);
    if (!isCollectionValue(item)) continue;
    depth = Math.max(depth, 1 + item.depth);
    elements += item.elements;
  }
  return { kind, type, marks, deepMarks, known, depth, elements, characters, items };
}

function mapping(kind: MappingValue['kind'], type: Type, entries: ReadonlyMap<string, Value>): MappingValue {
  let deepMarks = 0;
  let known = true;
  let depth = 1;
  let elements = entries.size;
  let characters = 0;
  for (const key of entries.keys()) characters += key.length;
  for (const item of entries.values()) {
    deepMarks |= item.deepMarks;
    known &&= item.known;
    characters += charactersIn(item);
    if (!isCollectionValue(item)) continue;
    depth = Math.max(depth, 1 + item.depth);
    elements += item.elements;
  }
  return { kind, type, marks: 0, deepMarks, known, depth, elements, characters, entries };
}

function elementTypeOf(items: Iterable<Value>, fallback: Type): Type {
  for (const item of items) if (item.type.kind !== 'dynamic') return item.type;
  return fallback;
}

/** An untyped null or unknown takes the type of its neighbours. */
function typedItems(items: readonly Value[], type: Type): readonly Value[] {
  if (type.kind === 'dynamic' || !items.some((item) => item.type.kind === 'dynamic')) return items;
  return items.map((item) => (item.type.kind === 'dynamic' ? { ...item, type } : item));
}

/** The items must be of one type, as must those of a set or map. `elementType` counts only if no item has a type. */
export function listValue(items: readonly Value[], elementType: Type = DYNAMIC): SequenceValue {
  const element = elementTypeOf(items, elementType);
  return sequence('list', { kind: 'list', element }, typedItems(items, element), 0);
}

/** Marks inside the items move to the set. */
export function setValue(items: readonly Value[], elementType: Type = DYNAMIC): SequenceValue {
  const element = elementTypeOf(items, elementType);
  let marks = 0;
  for (const item of items) marks |= item.deepMarks;
  const bare = marks ? items.map((item) => withoutMarks(item, marks)) : items;
  return sequence('set', { kind: 'set', element }, distinctInOrder(typedItems(bare, element)), marks);
}

export function tupleValue(items: readonly Value[]): SequenceValue {
  return sequence('tuple', tupleOf(items.map((item) => item.type)), items, 0);
}

export function mapValue(entries: Iterable<readonly [string, Value]>, elementType: Type = DYNAMIC): MappingValue {
  const sorted = sortedMap(entries);
  const element = elementTypeOf(sorted.values(), elementType);
  if (element.kind !== 'dynamic') {
    for (const [key, item] of sorted) if (item.type.kind === 'dynamic') sorted.set(key, { ...item, type: element });
  }
  return mapping('map', { kind: 'map', element }, sorted);
}

export function objectValue(entries: Iterable<readonly [string, Value]>): MappingValue {
  return objectOfSorted(sortedMap(entries));
}

function objectOfSorted(entries: ReadonlyMap<string, Value>): MappingValue {
  const attributes = new Map<string, Type>();
  for (const [name, item] of entries) attributes.set(name, item.type);
  return mapping('object', { kind: 'object', attributes }, entries);
}

/**
 * The cheap way for a decoder to make an object. `entries` is kept, not copied: it must hold the attributes of `type`,
 * in that order. The value shares `type` unless an entry's own type is more exact.
 */
export function typedObject(type: ObjectType, entries: ReadonlyMap<string, Value>): MappingValue {
  if (type.optional) return objectOfSorted(entries);
  const expected = type.attributes.values();
  for (const item of entries.values()) {
    if (!plainlySame(item.type, expected.next().value!)) return objectOfSorted(entries);
  }
  return mapping('object', type, entries);
}

/** Equality for types that share their objects, without looking into those. */
function plainlySame(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.kind === 'object' || a.kind === 'tuple') return false;
  return !('element' in a) || plainlySame(a.element, (b as typeof a).element);
}

/** Adds `marks` to the value itself. */
export function withMarks<T extends Value>(value: T, marks: Marks): T {
  if ((value.marks | marks) === value.marks) return value;
  return { ...value, marks: value.marks | marks, deepMarks: value.deepMarks | marks };
}

/** Removes `marks` at every depth. */
export function withoutMarks(value: Value, marks: Marks): Value {
  if (!(value.deepMarks & marks)) return value;
  const inner = mapChildren(value, (child) => withoutMarks(child, marks));
  return { ...inner, marks: value.marks & ~marks, deepMarks: value.deepMarks & ~marks };
}

/** The value with each child replaced, and its own marks; the very same value if no child changed. */
export function mapChildren(value: Value, change: (child: Value, key: string | number) => Value): Value {
  if ('items' in value) {
    const items = value.items.map((item, i) => change(item, i));
    if (items.every((item, i) => item === value.items[i])) return value;
    if (value.type.kind === 'list') return withMarks(listValue(items, value.type.element), value.marks);
    return withMarks(value.type.kind === 'set' ? setValue(items, value.type.element) : tupleValue(items), value.marks);
  }
  if (!('entries' in value)) return value;
  let entries: Map<string, Value> | undefined;
  for (const [key, item] of value.entries) {
    const changed = change(item, key);
    if (changed === item) continue;
    entries ??= new Map(value.entries);
    entries.set(key, changed);
  }
  if (!entries) return value;
  const { type } = value;
  const rebuilt = type.kind === 'map' ? mapValue(entries, type.element) : typedObject(type as ObjectType, entries);
  return withMarks(rebuilt, value.marks);
}

/** The items of a list, set or tuple, the values of a map or object, and nothing for the rest. */
export function childrenOf(value: Value): readonly Value[] {
  return 'items' in value ? value.items : 'entries' in value ? [...value.entries.values()] : [];
}
