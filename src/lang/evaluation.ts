import { type Diagnostic, DiagnosticError, diagnosticsOf, error, type Range } from '../diag/index.js';
import { type Expr, variablesOf } from '../hcl/index.js';
import {
  convert,
  formatPath,
  joinWaits,
  type Marks,
  quote,
  STRING,
  type Type,
  UNKNOWN,
  type Value,
  ValueError,
  type Waits,
  waitsOf,
  withMarks,
} from '../value/index.js';
import { LimitExceeded } from './limits.js';
import type { Scope } from './scope.js';

/** Put into words only if it is shown: most are dropped by `try`, or with the arm of a conditional. */
export type Problem = () => Diagnostic;

/** Gives the value of any kind of expression. The code for each kind reaches it through the run, to evaluate its parts. */
export type Compute = (this: Evaluation, expr: Expr, scope: Scope) => Value;

const MOST_PROBLEMS_SHOWN = 20;

/**
 * One run of the evaluator. A mistake is recorded rather than thrown, and its expression yields an unknown, since
 * the type of a failed arm still decides the type of a conditional.
 */
export class Evaluation {
  readonly problems: Problem[] = [];
  /** The elements handled so far, which tells what is worth remembering. */
  work = 0;
  /** The marks of the collections being iterated. Their elements have none, but are as secret. */
  iterating: Marks = 0;

  /** In a constant, nothing may be called, and a JSON string is plain text. */
  constructor(
    readonly compute: Compute,
    readonly isConstant = false,
  ) {}

  report(summary: string, detail: string | (() => string), range: Range): Value {
    this.problems.push(() => error(summary, typeof detail === 'string' ? detail : detail(), range));
    return UNKNOWN;
  }

  /** Records a mistake. A limit, and any exception that is not a `DiagnosticError`, goes on. */
  absorb(caught: unknown): Value {
    if (caught instanceof LimitExceeded) throw caught;
    for (const diagnostic of diagnosticsOf(caught)) this.problems.push(() => diagnostic);
    return UNKNOWN;
  }

  /** Runs `action`, and hands its problems to the caller instead of recording them. */
  attempt(action: () => Value): Attempt {
    const before = this.problems.length;
    const value = action();
    return { value, problems: this.problems.length > before ? this.problems.splice(before) : NO_PROBLEMS };
  }

  /** Records the problems of an attempt after all. */
  keep({ value, problems }: Attempt): Value {
    for (const problem of problems) this.problems.push(problem);
    return value;
  }

  /** Nothing, with a problem recorded, if the value does not convert. `subject` starts the message. */
  convert(value: Value, type: Type, summary: string, subject: string, range: Range): Value | undefined {
    try {
      return convert(value, type);
    } catch (caught) {
      if (!(caught instanceof ValueError)) throw caught;
      const place = caught.path.length > 0 ? `at ${formatPath(caught.path)}, ` : '';
      const reason = this.censor(`${place}${caught.message}`, value.deepMarks);
      this.report(summary, `${subject}: ${reason}.`, range);
      return undefined;
    }
  }

  isSecret(marks: Marks): boolean {
    return (marks | this.iterating) !== 0;
  }

  /** A key for a message, unless it comes from something with `marks`. */
  show(key: string, marks: Marks): string {
    return this.isSecret(marks) ? HIDDEN : quote(key);
  }

  /** A message without its quoted parts, if those may come from something with `marks`. */
  censor(message: string, marks: Marks): string {
    return this.isSecret(marks) ? message.replace(/"(?:[^"\\]|\\.)*"/gs, HIDDEN) : message;
  }

  /** `value`, if nothing went wrong. */
  finish(value: Value): Value {
    if (this.problems.length === 0) return value;
    throw new DiagnosticError(describe(this.problems));
  }
}

export interface Attempt {
  readonly value: Value;
  readonly problems: readonly Problem[];
}

const NO_PROBLEMS: readonly Problem[] = [];
const HIDDEN = '(sensitive value)';

/** A loop may repeat one mistake for each element; it is shown once. */
export function describe(problems: readonly Problem[]): Diagnostic[] {
  const distinct = new Map<string, Diagnostic>();
  for (const problem of problems.slice(0, MOST_PROBLEMS_SHOWN)) {
    const diagnostic = problem();
    distinct.set(`${diagnostic.range?.start} ${diagnostic.summary} ${diagnostic.detail}`, diagnostic);
  }
  return [...distinct.values()];
}

/** An unknown result. Callers pass on only the marks that the peers do: the rest appear once it is known. */
export function pending(unknown: Value, waits: Waits | undefined, marks: Marks = 0): Value {
  return withMarks(unknown.kind === 'unknown' && waits !== undefined ? { ...unknown, waits } : unknown, marks);
}

/** What an expression may come to wait for, when an unknown keeps parts of it from being evaluated. */
export function waitsOfUses(expr: Expr, scope: Scope, run: Evaluation): Waits | undefined {
  return joinWaits(variablesOf(expr).map((use) => waitsOf(run.attempt(() => run.compute(use, scope)).value)));
}

/** A string, or else an unknown. */
export function objectKey(expr: Expr, scope: Scope, run: Evaluation): Value {
  return asObjectKey(run.compute(expr, scope), expr, run);
}

/** `key` is the value of `expr`. */
export function asObjectKey(key: Value, expr: Expr, run: Evaluation): Value {
  if (key.kind === 'null') return run.report('Invalid object key', 'A key cannot be null.', expr.range);
  return run.convert(key, STRING, 'Invalid object key', 'This cannot be a key', expr.range) ?? UNKNOWN;
}
