// Binary floating point of any precision, rounded half to even.
import { ValueError } from './error.js';
import type { BigFloat, Num } from './value.js';

/** The precision of literals, and of every `Num` that is a JavaScript number. */
export const PRECISION = 512;

/** About 10^±120,000. Past that, printing one number would take minutes. */
const MAX_EXPONENT = 400_000;

export function abs(n: bigint): bigint {
  return n < 0n ? -n : n;
}

export function bitLength(n: bigint): number {
  const hex = abs(n).toString(16);
  return hex.length * 4 - (Math.clz32(Number.parseInt(hex[0]!, 16)) - 28);
}

/** A finite number as a `BigFloat`. */
export function widen(n: Num): BigFloat {
  return typeof n === 'number' ? { mantissa: BigInt(n), exponent: 0, precision: PRECISION } : n;
}

/** `mantissa` / 2^`bits`, to the nearest whole number. */
export function shiftRounding(mantissa: bigint, bits: number): bigint {
  const shift = BigInt(bits);
  const kept = mantissa >> shift;
  const rest = mantissa - (kept << shift);
  const half = 1n << (shift - 1n);
  return rest > half || (rest === half && kept & 1n) ? kept + 1n : kept;
}

/** The one way to make a `BigFloat`. Its mantissa is odd, so it is whole just when its exponent is not negative. */
export function round(mantissa: bigint, exponent: number, precision: number): Num {
  if (mantissa === 0n) return 0;
  const excess = Math.max(0, bitLength(mantissa) - precision);
  const rounded = excess ? shiftRounding(mantissa, excess) : mantissa;
  const zeros = bitLength(rounded & -rounded) - 1;
  const result = { mantissa: rounded >> BigInt(zeros), exponent: exponent + excess + zeros, precision };
  if (Math.abs(result.exponent) > MAX_EXPONENT) throw new ValueError('the number is too large or too close to zero');
  return precision === PRECISION ? (safeIntegerOf(result) ?? result) : result;
}

export function safeIntegerOf(n: BigFloat): number | undefined {
  if (n.exponent < 0) return undefined;
  const whole = Number(n.mantissa) * 2 ** n.exponent;
  return Number.isSafeInteger(whole) ? whole : undefined;
}

/** `dividend` / `divisor` × 2^`exponent`. */
export function quotient(dividend: bigint, divisor: bigint, exponent: number, precision: number): Num {
  const shift = Math.max(0, precision + 2 + bitLength(divisor) - bitLength(dividend));
  const scaled = abs(dividend) << BigInt(shift);
  const whole = scaled / abs(divisor);
  // A last bit that stands for any remainder keeps a near tie from rounding as a tie.
  const sticky = (whole << 1n) | (whole * abs(divisor) === scaled ? 0n : 1n);
  return round(dividend < 0n !== divisor < 0n ? -sticky : sticky, exponent - shift - 1, precision);
}

/** Both mantissas at a common exponent. */
export function align(a: BigFloat, b: BigFloat): [bigint, bigint, number] {
  const exponent = Math.min(a.exponent, b.exponent);
  return [a.mantissa << BigInt(a.exponent - exponent), b.mantissa << BigInt(b.exponent - exponent), exponent];
}
