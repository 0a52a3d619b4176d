// Taking one link out of an object's value.
import { type Link, type Names, timesNamed } from '../rules/index.js';
import { attributeAt, type BlockSchema } from '../schema/index.js';
import {
  childrenOf,
  listValue,
  mapChildren,
  mapValue,
  nullValue,
  setValue,
  tupleValue,
  type Value,
  withMarks,
} from '../value/index.js';
import type { OrderObject } from './input.js';
import { isIgnored } from './stages.js';

/** The value with one thing taken out, and how many elements are left where that was. */
interface Removal {
  readonly value: Value;
  readonly left: number;
}

function without(collection: Value, key: string | number): Removal {
  const { type } = collection;
  const element = 'element' in type ? type.element : undefined;
  const items = childrenOf(collection).filter((_, i) => i !== key);
  const value =
    collection.kind === 'map'
      ? mapValue(
          [...collection.entries].filter(([name]) => name !== key),
          element,
        )
      : collection.kind === 'tuple'
        ? tupleValue(items)
        : (collection.kind === 'set' ? setValue : listValue)(items, element);
  return { value: withMarks(value, collection.marks), left: childrenOf(value).length };
}

/** Each way to take out one value on the path, the smallest first: an element, an attribute, or the block around that. */
function* removals(value: Value, names: Names, depth: number, schema?: BlockSchema): Generator<Removal> {
  const inside = function* (key: string | number, child: Value, next: number): Generator<Removal> {
    for (const { value: rest, left } of removals(child, names, next, schema)) {
      yield { value: mapChildren(value, (old, at) => (at === key ? rest : old)), left };
    }
  };
  if ('items' in value || (value.kind === 'map' && depth === names.length)) {
    for (const [key, item] of 'items' in value ? value.items.entries() : value.entries) {
      yield* inside(key, item, depth);
      yield without(value, key);
    }
    return;
  }
  const name = names[depth];
  const child = name !== undefined && 'entries' in value ? value.entries.get(name) : undefined;
  if (!child) return;
  yield* inside(name!, child, depth + 1);
  if (depth + 1 < names.length || childrenOf(child).length > 0) return;
  if (value.kind === 'map') yield without(value, name!);
  else if (!isRequired(schema, names)) {
    yield { value: mapChildren(value, (old, at) => (at === name ? nullValue(old.type) : old)), left: 0 };
  }
}

function isRequired(schema: BlockSchema | undefined, names: Names): boolean {
  const found = schema && attributeAt(schema, names);
  // Inside a value of any type, the schema speaks only of the whole.
  return found?.required === true && (found.type.kind !== 'dynamic' || names.length === 1);
}

/** `value` without the link, or why that cannot be. */
export function detached(object: OrderObject, value: Value, link: Link): Value | string {
  const { rule, end } = link;
  const { config, schema, id } = object;
  if (end.reads.some((names) => isIgnored(object, names))) return `${id} has the attribute under ignore_changes`;
  if (!config) return `${id} has no configuration`;
  const uses = (candidate: Value): number => timesNamed(link, candidate);
  let current = value;
  for (let count = uses(current); count > 0; count = uses(current)) {
    const removal = firstOf(
      end.reads.map((names) => removals(current, names, 0, schema)),
      (candidate) => uses(candidate.value) < count,
    );
    if (!removal) return `${id} cannot be without the attribute`;
    if (removal.left < (rule.holds?.keep ?? 0)) return `${id} must keep at least ${rule.holds!.keep}`;
    current = removal.value;
  }
  return current;
}

function firstOf(lists: readonly Iterable<Removal>[], test: (removal: Removal) => boolean): Removal | undefined {
  for (const list of lists) for (const removal of list) if (test(removal)) return removal;
  return undefined;
}
