import {
  add,
  childrenOf,
  compareNumbers,
  fromBigInt,
  fromFloat,
  isInfinite,
  isWhole,
  listOf,
  listValue,
  NUMBER,
  type Num,
  negate,
  numbersEqual,
  numberValue,
  precisionOf,
  quote,
  toFloat,
  truncate,
  unknownValue,
  type Value,
  withPrecision,
} from '../../value/index.js';
import { convertArgument, defineFunction, FunctionError, type LangFunction } from '../function.js';
import {
  countValue,
  type Functions,
  integerAt,
  isSequence,
  numberOf,
  numberParameter,
  parameter,
  textOf,
} from './define.js';
import { logarithm, power } from './powers.js';

function numeric(names: readonly string[], run: (...args: Num[]) => Num): LangFunction {
  const parameters = names.map(numberParameter);
  return defineFunction({
    parameters,
    returns: NUMBER,
    notNull: true,
    run: (args) => numberValue(run(...args.map(numberOf))),
  });
}

function inFloats(names: readonly string[], run: (a: number, b: number) => number): LangFunction {
  return numeric(names, (...args) => {
    const [a, b] = args.map((n, i) => {
      if (isInfinite(toFloat(n)) && !isInfinite(n)) throw new FunctionError('the number is too large', i);
      return toFloat(n);
    });
    return withPrecision(fromFloat(run(a!, b!)), 53);
  });
}

function roundToward(direction: 1 | -1, n: Num): Num {
  if (n === 0) return 0;
  if (isWhole(n) || isInfinite(n)) return n;
  const step = compareNumbers(n, 0) === direction ? BigInt(direction) : 0n;
  return withPrecision(fromBigInt(truncate(n) + step), precisionOf(n));
}

function extreme(direction: 1 | -1): LangFunction {
  return defineFunction({
    parameters: [],
    variadic: numberParameter('numbers'),
    returns: NUMBER,
    notNull: true,
    run(args) {
      if (args.length === 0) throw new FunctionError('at least one number is required');
      return args.reduce((best, next) => (compareNumbers(numberOf(next), numberOf(best)) === direction ? next : best));
    },
  });
}

const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

function parseInteger(args: readonly Value[]): Value {
  const [text, base] = [textOf(args[0]), integerAt(args, 1)];
  if (base < 2 || base > 62) throw new FunctionError('the base must be from 2 to 62', 1);
  const digits = [...text.replace(/^[+-]/, '')].map((c) =>
    DIGITS.indexOf(base <= 36 && c <= 'Z' ? c.toLowerCase() : c),
  );
  if (digits.length === 0 || digits.length > 50_000 || digits.some((digit) => digit < 0 || digit >= base)) {
    throw new FunctionError(`cannot read ${quote(text)} as a whole number in that base`, 0);
  }
  const whole = digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n);
  return numberValue(
    withPrecision(fromBigInt(text[0] === '-' ? -whole : whole), Math.max(64, whole.toString(2).length)),
  );
}

function sum([list]: readonly Value[]): Value {
  if (!isSequence(list!.type)) throw new FunctionError('a list, set or tuple of numbers is required', 0);
  const items = childrenOf(list!);
  if (items.length === 0) throw new FunctionError('cannot sum an empty list', 0);
  if (!list!.known) return unknownValue(NUMBER);
  if (items.some((item) => item.kind === 'null')) throw new FunctionError('cannot sum a null', 0);
  return numberValue(items.map((item) => numberOf(convertArgument(item, NUMBER, 0))).reduce(add));
}

const MAX_RANGE = 1024;

function range(args: readonly Value[]): Value {
  if (args.length < 1 || args.length > 3) throw new FunctionError('it takes one, two or three arguments');
  const given = args.map(numberOf);
  const [start, end] = (given.length === 1 ? [0, given[0]] : given) as [Num, Num];
  const step = given[2] ?? withPrecision(compareNumbers(end, start) < 0 ? -1 : 1, 64);
  const direction = compareNumbers(step, 0) || 1;
  if (compareNumbers(start, end) === direction) throw new FunctionError('the step leads away from the limit', 1);
  // A zero always has full precision, which the start that nobody wrote must not pass on.
  const after = (n: Num): Num => (n === 0 && given.length === 1 ? step : add(n, step));
  const items: Value[] = [];
  for (let n = start; compareNumbers(end, n) === direction && !numbersEqual(n, end); n = after(n)) {
    if (items.length === MAX_RANGE) throw new FunctionError(`a range may have at most ${MAX_RANGE} numbers`);
    items.push(numberValue(n));
  }
  return listValue(items, NUMBER);
}

export const numberFunctions: Functions = {
  abs: numeric(['num'], (n) => (n === 0 ? 0 : compareNumbers(n, 0) < 0 ? negate(n) : n)),
  ceil: numeric(['num'], (n) => roundToward(1, n)),
  floor: numeric(['num'], (n) => roundToward(-1, n)),
  log: inFloats(['num', 'base'], (n, base) => logarithm(n) / logarithm(base)),
  pow: inFloats(['num', 'power'], power),
  max: extreme(1),
  min: extreme(-1),
  signum: defineFunction({
    parameters: [numberParameter('num')],
    returns: NUMBER,
    notNull: true,
    run: (args) => countValue(Math.sign(integerAt(args, 0))),
  }),
  parseint: defineFunction({
    parameters: [parameter('number'), numberParameter('base')],
    returns([text]) {
      if (text!.type.kind !== 'string') throw new FunctionError('a string is required', 0);
      return NUMBER;
    },
    notNull: true,
    run: parseInteger,
  }),
  sum: defineFunction({ parameters: [parameter('list')], returns: NUMBER, notNull: true, run: sum }),
  range: defineFunction({
    parameters: [],
    variadic: numberParameter('params'),
    returns: listOf(NUMBER),
    notNull: true,
    run: range,
  }),
};
