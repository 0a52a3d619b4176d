import { listValue, mapValue, numberValue, setValue, unknownValue } from './construct.js';
import { numbersEqual } from './decimal.js';
import { isCollection, type Type } from './type.js';
import type { Refinement, Value } from './value.js';

export const NOT_NULL: Refinement = { notNull: true };

/** An unknown, or the one shape that the refinement leaves: a list of exactly two is a list of two unknowns. */
export function refinedValue(type: Type, refinement: Refinement): Value {
  const { notNull, min, max, minLength = 0, maxLength } = refinement;
  if (notNull && min?.inclusive && max?.inclusive && numbersEqual(min.value, max.value)) return numberValue(min.value);
  if (notNull && isCollection(type) && minLength === maxLength) {
    const items = (): Value[] => new Array<Value>(minLength).fill(unknownValue(type.element));
    if (type.kind === 'list') return listValue(items(), type.element);
    if (type.kind === 'set' && minLength <= 1) return setValue(items(), type.element);
    if (minLength === 0) return mapValue([], type.element);
  }
  return unknownValue(type, refinement);
}

export function isNotNull(value: Value): boolean {
  return value.kind === 'unknown' ? value.refinement?.notNull === true : value.kind !== 'null';
}

/** The least and most elements that a collection, tuple or object can turn out to have. */
export function lengthRange(value: Value): [number, number] {
  if ('entries' in value) return [value.entries.size, value.entries.size];
  if ('items' in value) return [value.kind === 'set' && !value.known ? 1 : value.items.length, value.items.length];
  if (value.type.kind === 'tuple') return [value.type.elements.length, value.type.elements.length];
  if (value.type.kind === 'object') return [value.type.attributes.size, value.type.attributes.size];
  const refinement = value.kind === 'unknown' ? value.refinement : undefined;
  return [refinement?.minLength ?? 0, refinement?.maxLength ?? Infinity];
}

/** The inverse of `lengthRange`. */
export function lengthRefinement(least: number, most: number): Refinement {
  return { ...(least > 0 && { minLength: least }), ...(most < Infinity && { maxLength: most }) };
}
