// Gives an expression the values that its module instance has by now.
import { formatKey } from '../addr/index.js';
import { type Reference, resolveReference } from '../config/index.js';
import { DiagnosticError, fail } from '../diag/index.js';
import type { Variable } from '../hcl/index.js';
import type { Scope } from '../lang/index.js';
import { boolValue, EPHEMERAL, stringValue, UNKNOWN, type Value, withMarks } from '../value/index.js';
import type { ModuleInstance } from './host.js';
import { ownValue } from './self-references.js';
import type { Symbols } from './setting.js';

const WHERE_VALID: Readonly<Record<string, string>> = {
  count: 'a block that has "count"',
  each: 'a block that has "for_each"',
  self: 'a provisioner, a connection or a postcondition',
};

function symbolValue({ config, host, root }: ModuleInstance, name: string, variable: Variable): Value {
  switch (name) {
    case 'path.module':
      return stringValue(config.module.dir);
    case 'path.root':
      return stringValue(root.config.module.dir);
    case 'path.cwd':
      return stringValue(host.cwd.replaceAll('\\', '/'));
    case 'terraform.workspace':
      return stringValue(host.workspace);
    case 'terraform.applying':
      return withMarks(boolValue(host.phase === 'apply'), EPHEMERAL);
    default:
      return fail(
        `Invalid "${variable.name}" reference`,
        `${name} can be used only in ${WHERE_VALID[variable.name]}.`,
        variable.range,
      );
  }
}

function outputOf(
  module: ModuleInstance,
  { call, key, output }: Reference & { kind: 'output' },
  variable: Variable,
): Value {
  const { expansion, byKey } = module.calls.peek(call)!;
  if (!expansion.known) return UNKNOWN;
  const child =
    byKey.get(key) ?? fail('Invalid index', `module.${call.name}${formatKey(key)} does not exist.`, variable.range);
  return child.values.peek(output)!;
}

function resolve(module: ModuleInstance, symbols: Symbols, variable: Variable): { value: Value; used: number } {
  const reference = resolveReference(module.config, variable);
  const { values } = module;
  const { used } = reference;
  switch (reference.kind) {
    case 'invalid':
      throw new DiagnosticError(reference.problems);
    case 'symbol':
      return { value: symbols.get(reference.name) ?? symbolValue(module, reference.name, variable), used };
    case 'variable':
      return { value: values.peek(reference.variable) ?? symbols.get(`var.${reference.variable.name}`)!, used };
    case 'local':
      return { value: values.peek(reference.local)!, used };
    case 'call':
      return { value: values.peek(reference.call)!, used };
    case 'output':
      return { value: outputOf(module, reference, variable), used };
    case 'own':
      return { value: ownValue(module, reference, variable), used: variable.steps.length };
    case 'resource': {
      const one = reference.key !== undefined && module.resources.peek(reference.resource)?.byKey.get(reference.key);
      return one ? { value: values.peek(one)!, used: used + 1 } : { value: values.peek(reference.resource)!, used };
    }
  }
}

/** For names of collections of which only one element is picked, and for its key (picks.ts). */
export type StandIns = ReadonlyMap<Variable, Value>;

/** Valid once `module.ready` has resolved for the names that are looked up. */
export function scopeOf(module: ModuleInstance, symbols: Symbols, standIns?: StandIns): Scope {
  const { functions } = module.host;
  return {
    resolve: (variable) => {
      const value = standIns?.get(variable);
      return value ? { value, used: variable.steps.length } : resolve(module, symbols, variable);
    },
    function: (name) => functions.get(name) ?? module.evaluation.providerFunctions.find(module.config, name),
    functionNames: () => functions.names(),
  };
}
