import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import * as numbers from './index.js';

const { add, divide, formatFloat, formatNumber, fromFloat, modulo, multiply, parseNumber, subtract } = numbers;
const OPERATORS = { '+': add, '-': subtract, '*': multiply, '/': divide, '%': modulo };

function calculate(text: string) {
  const [a, operator, b] = text.split(' ');
  return formatNumber(OPERATORS[operator](parseNumber(a), parseNumber(b)));
}

test('arithmetic has 512 bits', () => {
  for (const [text, expected] of [
    ['0.1 + 0.2', /^0\.3$/],
    ['1.1 * 1.1', /^1\.210{140,}1$/],
    ['1 / 3', /^0\.3{150,}\d$/],
    ['9007199254740991 + 2', /^9007199254740993$/],
    ['1e200 + 1', /^10{200}$/],
    ['0 * -1', /^-0$/],
    ['-4 % 2', /^0$/],
    ['-7.5 % 2', /^-1\.5$/],
    ['7 % 0', /^7$/],
    ['-1 / 0', /^-Inf$/],
  ] as const) {
    assert.match(calculate(text), expected, text);
  }
});

test('a result that is no number, or absurdly large, is an error', () => {
  for (const text of ['0 / 0', 'Inf - Inf', '0 * Inf', 'Inf % 2', '1e99000 * 1e99000']) {
    assert.throws(() => calculate(text), numbers.ValueError, text);
  }
});

test('only decimal text is a number', () => {
  for (const text of ['', ' 1', '0x10', '1_000', 'NaN', '.', '1e', '1e999999999'])
    assert.equal(parseNumber(text), undefined, text);
  assert.deepEqual(['+7', '010', '1e3', '5.'].map(parseNumber), [7, 10, 1000, 5]);
});

test('a fixed number of digits rounds half to even', () => {
  const cases = [
    ['2.5', 'f', 0],
    ['3.5', 'f', 0],
    ['9.99', 'f', 1],
    ['12345.678', 'e', 2],
    ['1e6', 'g', undefined],
  ] as const;
  assert.deepEqual(
    cases.map(([text, style, precision]) => formatFloat(parseNumber(text), style, precision)),
    ['2', '4', '10.0', '1.23e+04', '1e+06'],
  );
});

test('at 53 bits, arithmetic is that of float64', () => {
  const float = fc.double({ min: 1e-30, max: 1e30, noNaN: true });
  const narrow = (x: number) => numbers.withPrecision(fromFloat(x), 53);
  fc.assert(
    fc.property(float, float, (x, y) => {
      assert.equal(numbers.exactFloat(subtract(narrow(x), narrow(y))), x - y);
      assert.equal(numbers.exactFloat(divide(narrow(x), narrow(-y))), x / -y);
      assert.equal(numbers.toFloat(parseNumber(String(x))), x);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a decimal prints as it was written', () => {
  fc.assert(
    fc.property(fc.bigInt(), fc.bigInt({ min: 0n, max: 10n ** 40n }), (whole, fraction) => {
      assert.equal(formatNumber(parseNumber(`${whole}.${fraction}1`)), `${whole}.${fraction}1`);
    }),
    { seed: 1, numRuns: 300 },
  );
});
