// Collections with one element for each instance of a block, made from that instance alone.
//
//     node      node[*].id      [for n in node : n.id]      { for k, n in node : k => n.id }
//
// A local, a variable or an output that holds such a view is one too. One element is worked out by evaluating the same
// expressions with the block cut down to one instance, which picks.ts does to keep the apply of a roll linear.
//
// What must stay true: a slice has just the element that the whole would have. Where that is not sure, there is no view.
import type { InstanceKey } from '../addr/index.js';
import { type Reference, type Repetition, resolveReference } from '../config/index.js';
import { callsOf, type Expr, type Variable } from '../hcl/index.js';
import { hasDynamic, objectValue, type Type, tupleValue, type Value } from '../value/index.js';
import type { Members, ModuleInstance, View } from './host.js';
import { outputValue, variableValue } from './named-values.js';
import { NO_SYMBOLS, type Symbols } from './setting.js';

export interface Source {
  readonly variable: Variable;
  /** What the variable must be for the expression to be a view of it. Absent if either will do. */
  readonly shape?: View['shape'];
}

function shapeKeptBy(expr: Expr & { kind: 'for' }): Source['shape'] {
  const { key, keyName, valueName, condition, group } = expr;
  // A function such as uuid() would give each reader of an element another result.
  if (condition || group || callsOf(expr).length > 0) return undefined;
  if (!key) return keyName === undefined ? 'count' : undefined;
  const keepsKey = key.kind === 'variable' && key.name === keyName && key.name !== valueName && key.steps.length === 0;
  return keepsKey ? 'for_each' : undefined;
}

/** The variable that the expression maps, element by element. */
export function sourceOf(expr: Expr): Source | undefined {
  if (expr.kind === 'variable') return { variable: expr };
  if (expr.kind === 'wrapped') return sourceOf(expr.inner);
  if (expr.kind !== 'splat' && expr.kind !== 'for') return undefined;
  const shape = expr.kind === 'splat' ? 'count' : shapeKeptBy(expr);
  const inner = sourceOf(expr.kind === 'splat' ? expr.source : expr.collection);
  return shape && inner && (inner.shape ?? shape) === shape ? { ...inner, shape } : undefined;
}

/** The variable's view, if it has the shape that is needed. */
export async function viewOfSource(module: ModuleInstance, { variable, shape }: Source): Promise<View | undefined> {
  const view = await module.view(variable);
  return view && (shape ?? view.shape) === view.shape ? view : undefined;
}

/** Undefined if the expression is no view. */
export async function viewOf(
  module: ModuleInstance,
  expr: Expr,
  symbols: Symbols = NO_SYMBOLS,
): Promise<View | undefined> {
  const source = sourceOf(expr);
  const view = source && (await viewOfSource(module, source));
  if (!view || expr === source.variable) return view;
  const slice = async (key: InstanceKey): Promise<Value> =>
    module.evaluateWith(expr, symbols, new Map([[source.variable, await view.slice(key)]]));
  return { ...view, slice };
}

function viewOfBlock<T>(
  repetition: Repetition | undefined,
  { expansion, byKey }: Members<T>,
  elementOf: (member: T) => Promise<Value>,
): View | undefined {
  const shape = repetition?.kind;
  if (!expansion.known || (shape !== 'count' && shape !== 'for_each')) return undefined;
  const slice = async (key: InstanceKey): Promise<Value> => {
    const element = await elementOf(byKey.get(key)!);
    return shape === 'count' ? tupleValue([element]) : objectValue([[String(key), element]]);
  };
  return { shape, keys: byKey, slice };
}

/** A view that is converted to `type` on its way. That must treat each element by itself, so no `list(any)` and no set. */
function passedOn(
  view: View | undefined,
  type: Type | undefined,
  pass: (slice: Value) => Promise<Value>,
): View | undefined {
  const fitting = view?.shape === 'count' ? 'list' : 'map';
  if (!view || (type && type.kind !== 'dynamic' && (type.kind !== fitting || hasDynamic(type)))) return undefined;
  return { ...view, slice: async (key) => pass(await view.slice(key)) };
}

async function viewOfReference(module: ModuleInstance, reference: Reference): Promise<View | undefined> {
  switch (reference.kind) {
    case 'resource': {
      const { resource } = reference;
      if (resource.mode === 'ephemeral') return undefined;
      return viewOfBlock(resource.repetition, await module.instances(resource), (each) => module.instance(each));
    }
    case 'call':
      return viewOfBlock(reference.call.repetition, await module.children(reference.call), (child) => child.outputs());
    case 'local':
      return viewOf(module, reference.local.expr);
    case 'output': {
      const { call, key, output } = reference;
      const child = (await module.children(call)).byKey.get(key);
      if (!child || child.givenOutputs || output.preconditions.length > 0) return undefined;
      const view = await viewOf(child, output.expr);
      return passedOn(view, output.constraint?.type, (slice) => outputValue(child, output, slice));
    }
    case 'variable': {
      const { variable } = reference;
      const input = module.config.caller?.call.inputs.get(variable.name);
      if (!input || !module.parent || variable.validations.length > 0) return undefined;
      const view = await viewOf(module.parent, input.expr, module.symbols);
      return passedOn(view, variable.type, (slice) => variableValue(module, variable, slice));
    }
    case 'own':
    case 'symbol':
      return undefined;
  }
}

export async function viewOfVariable(module: ModuleInstance, variable: Variable): Promise<View | undefined> {
  const reference = resolveReference(module.config, variable);
  return reference.used === variable.steps.length ? viewOfReference(module, reference) : undefined;
}
