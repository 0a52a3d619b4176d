import { sortedMap } from './text.js';

/** Types are plain data: compare them with `typesEqual` or by `kind`, never by identity. */
export type Type =
  | { readonly kind: 'string' }
  | { readonly kind: 'number' }
  | { readonly kind: 'bool' }
  | { readonly kind: 'dynamic' }
  | { readonly kind: 'list'; readonly element: Type }
  | { readonly kind: 'set'; readonly element: Type }
  | { readonly kind: 'map'; readonly element: Type }
  | { readonly kind: 'tuple'; readonly elements: readonly Type[] }
  | ObjectType;

export interface ObjectType {
  readonly kind: 'object';
  /** In the order of `compareStrings`. */
  readonly attributes: ReadonlyMap<string, Type>;
  /** Only in a type constraint: the attributes that a conversion may fill with null. */
  readonly optional?: ReadonlySet<string>;
}

export const STRING: Type = { kind: 'string' };
export const NUMBER: Type = { kind: 'number' };
export const BOOL: Type = { kind: 'bool' };
export const DYNAMIC: Type = { kind: 'dynamic' };

export type CollectionType = Extract<Type, { readonly element: Type }>;

export function listOf(element: Type): Type {
  return { kind: 'list', element };
}

export function setOf(element: Type): Type {
  return { kind: 'set', element };
}

export function mapOf(element: Type): Type {
  return { kind: 'map', element };
}

export function tupleOf(elements: readonly Type[]): Type {
  return { kind: 'tuple', elements };
}

export function objectOf(entries: Iterable<readonly [string, Type]>, optional?: ReadonlySet<string>): ObjectType {
  const attributes = sortedMap(entries);
  return optional?.size ? { kind: 'object', attributes, optional } : { kind: 'object', attributes };
}

export function isPrimitive(type: Type): boolean {
  return type.kind === 'string' || type.kind === 'number' || type.kind === 'bool';
}

export function isCollection(type: Type): type is CollectionType {
  return type.kind === 'list' || type.kind === 'set' || type.kind === 'map';
}

/** The types directly inside a type. */
export function memberTypes(type: Type): readonly Type[] {
  if (isCollection(type)) return [type.element];
  if (type.kind === 'tuple') return type.elements;
  return type.kind === 'object' ? [...type.attributes.values()] : [];
}

/** Whether two types have the same outer shape, and `test` holds for each pair of members. */
function membersMatch(a: Type, b: Type, test: (a: Type, b: Type) => boolean): boolean {
  if (a.kind !== b.kind) return false;
  if (isCollection(a)) return test(a.element, (b as typeof a).element);
  if (a.kind === 'tuple') {
    const others = (b as typeof a).elements;
    return a.elements.length === others.length && a.elements.every((element, i) => test(element, others[i]!));
  }
  if (a.kind !== 'object') return true;
  const others = (b as typeof a).attributes;
  if (a.attributes.size !== others.size) return false;
  for (const [name, type] of a.attributes) {
    const other = others.get(name);
    if (!other || !test(type, other)) return false;
  }
  return true;
}

export function typesEqual(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind === 'object' && b.kind === 'object' && (a.optional || b.optional)) {
    for (const name of a.attributes.keys()) if (!a.optional?.has(name) !== !b.optional?.has(name)) return false;
  }
  return membersMatch(a, b, typesEqual);
}

/** Whether `type` is `constraint` with its dynamic parts filled in. */
export function conforms(type: Type, constraint: Type): boolean {
  return type === constraint || constraint.kind === 'dynamic' || membersMatch(type, constraint, conforms);
}

const dynamicByType = new WeakMap<Type, boolean>();

export function hasDynamic(type: Type): boolean {
  if (isCollection(type)) return hasDynamic(type.element);
  if (type.kind !== 'object' && type.kind !== 'tuple') return type.kind === 'dynamic';
  let found = dynamicByType.get(type);
  if (found === undefined) {
    found = memberTypes(type).some(hasDynamic);
    dynamicByType.set(type, found);
  }
  return found;
}

const plainByType = new WeakMap<Type, Type>();

/** The type of the values that a constraint yields. */
export function withoutOptional(type: Type): Type {
  if (isCollection(type)) {
    const element = withoutOptional(type.element);
    return element === type.element ? type : { kind: type.kind, element };
  }
  if (type.kind !== 'object' && type.kind !== 'tuple') return type;
  let plain = plainByType.get(type);
  if (!plain) {
    const changes = memberTypes(type).some((member) => withoutOptional(member) !== member);
    if (type.kind === 'tuple') plain = changes ? tupleOf(type.elements.map(withoutOptional)) : type;
    else if (!changes && !type.optional) plain = type;
    else plain = objectOf([...type.attributes].map(([name, member]) => [name, withoutOptional(member)]));
    plainByType.set(type, plain);
  }
  return plain;
}

/** Such as "list of string". */
export function describeType(type: Type): string {
  if (!isCollection(type)) return type.kind;
  return `${type.kind} of ${type.element.kind === 'dynamic' ? 'any single type' : describeType(type.element)}`;
}
