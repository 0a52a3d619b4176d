// What the definitions in this folder share.
import { createRequire } from 'node:module';
import {
  DYNAMIC,
  listOf,
  listValue,
  NUMBER,
  type Num,
  type NumberValue,
  numberValue,
  STRING,
  type StringValue,
  stringValue,
  type Type,
  toBigInt,
  toSafeInteger,
  type Value,
  withPrecision,
} from '../../value/index.js';
import { defineFunction, FunctionError, type LangFunction, type Parameter } from '../function.js';

export type Functions = Readonly<Record<string, LangFunction>>;

export const STRINGS: Type = listOf(STRING);

/** Limits on what one call may build, so that a slip fails at once instead of exhausting memory. */
export const MAX_TEXT = 256 * 1024 * 1024;
export const MAX_ELEMENTS = 1_000_000;

type Flags = Omit<Parameter, 'name' | 'type'>;
export const MARKED: Flags = { allowMarked: true };
export const UNDECIDED: Flags = { allowNull: true, allowUnknown: true, allowDynamic: true };
export const ANYTHING: Flags = { ...UNDECIDED, ...MARKED };

export function parameter(name: string, type: Type = DYNAMIC, flags?: Flags): Parameter {
  return { name, type, ...flags };
}

export function numberParameter(name: string): Parameter {
  return parameter(name, NUMBER);
}

/** A function of known, unmarked strings, whose result is never null. */
export function ofStrings(names: readonly string[], returns: Type, run: (...args: string[]) => Value): LangFunction {
  const parameters = names.map((name) => parameter(name, STRING));
  return defineFunction({ parameters, returns, notNull: true, run: (args) => run(...args.map(textOf)) });
}

export function textFunction(names: readonly string[], run: (...args: string[]) => string): LangFunction {
  return ofStrings(names, STRING, (...args) => stringValue(run(...args)));
}

/** Of a value that its parameter guarantees to be a known string. */
export function textOf(value: Value | undefined): string {
  return (value as StringValue).value;
}

export function numberOf(value: Value | undefined): Num {
  return (value as NumberValue).value;
}

/** The strings in a wholly known list, which is the argument at `index`. */
export function textsOf(items: readonly Value[], index: number): string[] {
  const missing = items.findIndex((item) => item.kind === 'null');
  if (missing >= 0) throw new FunctionError(`element ${missing} is null, but a string is required`, index);
  return items.map(textOf);
}

export function bigIntegerAt(args: readonly Value[], index: number): bigint {
  const whole = toBigInt(numberOf(args[index]));
  if (whole === undefined) throw new FunctionError('a whole number is required', index);
  return whole;
}

export function integerAt(args: readonly Value[], index: number): number {
  const small = toSafeInteger(numberOf(args[index]));
  if (small !== undefined) return small;
  const whole = bigIntegerAt(args, index);
  if (BigInt.asIntN(64, whole) !== whole) throw new FunctionError('the number must fit in 64 bits', index);
  return Number(whole);
}

const counts: Value[] = [];

/** A number that the peers count in a machine integer, and so hold to 64 bits. */
export function countValue(count: number): Value {
  const value = counts[count] ?? numberValue(withPrecision(count, 64));
  if (count >= 0 && count < 1024) counts[count] = value;
  return value;
}

export function stringList(texts: readonly string[]): Value {
  return listValue(texts.map(stringValue), STRING);
}

export function isSequence(type: Type): boolean {
  return type.kind === 'list' || type.kind === 'set' || type.kind === 'tuple';
}

/** A set that holds unknowns may yet shrink. */
export function hasKnownLength(value: Value): boolean {
  return value.kind !== 'unknown' && (value.kind !== 'set' || value.known || value.items.length === 1);
}

export function checkTextSize(length: number): void {
  if (length > MAX_TEXT) throw new FunctionError('the result would be longer than 256 MiB');
}

/** A library that is loaded by the first call that needs it. */
export function lazy<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => {
    loaded ??= createRequire(import.meta.url)(name) as T;
    return loaded;
  };
}
