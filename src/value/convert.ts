import {
  boolValue,
  childrenOf,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  setValue,
  stringValue,
  tupleValue,
  typedObject,
  unknownValue,
  withMarks,
} from './construct.js';
import { formatNumber, parseNumber } from './decimal.js';
import { ValueError, within } from './error.js';
import { isNotNull, lengthRange, lengthRefinement, NOT_NULL, refinedValue } from './refine.js';
import { quote } from './text.js';
import {
  type CollectionType,
  DYNAMIC,
  hasDynamic,
  isCollection,
  memberTypes,
  type ObjectType,
  objectOf,
  type Type,
  tupleOf,
  typesEqual,
  withoutOptional,
} from './type.js';
import { elementTarget, mismatch, unify } from './unify.js';
import type { MappingValue, PathStep, UnknownValue, Value } from './value.js';
import { inheritWaits } from './waits.js';

/** The value as one of `type`, with its marks. Dynamic parts of `type` accept anything. Throws `ValueError`. */
export function convert(value: Value, type: Type): Value {
  if (fits(value, type)) return value;
  const problem = mismatch(value.type, type);
  if (problem) throw new ValueError(problem);
  return convertChecked(value, type);
}

function fits(value: Value, type: Type): boolean {
  return type.kind === 'dynamic' || value.type === type || typesEqual(value.type, withoutOptional(type));
}

function convertChecked(value: Value, type: Type): Value {
  return withMarks(convertContent(value, type), value.marks);
}

/** The check of types that `convert` began with has covered the children. */
function convertChild(child: Value, type: Type, step: PathStep): Value {
  try {
    return fits(child, type) ? child : convertChecked(child, type);
  } catch (caught) {
    throw within(step, caught);
  }
}

/** As in the peers, a null loses its marks in an object, a set or a list that is converted, unless a tuple becomes a list. */
function plainIfNull(child: Value): Value {
  return child.kind === 'null' && child.marks ? nullValue(child.type) : child;
}

function convertContent(value: Value, type: Type): Value {
  if (value.kind === 'null') return nullValue(fillDynamic(value.type, withoutOptional(type)));
  if (value.kind === 'unknown') return convertUnknown(value, fillDynamic(value.type, withoutOptional(type)));
  if (value.kind === 'string') return parsePrimitive(value.value, type);
  if (value.kind === 'number') return stringValue(formatNumber(value.value));
  if (value.kind === 'bool') return stringValue(String(value.value));
  if (isCollection(type)) return toCollection(value, type);
  if (type.kind === 'object') return toObject(value as MappingValue, type);
  const elements = memberTypes(type);
  return tupleValue(childrenOf(value).map((item, key) => convertChild(item, elements[key]!, { key })));
}

function parsePrimitive(text: string, type: Type): Value {
  if (type.kind === 'number') {
    const parsed = parseNumber(text);
    if (parsed === undefined) throw new ValueError('a number is required');
    return numberValue(parsed);
  }
  if (text === 'true' || text === '1' || text === 'false' || text === '0') return boolValue(/^[t1]/.test(text));
  throw new ValueError(`a bool is required${/^(true|false)$/i.test(text) ? '; write it in lower case' : ''}`);
}

/** `to`, with each dynamic part replaced by what `from` has there. */
function fillDynamic(from: Type, to: Type): Type {
  if (to.kind === 'dynamic') return from;
  if (from.kind === 'dynamic' || !hasDynamic(to)) return to;
  const members = memberTypes(from);
  if (isCollection(to)) return { kind: to.kind, element: fillDynamic(unify(members) ?? DYNAMIC, to.element) };
  if (to.kind !== 'object') return tupleOf(memberTypes(to).map((element, i) => fillDynamic(members[i]!, element)));
  const given = (name: string): Type | undefined => (from.kind === 'object' ? from.attributes.get(name) : members[0]);
  return objectOf([...to.attributes].map(([name, type]) => [name, fillDynamic(given(name) ?? DYNAMIC, type)]));
}

function convertUnknown(value: UnknownValue, type: Type): Value {
  let refinement = isNotNull(value) ? NOT_NULL : undefined;
  if (isCollection(type) && value.type.kind !== 'dynamic') {
    const [least, most] = lengthRange(value);
    const lengths = lengthRefinement(type.kind === 'set' ? Math.min(least, 1) : least, most);
    if (least > 0 || most < Infinity) refinement = { ...refinement, ...lengths };
  }
  const result = refinement && refinedValue(type, refinement);
  return result && result.kind !== 'unknown' ? inheritWaits(result, [value]) : { ...value, type, refinement };
}

function toCollection(value: Value, type: CollectionType): Value {
  const target = elementTarget(value.type, type)!;
  const emptyType =
    target.kind === 'dynamic' && isCollection(value.type) ? value.type.element : withoutOptional(target);
  if (value.kind === 'set' && type.kind === 'list' && !value.known && value.items.length > 1) {
    return inheritWaits(unknownValue({ kind: 'list', element: emptyType }), [value]);
  }
  const keys = 'entries' in value ? [...value.entries.keys()] : undefined;
  const convertAll = (items: readonly Value[], to: Type): Value[] =>
    items.map((item, i) => convertChild(item, to, { key: keys?.[i] ?? i }));
  let items = convertAll(childrenOf(value), target);
  if (hasDynamic(target) && items.length > 0) {
    const unifies = type.kind === 'map' ? target.kind !== 'dynamic' : type.kind === 'list' && value.kind === 'tuple';
    const common = unifies ? unify(items.map((item) => item.type)) : undefined;
    if (common) items = convertAll(items, common);
    checkOneType(items, type.kind);
  }
  if (keys)
    return mapValue(
      items.map((item, i) => [keys[i]!, item]),
      emptyType,
    );
  if (type.kind === 'set') return setValue(items.map(plainIfNull), emptyType);
  return listValue(value.kind === 'tuple' ? items : items.map(plainIfNull), emptyType);
}

/** Throws unless the items can share a collection. */
export function checkOneType(items: readonly Value[], kind: CollectionType['kind']): void {
  const typed = items.filter((item) => item.type.kind !== 'dynamic');
  if (!typed.every((item) => typesEqual(item.type, typed[0]!.type))) {
    throw new ValueError(`all ${kind} elements must have the same type`);
  }
}

function toObject(value: MappingValue, type: ObjectType): Value {
  const plain = withoutOptional(type) as ObjectType;
  const entries = new Map<string, Value>();
  for (const [name, wanted] of type.attributes) {
    const given = value.entries.get(name);
    if (!given && !type.optional?.has(name)) throw new ValueError(`attribute ${quote(name)} is required`);
    const problem = given && value.kind === 'map' && mismatch(given.type, wanted);
    if (problem) throw new ValueError(problem, [name]);
    entries.set(name, given ? plainIfNull(convertChild(given, wanted, name)) : nullValue(plain.attributes.get(name)!));
  }
  return typedObject(plain, entries);
}
