// Arithmetic as the peers do it. A JavaScript number here is a safe integer, -0 or an infinity.
import { ValueError } from './error.js';
import { abs, align, bitLength, PRECISION, quotient, round, safeIntegerOf, shiftRounding, widen } from './float.js';
import type { Num } from './value.js';

export function isInfinite(n: Num): boolean {
  return n === Infinity || n === -Infinity;
}

export function isWhole(n: Num): boolean {
  return typeof n === 'number' ? !isInfinite(n) : n.exponent >= 0;
}

export function toSafeInteger(n: Num): number | undefined {
  if (typeof n !== 'number') return safeIntegerOf(n);
  return isInfinite(n) ? undefined : n + 0;
}

export function toBigInt(n: Num): bigint | undefined {
  return isWhole(n) ? truncate(n) : undefined;
}

/** A finite number without its fraction. */
export function truncate(n: Num): bigint {
  if (typeof n === 'number') return BigInt(n);
  return n.exponent >= 0 ? n.mantissa << BigInt(n.exponent) : n.mantissa / (1n << BigInt(-n.exponent));
}

export function fromBigInt(n: bigint): Num {
  const small = Number(n);
  return Number.isSafeInteger(small) ? small : round(n, 0, Math.max(PRECISION, bitLength(n)));
}

/** The nearest float64. */
export function toFloat(n: Num): number {
  if (typeof n === 'number') return n;
  const excess = Math.max(0, bitLength(n.mantissa) - 53, -1074 - n.exponent);
  return Number(excess ? shiftRounding(n.mantissa, excess) : n.mantissa) * 2 ** (n.exponent + excess);
}

export function exactFloat(n: Num): number | undefined {
  if (typeof n === 'number') return n;
  const float = toFloat(n);
  return Number.isFinite(float) && bitLength(n.mantissa) <= 53 && n.exponent >= -1074 ? float : undefined;
}

const floatBits = new DataView(new ArrayBuffer(8));

/** The exact value of a float64. It prints as JavaScript would print it, but for the exponent. */
export function fromFloat(x: number): Num {
  if (Number.isNaN(x)) throw new ValueError('the result is not a number');
  if (Number.isSafeInteger(x) || isInfinite(x)) return x;
  floatBits.setFloat64(0, Math.abs(x));
  const bits = floatBits.getBigUint64(0);
  const biased = Number(bits >> 52n);
  const mantissa = (bits & ((1n << 52n) - 1n)) | (biased ? 1n << 52n : 0n);
  return round(x < 0 ? -mantissa : mantissa, Math.max(biased, 1) - 1075, 53);
}

export function precisionOf(n: Num): number {
  return typeof n === 'number' ? PRECISION : n.precision;
}

/** A quotient is as precise as its better operand, so `length(a) / length(b)` has 64 bits where `1 / 3` has 512. */
export function withPrecision(n: Num, precision: number): Num {
  if (n === 0 || isInfinite(n)) return n;
  const { mantissa, exponent } = widen(n);
  return round(mantissa, exponent, precision);
}

/** A stand-in with the same sign, for IEEE's rules on zeros and infinities. */
function outline(n: Num): number {
  return typeof n === 'number' ? n : n.mantissa < 0n ? -1 : 1;
}

function defined(result: number, problem: string): number {
  if (Number.isNaN(result)) throw new ValueError(problem);
  return result;
}

export function compareNumbers(a: Num, b: Num): number {
  const plain = (typeof a === 'number' && typeof b === 'number') || isInfinite(a) || isInfinite(b);
  const [x, y] = plain ? [outline(a), outline(b)] : align(widen(a), widen(b));
  return x < y ? -1 : x > y ? 1 : 0;
}

export function negate(n: Num): Num {
  return typeof n === 'number' ? -n : { mantissa: -n.mantissa, exponent: n.exponent, precision: n.precision };
}

export function add(a: Num, b: Num): Num {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  if (isInfinite(a) || isInfinite(b)) return defined(outline(a) + outline(b), 'cannot add opposite infinities');
  const [x, y, exponent] = align(widen(a), widen(b));
  return round(x + y, exponent, Math.max(precisionOf(a), precisionOf(b)));
}

export function subtract(a: Num, b: Num): Num {
  return add(a, negate(b));
}

function isSpecial(n: Num): boolean {
  return n === 0 || isInfinite(n);
}

export function multiply(a: Num, b: Num): Num {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a * b)) return a * b;
  if (isSpecial(a) || isSpecial(b)) return defined(outline(a) * outline(b), 'cannot multiply zero by infinity');
  const [x, y] = [widen(a), widen(b)];
  const product = round(x.mantissa * y.mantissa, x.exponent + y.exponent, PRECISION);
  if (x.precision === PRECISION || y.precision === PRECISION) return product;
  const { mantissa } = widen(product);
  const needed = bitLength(abs(mantissa) / (mantissa & -mantissa));
  return withPrecision(product, Math.max(x.precision, y.precision, needed));
}

export function divide(a: Num, b: Num): Num {
  if (isSpecial(a) || isSpecial(b)) {
    return defined(outline(a) / outline(b), 'cannot divide zero by zero or infinity by infinity');
  }
  if (typeof a === 'number' && typeof b === 'number' && a % b === 0) return a / b;
  const [x, y] = [widen(a), widen(b)];
  return quotient(x.mantissa, y.mantissa, x.exponent - y.exponent, Math.max(x.precision, y.precision));
}

/** The remainder has the sign of `a`, and `a % 0` is `a`. */
export function modulo(a: Num, b: Num): Num {
  if (b === 0) return a;
  if (isInfinite(a) || isInfinite(b)) throw new ValueError('cannot take a remainder with infinity');
  if (typeof a === 'number' && typeof b === 'number' && a !== 0) return (a % b) + 0;
  const precision = precisionOf(a);
  const times = round(truncate(divide(a, b)), 0, precision);
  return withPrecision(subtract(a, withPrecision(multiply(b, times), precision)), precision);
}
