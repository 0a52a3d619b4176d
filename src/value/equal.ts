import { boolValue, childrenOf, unknownValue, withMarks } from './construct.js';
import { numbersEqual } from './decimal.js';
import { compareNumbers } from './number.js';
import { isNotNull, lengthRange, NOT_NULL } from './refine.js';
import { BOOL, conforms, hasDynamic, isCollection, typesEqual } from './type.js';
import type { Num, Refinement, UnknownValue, Value } from './value.js';

/** HCL's `==`. It never converts, may be unknown, and carries every mark of both sides. */
export function equals(a: Value, b: Value): Value {
  const answer = decide(a, b);
  const result: Value = answer === undefined ? unknownValue(BOOL, NOT_NULL) : boolValue(answer);
  return withMarks(result, a.deepMarks | b.deepMarks);
}

function decide(a: Value, b: Value): boolean | undefined {
  if (a.kind === 'unknown') return b.kind === 'unknown' || mayBecome(a, b) ? undefined : false;
  if (b.kind === 'unknown') return decide(b, a);
  if (a.kind === 'null' || b.kind === 'null') return a.kind === b.kind;
  if (a.known && b.known) return sameValue(a, b);
  if (hasUntypedUnknown(a) || hasUntypedUnknown(b)) {
    return conforms(a.type, b.type) || conforms(b.type, a.type) ? undefined : false;
  }
  if (!typesEqual(a.type, b.type)) return false;
  if (a.kind === 'set')
    return childrenOf(a)
      .concat(childrenOf(b))
      .every((item) => item.kind !== 'unknown')
      ? false
      : undefined;
  const [left, right] = [childrenOf(a), childrenOf(b)];
  if (left.length !== right.length) return false;
  if ('entries' in a && 'entries' in b && [...a.entries.keys()].some((key) => !b.entries.has(key))) return false;
  for (const [i, item] of left.entries()) {
    const answer = decide(item, right[i]!);
    if (!answer) return answer;
  }
  return true;
}

function hasUntypedUnknown(value: Value): boolean {
  if (value.kind === 'unknown') return hasDynamic(value.type);
  return !value.known && childrenOf(value).some(hasUntypedUnknown);
}

function inBounds(n: Num, { min, max }: Refinement): boolean {
  if (min && compareNumbers(n, min.value) < (min.inclusive ? 0 : 1)) return false;
  return !max || compareNumbers(max.value, n) >= (max.inclusive ? 0 : 1);
}

/** Whether an unknown's type and refinement allow it to turn out as `value`, which is not itself unknown. */
export function mayBecome(unknown: UnknownValue, value: Value): boolean {
  if (value.kind === 'null') return !isNotNull(unknown);
  if (!conforms(value.type, unknown.type)) return false;
  const { refinement } = unknown;
  if (!refinement) return true;
  if (value.kind === 'string') return value.value.startsWith(refinement.prefix ?? '');
  if (value.kind === 'number') return inBounds(value.value, refinement);
  if (!isCollection(value.type)) return true;
  const [[least, most], [low, high]] = [lengthRange(value), lengthRange(unknown)];
  return most >= low && least <= high;
}

/** Structural equality. Marks are ignored, any two nulls are the same, and so are any two unknowns. */
export function sameValue(a: Value, b: Value): boolean {
  return sameContent(a, b) && (a.kind === 'null' || !a.known || typesEqual(a.type, b.type));
}

function sameContent(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  switch (a.kind) {
    case 'null':
    case 'unknown':
      return true;
    case 'string':
    case 'bool':
      return a.value === (b as typeof a).value;
    case 'number':
      return numbersEqual(a.value, (b as typeof a).value);
    case 'map':
    case 'object': {
      const others = (b as typeof a).entries;
      if (a.entries.size !== others.size) return false;
      for (const [key, item] of a.entries) {
        const other = others.get(key);
        if (!other || !sameContent(item, other)) return false;
      }
      return true;
    }
    default: {
      const others = (b as typeof a).items;
      return a.items.length === others.length && a.items.every((item, i) => sameContent(item, others[i]!));
    }
  }
}
