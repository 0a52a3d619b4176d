// Evaluates a run's assertions, and its outputs, in the module as the plan or the apply left it.
import { type Condition, convertAt, resolveReference } from '../config/index.js';
import { type Diagnostic, DiagnosticError, diagnosticsOf, didYouMean, error, fail } from '../diag/index.js';
import { describeNames, type ModuleInstance, messageText, NO_SYMBOLS, scopeOf } from '../eval/index.js';
import { type Expr, type Variable, variablesOf } from '../hcl/index.js';
import { evaluate, type Scope } from '../lang/index.js';
import { BOOL, objectValue, type Value } from '../value/index.js';
import type { TestStatus } from './events.js';
import type { RunBlock } from './model.js';
import { asDeclared, type FileNames, nameIn } from './names.js';

export interface Findings {
  readonly verdicts: readonly { readonly status: TestStatus; readonly diagnostics: readonly Diagnostic[] }[];
  /** An object. */
  readonly outputs: Value;
}

export interface Subject {
  readonly root: ModuleInstance;
  readonly run: RunBlock;
  readonly names: FileNames;
  readonly variables: ReadonlyMap<string, Value>;
}

function unavailable(caught: unknown, { range }: Variable): never {
  const cause = diagnosticsOf(caught)[0]?.summary;
  return fail('Unknown condition value', `This has no value, because of an earlier failure: ${cause}.`, range);
}

/** A variable has its value even if it fails its validation. */
function variableValue({ root, names, variables }: Subject, variable: Variable): Value {
  const { module } = root.config;
  const declared = module.variables.get(nameIn(variable));
  const given = names.scope(module, variables).resolve(variable).value;
  return declared ? (root.values.peek(declared) ?? asDeclared(given, declared)) : given;
}

function outputValue({ root }: Subject, variable: Variable): Promise<Value> {
  const { outputs } = root.config.module;
  const name = nameIn(variable);
  const detail = `The module under test has no output "${name}".${didYouMean(name, outputs.keys())}`;
  const output = outputs.get(name) ?? fail('Reference to undeclared output value', detail, variable.range);
  return root.output(output).catch((caught) => unavailable(caught, variable));
}

/** The module's scope, with `run`, `output` and the test's own variables. */
async function scopeFor(subject: Subject, expr: Expr): Promise<Scope> {
  const { root, names } = subject;
  const own = new Map<Variable, Value>();
  for (const variable of variablesOf(expr)) {
    if (variable.name === 'var') own.set(variable, variableValue(subject, variable));
    else if (variable.name === 'run') own.set(variable, names.run(variable));
    else if (variable.name === 'output') own.set(variable, await outputValue(subject, variable));
    else {
      resolveReference(root.config, variable);
      await root.ready([variable])?.catch((caught) => unavailable(caught, variable));
    }
  }
  const scope = scopeOf(root, NO_SYMBOLS);
  return {
    ...scope,
    resolve: (variable) => (own.has(variable) ? { value: own.get(variable)!, used: 1 } : scope.resolve(variable)),
  };
}

async function evaluateIn(subject: Subject, expr: Expr): Promise<Value> {
  const scope = await scopeFor(subject, expr);
  return subject.root.evaluation.providerFunctions.resolve(() => evaluate(expr, scope));
}

async function failureOf(subject: Subject, { condition, message }: Condition): Promise<Diagnostic | undefined> {
  const { range } = condition;
  const evaluate = (expr: Expr): Promise<Value> => evaluateIn(subject, expr);
  const result = convertAt(
    await evaluate(condition),
    BOOL,
    'Invalid condition result',
    'The condition must be true or false',
    range,
  );
  if (result.kind === 'null') fail('Invalid condition result', 'The condition must be true or false, not null.', range);
  if (result.kind === 'bool' && result.value) return undefined;
  const values = await describeNames(condition, evaluate);
  if (result.kind === 'bool') {
    return { ...error('Test assertion failed', messageText(await evaluate(message), message), range), values };
  }
  const advice =
    subject.run.command === 'plan'
      ? 'Use command = apply, or mock the value with override_during = plan.'
      : 'It reads something that this run did not apply.';
  const detail = `The condition cannot be decided. ${advice}`;
  throw new DiagnosticError([{ ...error('Unknown condition value', detail, range), values }]);
}

/** An output that failed is left out. */
async function outputsOf(root: ModuleInstance): Promise<Value> {
  const entries: [string, Value][] = [];
  for (const output of root.config.module.outputs.values()) {
    await root.output(output).then((value) => entries.push([output.name, value]), diagnosticsOf);
  }
  return objectValue(entries);
}

export async function examine(subject: Subject): Promise<Findings> {
  const verdicts: Findings['verdicts'][number][] = [];
  for (const assertion of subject.run.assertions) {
    try {
      const failure = await failureOf(subject, assertion);
      if (failure) verdicts.push({ status: 'fail', diagnostics: [failure] });
    } catch (caught) {
      verdicts.push({ status: 'error', diagnostics: diagnosticsOf(caught) });
    }
  }
  return { verdicts, outputs: await outputsOf(subject.root) };
}
