import type { Range } from '../diag/index.js';
import type { Expr, ExprOf, Operator } from '../hcl/index.js';
import {
  add,
  BOOL,
  boolValue,
  compareNumbers,
  divide,
  equals,
  inheritWaits,
  modulo,
  multiply,
  NOT_NULL,
  NUMBER,
  type Num,
  negate,
  numberValue,
  type Refinement,
  subtract,
  type Type,
  unknownValue,
  unmark,
  type Value,
  ValueError,
  withMarks,
} from '../value/index.js';
import type { Attempt, Evaluation } from './evaluation.js';
import type { Scope } from './scope.js';

const ARITHMETIC = { '+': add, '-': subtract, '*': multiply, '/': divide, '%': modulo };
const SOME_BOOL = unknownValue(BOOL, NOT_NULL);
const SOME_NUMBER = unknownValue(NUMBER, NOT_NULL);

interface Operand extends Attempt {
  readonly range: Range;
}

function operandOf(expr: Expr, scope: Scope, run: Evaluation): Operand {
  const { value, problems } = run.attempt(() => run.compute(expr, scope));
  return { value, problems, range: expr.range };
}

export function unary({ operator, operand }: ExprOf<'unary'>, scope: Scope, run: Evaluation): Value {
  const type = operator === '!' ? BOOL : NUMBER;
  const given = operandOf(operand, scope, run);
  run.keep(given);
  const value = converted(given, type, operator, run);
  if (!value || given.problems.length > 0 || reportNull(value, operator, given.range, run)) return unknownValue(type);
  if (value.kind === 'bool') return withMarks(boolValue(!value.value), value.marks);
  if (value.kind === 'number') return withMarks(numberValue(negate(value.value)), value.marks);
  return inheritWaits(withMarks(unknownValue(type, NOT_NULL), value.marks), [value]);
}

export function binary({ first, rest }: ExprOf<'binary'>, scope: Scope, run: Evaluation): Value {
  let left = operandOf(first, scope, run);
  for (const { operator, operand } of rest) {
    const right = operandOf(operand, scope, run);
    const range = { ...first.range, end: operand.range.end };
    const { value, problems } = run.attempt(() => operate(operator, left, right, range, run));
    // One mistake is enough to show, and a long chain must not carry a growing list along.
    left = { value: inheritWaits(value, [left.value, right.value]), problems: problems.slice(0, 2), range };
  }
  return run.keep(left);
}

function converted({ value, range }: Operand, type: Type, operator: string, run: Evaluation): Value | undefined {
  if (value.type.kind === type.kind) return value;
  const hint = operator === '+' && value.kind === 'string' ? ' (to join strings, write "${a}${b}")' : '';
  return run.convert(value, type, 'Invalid operand', `This does not suit the operator ${operator}${hint}`, range);
}

function reportNull(value: Value, operator: string, range: Range, run: Evaluation): boolean {
  if (value.kind === 'null') run.report('Operation failed', `An operand of ${operator} must not be null.`, range);
  return value.kind === 'null';
}

/** Whether a value is null tells nothing of its parts, so their marks do not count. */
function compare(a: Value, b: Value): Value {
  const answer = equals(a, b);
  return a.kind === 'null' || b.kind === 'null' ? withMarks(unmark(answer), a.marks | b.marks) : answer;
}

function operate(operator: Operator, left: Operand, right: Operand, range: Range, run: Evaluation): Value {
  const failed = left.problems.length + right.problems.length > 0;
  if (operator === '==' || operator === '!=') {
    const answer = compare(run.keep(left), run.keep(right));
    if (failed) return withMarks(unknownValue(BOOL), left.value.marks | right.value.marks);
    return operator === '!=' && answer.kind === 'bool' ? withMarks(boolValue(!answer.value), answer.marks) : answer;
  }
  const logical = operator === '&&' || operator === '||';
  const a = converted(left, logical ? BOOL : NUMBER, operator, run);
  const b = converted(right, logical ? BOOL : NUMBER, operator, run);
  const decided = logical && a && b && shortCircuit(operator === '||', { ...left, value: a }, { ...right, value: b });
  if (decided) return withMarks(run.keep(decided), a.marks | b.marks);
  run.keep(left);
  run.keep(right);
  // The marks of a failure count in the arm of a conditional that is not taken. The peers keep them only if an operand failed.
  const nothing = (marks = 0): Value => withMarks(unknownValue(operator in ARITHMETIC ? NUMBER : BOOL), marks);
  if (!a || !b) return nothing();
  if (failed) return nothing(a.marks | b.marks);
  if (reportNull(a, operator, left.range, run) || reportNull(b, operator, right.range, run)) return nothing();
  const result = calculate(operator, a, b, range, run);
  return result ? withMarks(result, a.marks | b.marks) : nothing();
}

/**
 * Either side may decide the result, and then the other's mistakes do not count. `decisive` is true for `||`.
 * As with the peers, a null passes for false here.
 */
function shortCircuit(decisive: boolean, left: Attempt, right: Attempt): Attempt | undefined {
  const truth = ({ value }: Attempt): boolean | undefined =>
    value.kind === 'unknown' ? undefined : value.kind === 'bool' && value.value;
  const [a, b] = [truth(left), truth(right)];
  if (a === decisive) return { value: boolValue(decisive), problems: left.problems };
  if (b === decisive) return { value: boolValue(decisive), problems: right.problems };
  if (a === undefined) return left.problems.length === 0 ? { value: SOME_BOOL, problems: left.problems } : undefined;
  return b === undefined ? { value: SOME_BOOL, problems: right.problems } : undefined;
}

/** Undefined if it has reported that there is no result. */
function calculate(
  operator: Exclude<Operator, '==' | '!='>,
  a: Value,
  b: Value,
  range: Range,
  run: Evaluation,
): Value | undefined {
  switch (operator) {
    case '&&':
    case '||':
      // Neither side was decisive.
      return boolValue(operator === '&&');
    case '<':
      return truthValue(isLess(a, b));
    case '>':
      return truthValue(isLess(b, a));
    case '<=':
      return orEqual(isLess(a, b), a, b);
    case '>=':
      return orEqual(isLess(b, a), a, b);
  }
  if (a.kind !== 'number' || b.kind !== 'number') return SOME_NUMBER;
  try {
    return numberValue(ARITHMETIC[operator](a.value, b.value));
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    run.report('Operation failed', `This has no result: ${caught.message}.`, range);
    return undefined;
  }
}

function truthValue(truth: boolean | undefined): Value {
  return truth === undefined ? SOME_BOOL : boolValue(truth);
}

function orEqual(less: boolean | undefined, a: Value, b: Value): Value {
  if (less) return truthValue(true);
  const equal = equals(a, b);
  return equal.kind === 'bool' && (equal.value || less === false) ? boolValue(equal.value) : SOME_BOOL;
}

/** What is certain about a number, known or not. */
export function boundsOf(value: Value): Pick<Refinement, 'min' | 'max'> {
  if (value.kind !== 'number') return (value.kind === 'unknown' && value.refinement) || {};
  const exactly = { value: value.value, inclusive: true };
  return { min: exactly, max: exactly };
}

/** Bounds can settle a comparison of unknowns. */
function isLess(a: Value, b: Value): boolean | undefined {
  if (a.kind === 'number' && b.kind === 'number') return compareNumbers(a.value, b.value) < 0;
  const below = (x?: { value: Num }, y?: { value: Num }): boolean => !!x && !!y && compareNumbers(x.value, y.value) < 0;
  if (below(boundsOf(a).max, boundsOf(b).min)) return true;
  return below(boundsOf(b).max, boundsOf(a).min) ? false : undefined;
}
