// Numbers to decimal text and back.
import { abs, bitLength, PRECISION, quotient, round, widen } from './float.js';
import { compareNumbers, isInfinite, isWhole, toSafeInteger } from './number.js';
import type { BigFloat, Num } from './value.js';

const SMALL_INTEGER = /^-?\d{1,15}$/;
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:([eEpP])([+-]?\d+))?$/;
const MAX_DIGITS = 100_000;

/** Reads what the peers read as a number: `1`, `-.5`, `1e3`, `Inf`, but not ` 1` or `0x1`. */
export function parseNumber(text: string): Num | undefined {
  if (SMALL_INTEGER.test(text)) return Number(text);
  if (/^[+-]?[Ii]nf$/.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  const [, sign, whole = '', fraction = '', letter = 'e', power = '0'] = DECIMAL.exec(text) ?? [];
  if (whole + fraction === '' || text.length + Math.abs(Number(power)) > MAX_DIGITS) return undefined;
  const digits = BigInt(sign + whole + fraction);
  if (digits === 0n) return sign === '-' ? -0 : 0;
  const twos = Number(power) - fraction.length;
  const fives = letter.toLowerCase() === 'e' ? twos : -fraction.length;
  const scale = 5n ** BigInt(Math.abs(fives));
  return fives < 0 ? quotient(digits, scale, twos, PRECISION) : round(digits * scale, twos, PRECISION);
}

/** 0.`digits` × 10^`point`, with no zero at either end of `digits`. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

function trimmed(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return { digits: digits.slice(0, end), point: end ? point : 0 };
}

function exactDecimal(mantissa: bigint, exponent: number): Decimal {
  const digits = String(exponent >= 0 ? mantissa << BigInt(exponent) : mantissa * 5n ** BigInt(-exponent));
  return trimmed(digits, digits.length + Math.min(exponent, 0));
}

function roundDown({ digits, point }: Decimal, count: number): Decimal {
  return trimmed(digits.slice(0, count), point);
}

function roundUp({ digits, point }: Decimal, count: number): Decimal {
  const raised = String(BigInt(digits.slice(0, count)) + 1n);
  return trimmed(raised, point + raised.length - count);
}

function roundEven(decimal: Decimal, count: number): Decimal {
  const { digits } = decimal;
  if (count < 0 || count >= digits.length) return decimal;
  const tie = digits[count] === '5' && count + 1 === digits.length;
  const up = tie ? Number(digits[count - 1] ?? 0) % 2 === 1 : digits[count]! >= '5';
  return up ? roundUp(decimal, count) : roundDown(decimal, count);
}

/** The fewest digits that lie within half a unit in the last place. */
function shortestDecimal(n: BigFloat): Decimal {
  const exact = exactDecimal(abs(n.mantissa), n.exponent);
  if (n.mantissa === 0n) return exact;
  const shift = n.precision + 1 - bitLength(n.mantissa);
  const halves = abs(n.mantissa) << BigInt(shift);
  const lower = exactDecimal(halves - 1n, n.exponent - shift).digits;
  const upper = exactDecimal(halves + 1n, n.exponent - shift).digits;
  const inclusive = (halves & 2n) === 0n;
  for (let i = 0; i < exact.digits.length; i++) {
    const [low, digit, high] = [Number(lower[i] ?? 0), Number(exact.digits[i]), Number(upper[i] ?? 0)];
    const mayFall = low !== digit || (inclusive && i + 1 === lower.length);
    const mayRise = high !== digit && (inclusive || digit + 1 < high || i + 1 < upper.length);
    if (mayFall && mayRise) return roundEven(exact, i + 1);
    if (mayFall) return roundDown(exact, i + 1);
    if (mayRise) return roundUp(exact, i + 1);
  }
  return exact;
}

function fixed({ digits, point }: Decimal, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point >= 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.slice(0, places).padEnd(places, '0')}` : whole;
}

function scientific({ digits, point }: Decimal, places: number): string {
  const power = digits ? point - 1 : 0;
  return `${fixed({ digits, point: 1 }, places)}e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
}

function formatMagnitude(n: BigFloat, style: 'e' | 'f' | 'g', precision: number | undefined): string {
  let decimal = precision === undefined ? shortestDecimal(n) : exactDecimal(abs(n.mantissa), n.exponent);
  if (precision !== undefined) {
    decimal = roundEven(decimal, { e: precision + 1, f: decimal.point + precision, g: precision || 1 }[style]);
  }
  const count = decimal.digits.length;
  if (style === 'e') return scientific(decimal, precision ?? count - 1);
  if (style === 'f') return fixed(decimal, precision ?? count - decimal.point);
  const power = count ? decimal.point - 1 : 0;
  const limit = precision === undefined ? 6 : precision || 1;
  return power < -4 || power >= limit ? scientific(decimal, count - 1) : fixed(decimal, count - decimal.point);
}

/** As `%e`, `%f` or `%g` in Go. Without a precision, the shortest text that reads back. */
export function formatFloat(n: Num, style: 'e' | 'f' | 'g', precision?: number): string {
  if (isInfinite(n)) return n === Infinity ? '+Inf' : '-Inf';
  const float = widen(n);
  return (float.mantissa < 0n || Object.is(n, -0) ? '-' : '') + formatMagnitude(float, style, precision);
}

const textByFloat = new WeakMap<BigFloat, string>();

/** The shortest decimal that reads back, with no exponent. */
export function formatNumber(n: Num): string {
  if (typeof n === 'number') return n === 0 || isInfinite(n) ? specialText(n) : String(n);
  let text = textByFloat.get(n);
  if (text === undefined) {
    text = toSafeInteger(n)?.toString() ?? formatFloat(n, 'f');
    textByFloat.set(n, text);
  }
  return text;
}

function specialText(n: number): string {
  return Object.is(n, 0) ? '0' : formatFloat(n, 'f');
}

/** Fractions are equal when they print alike, so that `0.1 + 0.2 == 0.3`. */
export function numbersEqual(a: Num, b: Num): boolean {
  if (typeof a === 'number' && typeof b === 'number') return a === b;
  return isWhole(a) || isWhole(b) ? compareNumbers(a, b) === 0 : formatNumber(a) === formatNumber(b);
}
