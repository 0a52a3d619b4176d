// OpenTofu's `assume` functions. Each tells the plan something about an unknown value, and fails if that turns out false.
import {
  DYNAMIC,
  equals,
  isNotNull,
  lengthRange,
  lengthRefinement,
  listOf,
  mapOf,
  type Refinement,
  refinedValue,
  STRING,
  setOf,
  type Type,
  unmarkDeep,
  type Value,
} from '../../value/index.js';
import { convertArgument, defineFunction, FunctionError, type LangFunction, type Parameter } from '../function.js';
import { ANYTHING, type Functions, integerAt, numberParameter, parameter, textOf, UNDECIDED } from './define.js';
import { safePrefix } from './unicode.js';

function upheld(holds: boolean): void {
  if (!holds) throw new FunctionError('assumption was not upheld', 0);
}

/** An unknown goes on waiting for what it waited for. One with no type cannot be refined. */
function refined(value: Value, more: Refinement): Value {
  if (value.kind !== 'unknown' || value.type.kind === 'dynamic') return value;
  const refinement = { ...value.refinement, ...more };
  const shaped = refinedValue(value.type, refinement);
  return shaped.kind === 'unknown' ? { ...value, refinement } : shaped;
}

function assumption(type: Type, more: readonly Parameter[], run: (args: readonly Value[]) => Value): LangFunction {
  return defineFunction({ parameters: [parameter('value', type, UNDECIDED), ...more], returns: DYNAMIC, run });
}

function notNull([value]: readonly Value[]): Value {
  if (value!.type.kind === 'dynamic')
    throw new FunctionError('the value must have a known type; give it one with the convert function', 0);
  upheld(value!.kind !== 'null');
  return isNotNull(value!) ? value! : refined(value!, { notNull: true });
}

function stringPrefix([value, given]: readonly Value[]): Value {
  const prefix = safePrefix(textOf(given));
  if (value!.kind === 'string') upheld(value!.value.startsWith(textOf(given)));
  if (value!.kind !== 'unknown') return value!;
  const known = value!.refinement?.prefix ?? '';
  upheld(known.startsWith(prefix) || prefix.startsWith(known));
  return prefix.length > known.length ? refined(value!, { prefix }) : value!;
}

function lengthWithin(value: Value, least: number, most: number): Value {
  if (value.kind === 'null') return value;
  const [low, high] = lengthRange(value);
  const [from, to] = [Math.max(low, least), Math.min(high, most)];
  upheld(from <= to);
  return refined(value, lengthRefinement(from, to));
}

function lengthFunctions(noun: string, type: Type): Functions {
  const [min, max] = [numberParameter('min_length'), numberParameter('max_length')];
  return {
    [`assume${noun}length`]: assumption(type, [min, max], (args) =>
      lengthWithin(args[0]!, integerAt(args, 1), integerAt(args, 2)),
    ),
    [`assume${noun}lengthmin`]: assumption(type, [min], (args) => lengthWithin(args[0]!, integerAt(args, 1), Infinity)),
    [`assume${noun}lengthmax`]: assumption(type, [max], (args) => lengthWithin(args[0]!, 0, integerAt(args, 1))),
  };
}

/** The result is the expected value, so it is as secret as that is, and no more. */
function equal([actual, expected]: readonly Value[]): Value {
  const same = equals(unmarkDeep(convertArgument(actual!, expected!.type, 0)), unmarkDeep(expected!));
  if (same.kind === 'bool' && !same.value)
    throw new FunctionError('the actual value does not match the assumed value', 0);
  return expected!;
}

export const assumeFunctions: Functions = {
  assumeequal: defineFunction({
    parameters: [parameter('actual_value', DYNAMIC, ANYTHING), parameter('expected_value', DYNAMIC, ANYTHING)],
    returns: DYNAMIC,
    run: equal,
  }),
  assumenotnull: assumption(DYNAMIC, [], notNull),
  assumestringprefix: assumption(STRING, [parameter('prefix', STRING)], stringPrefix),
  ...lengthFunctions('list', listOf(DYNAMIC)),
  ...lengthFunctions('set', setOf(DYNAMIC)),
  ...lengthFunctions('map', mapOf(DYNAMIC)),
};
