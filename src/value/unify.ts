// Which types convert to which, and the one type that several convert to.
import { quote } from './text.js';
import {
  type CollectionType,
  DYNAMIC,
  describeType,
  isCollection,
  isPrimitive,
  memberTypes,
  type ObjectType,
  objectOf,
  type Type,
  tupleOf,
  typesEqual,
} from './type.js';

/** Why no value of type `from` converts to `to`, or nothing if some do. */
export function mismatch(from: Type, to: Type): string | undefined {
  if (from === to || from.kind === 'dynamic' || to.kind === 'dynamic') return undefined;
  if (isPrimitive(from) && isPrimitive(to)) {
    if (from.kind === to.kind || from.kind === 'string' || to.kind === 'string') return undefined;
  } else if (isCollection(to)) {
    if (isKeyed(from) === (to.kind === 'map') && !isPrimitive(from)) return collectionMismatch(from, to);
  } else if (to.kind === 'object') {
    if (isKeyed(from)) return objectMismatch(from, to);
  } else if (to.kind === 'tuple' && from.kind === 'tuple') {
    if (from.elements.length !== to.elements.length) return `a tuple of ${to.elements.length} elements is required`;
    return firstMismatch(from, (i) => to.elements[i]!);
  }
  return `${describeType(to)} required, but have ${describeType(from)}`;
}

function isKeyed(type: Type): boolean {
  return type.kind === 'map' || type.kind === 'object';
}

function firstMismatch(from: Type, wanted: (index: number) => Type): string | undefined {
  for (const [i, member] of memberTypes(from).entries()) {
    const problem = mismatch(member, wanted(i));
    if (!problem) continue;
    if (isCollection(from)) return `incorrect ${from.kind} element type: ${problem}`;
    return `element ${from.kind === 'object' ? quote([...from.attributes.keys()][i]!) : i}: ${problem}`;
  }
  return undefined;
}

/** The type to which each member of `from` is converted on its way into the collection. */
export function elementTarget(from: Type, to: CollectionType): Type | undefined {
  const members = memberTypes(from);
  if (to.element.kind !== 'dynamic' || isCollection(from) || members.length === 0) return to.element;
  const element = unify(members);
  const undecided = element?.kind === 'dynamic' && members.some((member) => member.kind !== 'dynamic');
  return undecided && to.kind !== 'map' ? undefined : element;
}

function collectionMismatch(from: Type, to: CollectionType): string | undefined {
  const element = elementTarget(from, to);
  return element ? firstMismatch(from, () => element) : `all ${to.kind} elements must have the same type`;
}

function objectMismatch(from: Type, to: ObjectType): string | undefined {
  const missing: string[] = [];
  let first: string | undefined;
  for (const [name, wanted] of to.attributes) {
    const given = from.kind === 'object' ? from.attributes.get(name) : memberTypes(from)[0];
    // A map may well lack the key.
    if (to.optional?.has(name) && (!given || from.kind === 'map')) continue;
    if (!given) missing.push(quote(name));
    const problem = given && mismatch(given, wanted);
    if (problem) first ??= `attribute ${quote(name)}: ${problem}`;
  }
  if (missing.length === 0) return first;
  return missing.length === 1 ? `attribute ${missing[0]} is required` : `attributes ${missing.join(', ')} are required`;
}

function acceptsAll(candidate: Type | undefined, types: readonly Type[]): Type | undefined {
  return candidate && types.every((type) => !mismatch(type, candidate)) ? candidate : undefined;
}

function unifyMembers(kind: CollectionType['kind'], types: readonly Type[]): Type | undefined {
  const element = unify(types.flatMap(memberTypes));
  return acceptsAll(element && { kind, element }, types);
}

function namesOf(type: Type): string[] {
  return type.kind === 'object' ? [...type.attributes.keys()] : memberTypes(type).map(() => '');
}

function sameShape(names: readonly string[], type: Type): boolean {
  const others = namesOf(type);
  return names.length === others.length && names.every((name, i) => name === others[i]);
}

/** Objects or tuples of one shape unify member by member; those of different shapes become a map or list. */
function unifyStructures(types: readonly Type[]): Type | undefined {
  const fallback = types[0]!.kind === 'object' ? 'map' : 'list';
  const names = namesOf(types[0]!);
  if (!types.every((type) => sameShape(names, type))) return unifyMembers(fallback, types);
  const rows = types.map(memberTypes);
  const members: Type[] = [];
  for (let i = 0; i < names.length; i++) {
    const member = unify(rows.map((row) => row[i]!));
    if (!member) return undefined;
    members.push(member);
  }
  const candidate = fallback === 'map' ? objectOf(names.map((name, i) => [name, members[i]!])) : tupleOf(members);
  return acceptsAll(candidate, types) ?? unifyMembers(fallback, types);
}

/** Lists with tuples, or maps with objects. */
function unifyMixed(kind: 'list' | 'map', types: readonly Type[]): Type | undefined {
  const isStructure = (type: Type): boolean => type.kind === 'tuple' || type.kind === 'object';
  const collection = unifyMembers(kind, types.filter(isStructure));
  const result = collection && unify(types.map((type) => (isStructure(type) ? collection : type)));
  return result?.kind === kind ? result : undefined;
}

const PREFERENCE: readonly Type['kind'][] = [
  'string',
  'list',
  'map',
  'tuple',
  'object',
  'set',
  'number',
  'bool',
  'dynamic',
];

/** Negative if `a` is the better target: it loses less. */
function comparePreference(a: Type, b: Type): number {
  if (a.kind === b.kind && isCollection(a)) return comparePreference(a.element, (b as typeof a).element);
  return PREFERENCE.indexOf(a.kind) - PREFERENCE.indexOf(b.kind);
}

/** The type that all of `types` convert to, as for the arms of a conditional. */
export function unify(types: readonly Type[]): Type | undefined {
  const [first] = types;
  if (!first || types.every((type) => typesEqual(type, first))) return first;
  const kinds = new Set(types.map((type) => type.kind));
  const someDynamic = kinds.delete('dynamic');
  const [kind] = kinds;
  if (kinds.size === 1 && kind !== 'string' && kind !== 'number' && kind !== 'bool') {
    if (someDynamic) return DYNAMIC;
    return isCollection(first) ? unifyMembers(first.kind, types) : unifyStructures(types);
  }
  if (kinds.has('object') && kinds.has('tuple')) return undefined;
  let mixed: Type | undefined;
  if (kinds.size === 2 && kinds.has('map') && kinds.has('object')) mixed = unifyMixed('map', types);
  if (kinds.size === 2 && kinds.has('list') && kinds.has('tuple')) mixed = unifyMixed('list', types);
  return mixed ?? bestOf(types);
}

function bestOf(types: readonly Type[]): Type | undefined {
  // One type of each kind turns most candidates away, without a pass over a long list for each.
  const samples = [...new Map(types.map((type) => [type.kind, type])).values()];
  return [...new Set(types)]
    .sort(comparePreference)
    .find((type) => acceptsAll(type, samples) && acceptsAll(type, types));
}
