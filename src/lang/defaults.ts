// The defaults of `optional(TYPE, DEFAULT)` in a type constraint.
import {
  convert,
  DYNAMIC,
  isCollection,
  isNotNull,
  mapChildren,
  objectValue,
  tupleValue,
  type Value,
  ValueError,
  withMarks,
} from '../value/index.js';

/** Follows the shape of its type, leaving out the parts that have no defaults. */
export interface TypeDefaults {
  /** For an object's attributes. */
  readonly values?: ReadonlyMap<string, Value>;
  /** Inside an object's attributes, or a tuple's elements by their position. */
  readonly members?: ReadonlyMap<string, TypeDefaults>;
  /** Inside every element of a collection. */
  readonly element?: TypeDefaults;
}

/** Fills in absent and null attributes. It never fails: converting the result is what finds a wrong shape. */
export function applyDefaults(value: Value, defaults: TypeDefaults | undefined): Value {
  if (!defaults) return value;
  const inside = (child: Value, key: string | number): Value =>
    applyDefaults(child, defaults.element ?? defaults.members?.get(String(key)));
  if ('items' in value) return likeOriginal(tupleValue(value.items.map(inside)), value);
  if (!('entries' in value)) return value;
  const entries = new Map(value.entries);
  for (const [name, fallback] of defaults.values ?? []) {
    const given = entries.get(name);
    if (!given || given.kind === 'null') entries.set(name, fallback);
    else if (given.kind === 'unknown' && given.type.kind !== 'dynamic' && isNotNull(fallback)) {
      entries.set(name, { ...given, refinement: { ...given.refinement, notNull: true } });
    }
  }
  return likeOriginal(mapChildren(objectValue(entries), inside), value);
}

/** A collection stays one if its elements still have a type in common. */
function likeOriginal(structure: Value, original: Value): Value {
  const { type, marks } = original;
  if (!isCollection(type)) return withMarks(structure, marks);
  if ('items' in structure ? structure.items.length === 0 : 'entries' in structure && structure.entries.size === 0) {
    return original;
  }
  try {
    return withMarks(convert(structure, { kind: type.kind, element: DYNAMIC }), marks);
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    return withMarks(structure, marks);
  }
}
