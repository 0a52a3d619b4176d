// Powers and logarithms by the methods that Go uses. `Math` differs in the last bit, which a plan would show.

/** `x` as a fraction in [0.5, 1) and a power of two. */
function split(x: number): [number, number] {
  let exponent = Math.floor(Math.log2(Math.abs(x))) + 1;
  if (Math.abs(scale(x, -exponent)) < 0.5) exponent--;
  return [scale(x, -exponent), exponent];
}

function scale(x: number, exponent: number): number {
  const half = Math.trunc(exponent / 2);
  return x * 2 ** half * 2 ** (exponent - half);
}

const LN2_HIGH = 0.6931471803691238;
const LN2_LOW = 1.9082149292705877e-10;
const ODD_TERMS = [0.6666666666666735, 0.2857142874366239, 0.1818357216161805, 0.14798198605116586];
const EVEN_TERMS = [0.3999999999940942, 0.22222198432149784, 0.15313837699209373];

function polynomial(terms: readonly number[], x: number): number {
  return terms.reduceRight((sum, term) => term + x * sum);
}

export function logarithm(x: number): number {
  if (!(x > 0 && x < Infinity)) return Math.log(x);
  const [fraction, exponent] = split(x);
  const [f, k] = fraction < Math.SQRT1_2 ? [fraction * 2 - 1, exponent - 1] : [fraction - 1, exponent];
  const s = f / (2 + f);
  const [s2, s4] = [s * s, s * s * (s * s)];
  const series = s2 * polynomial(ODD_TERMS, s4) + s4 * polynomial(EVEN_TERMS, s4);
  const halfSquare = 0.5 * f * f;
  return k * LN2_HIGH - (halfSquare - (s * (halfSquare + series) + k * LN2_LOW) - f);
}

/** The whole part of `y` goes by repeated squaring. */
export function power(x: number, y: number): number {
  if (x === 1 || (x === -1 && !Number.isFinite(y))) return 1;
  const plain = x ** y;
  if (plain === 0 || !Number.isFinite(plain) || y === 0 || y === 1) return plain;
  if (Math.abs(y) === 0.5) return y > 0 ? Math.sqrt(x) : 1 / Math.sqrt(x);
  const whole = Math.abs(y) % 1 > 0.5 ? Math.ceil(Math.abs(y)) : Math.floor(Math.abs(y));
  const rest = Math.abs(y) - whole;
  let result = rest === 0 ? 1 : Math.exp(rest * logarithm(x));
  let exponent = 0;
  let [square, squareExponent] = split(x);
  for (let bits = whole; bits > 0; bits = Math.floor(bits / 2)) {
    if (bits % 2 === 1) [result, exponent] = [result * square, exponent + squareExponent];
    [square, squareExponent] = [square * square, squareExponent * 2];
    if (square < 0.5) [square, squareExponent] = [square * 2, squareExponent - 1];
  }
  return y < 0 ? scale(1 / result, -exponent) : scale(result, exponent);
}
