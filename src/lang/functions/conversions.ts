// Functions that change only a value's type or its marks.
import {
  BOOL,
  boolValue,
  DYNAMIC,
  EPHEMERAL,
  listOf,
  mapChildren,
  mapOf,
  NUMBER,
  nullValue,
  SENSITIVE,
  STRING,
  setOf,
  type Type,
  unknownValue,
  unmark,
  type Value,
  withMarks,
} from '../../value/index.js';
import { convertArgument, defineFunction, FunctionError, type LangFunction } from '../function.js';
import { ANYTHING, type Functions, parameter } from './define.js';

function ofAnyValue(run: (value: Value) => Value): LangFunction {
  return defineFunction({
    parameters: [parameter('value', DYNAMIC, ANYTHING)],
    returns: DYNAMIC,
    run: ([value]) => run(value!),
  });
}

function converter(type: Type): LangFunction {
  return ofAnyValue((value) => {
    const converted = convertArgument(value, type, 0);
    // The peers keep nothing of what was known about an unknown, not even the type of its elements.
    return value.kind === 'unknown' ? { ...value, type, refinement: undefined } : converted;
  });
}

function ephemeralAsNull(value: Value): Value {
  if (!(value.deepMarks & EPHEMERAL)) return value;
  if (!(value.marks & EPHEMERAL)) return mapChildren(value, ephemeralAsNull);
  return withMarks(
    value.kind === 'unknown' ? unknownValue(value.type) : nullValue(value.type),
    value.marks & ~EPHEMERAL,
  );
}

/** An unknown may still turn out to be sensitive. */
function isSensitive(value: Value): Value {
  const marked = (value.marks & SENSITIVE) !== 0;
  return value.kind === 'unknown' && !marked ? unknownValue(BOOL) : boolValue(marked);
}

function retired(replacement: string): LangFunction {
  return defineFunction({
    parameters: [],
    variadic: parameter('vals', DYNAMIC, ANYTHING),
    returns: DYNAMIC,
    run() {
      throw new FunctionError(`this function is no longer part of the language; write ${replacement} instead`);
    },
  });
}

export const conversionFunctions: Functions = {
  tobool: converter(BOOL),
  tonumber: converter(NUMBER),
  tostring: converter(STRING),
  tolist: converter(listOf(DYNAMIC)),
  toset: converter(setOf(DYNAMIC)),
  tomap: converter(mapOf(DYNAMIC)),
  sensitive: ofAnyValue((value) => withMarks(value, SENSITIVE)),
  nonsensitive: ofAnyValue((value) => withMarks(unmark(value), value.marks & ~SENSITIVE)),
  issensitive: ofAnyValue(isSensitive),
  ephemeralasnull: ofAnyValue(ephemeralAsNull),
  list: retired('tolist([ ... ])'),
  map: retired('tomap({ ... })'),
};
