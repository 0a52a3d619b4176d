// Reading an expression as syntax, for the arguments that name things rather than compute them.
import { fail } from '../diag/index.js';
import { isIdentifier } from './characters.js';
import { jsonExpression } from './json.js';
import type { Expr } from './syntax.js';

/** A JSON string is read as a native expression; anything else is unchanged. */
export function staticExpr(expr: Expr): Expr {
  return expr.kind === 'json' ? jsonExpression(expr) : expr;
}

export function staticList(expr: Expr): readonly Expr[] {
  if (expr.kind === 'tuple') return expr.items;
  return fail('Invalid expression', 'This must be a list written out in brackets, not a computed one.', expr.range);
}

/** The word, if the expression is one bare word. */
export function keyword(expr: Expr): string | undefined {
  if (expr.kind === 'variable') return expr.steps.length === 0 ? expr.name : undefined;
  if (expr.kind === 'json') return isIdentifier(expr.text) ? expr.text : undefined;
  if (expr.kind !== 'literal') return undefined;
  const { value } = expr;
  return value.kind === 'bool' ? String(value.value) : value.kind === 'null' ? 'null' : undefined;
}
