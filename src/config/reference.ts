import { formatName, type InstanceKey, type Mode } from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import { type Diagnostic, diagnosticsOf, didYouMean, fail } from '../diag/index.js';
import { bodyVariables, isInDynamicContent, type Step, type Variable } from '../hcl/index.js';
import { keyOf } from './arguments.js';
import { isQueryFile } from './files.js';
import type { Config, InputVariable, Local, ModuleCall, Output, Resource } from './model.js';

/** What a name in an expression stands for. `used` counts the steps that belong to the name. */
export type Reference = { readonly used: number } & (
  | { readonly kind: 'variable'; readonly variable: InputVariable }
  | { readonly kind: 'local'; readonly local: Local }
  // `key` is set if a literal index picks one instance; that step is not counted in `used`.
  | { readonly kind: 'resource'; readonly resource: Resource; readonly key?: InstanceKey }
  // The same, in that resource's own arguments or `depends_on`. Nothing waits for it: see eval/self-references.ts.
  | { readonly kind: 'own'; readonly resource: Resource; readonly key?: InstanceKey }
  | { readonly kind: 'call'; readonly call: ModuleCall }
  | { readonly kind: 'output'; readonly call: ModuleCall; readonly key?: InstanceKey; readonly output: Output }
  // Such as `path.module`, `each.key` or `self`.
  | { readonly kind: 'symbol'; readonly name: string }
  // In the content of a `dynamic` block, a name that stands for nothing is a mistake only once a block is generated.
  | { readonly kind: 'invalid'; readonly problems: readonly Diagnostic[] }
);

const SYMBOLS = new Map([
  ['count', ['index']],
  ['each', ['key', 'value']],
  ['path', ['module', 'root', 'cwd']],
  ['terraform', ['workspace', 'applying']],
  ['tofu', ['workspace', 'applying']],
]);

function nameAt(variable: Variable, index: number): string {
  const step = variable.steps[index];
  if (step?.kind === 'attribute') return step.name;
  const hint = didYouMean(variable.name, ['var', 'local', 'module', 'true', 'false', 'null']);
  const detail = `"${variable.name}" must be followed by a dot and a name. If you meant text, put it in quotes.`;
  return fail('Invalid reference', detail + (hint.includes(`"${variable.name}"`) ? '' : hint), variable.range);
}

function declared<T>(config: Config, items: ReadonlyMap<string, T>, name: string, what: string, variable: Variable): T {
  const where = config.address || 'the root module';
  return (
    items.get(name) ??
    fail(
      `Reference to undeclared ${what}`,
      `There is no ${what} "${name}" in ${where}.${didYouMean(name, items.keys())}`,
      variable.range,
    )
  );
}

/** The key that a literal index selects, if it is of the kind that the block's instances have. */
function literalKey(block: Resource | ModuleCall, step: Step | undefined): InstanceKey {
  const key = step?.kind === 'index' ? keyOf(step.key) : undefined;
  return block.repetition?.kind === (typeof key === 'number' ? 'count' : 'for_each') ? key : undefined;
}

const namesWithin = new WeakMap<Resource, ReadonlySet<Variable>>();

function isWithin(resource: Resource, variable: Variable): boolean {
  if (resource.mode === 'list') return false;
  const names = () => new Set([...bodyVariables(resource.body), ...resource.dependsOn]);
  return getOrCreate(namesWithin, resource, names).has(variable);
}

function resourceReference(config: Config, variable: Variable, mode: Mode, prefixed: boolean): Reference {
  const [type, name] = prefixed ? [nameAt(variable, 0), nameAt(variable, 1)] : [variable.name, nameAt(variable, 0)];
  const address = formatName({ mode, type, name });
  const { resources } = config.module;
  if (!resources.has(address) && resources.has(`data.${address}`)) {
    fail(
      'Reference to undeclared resource',
      `There is no resource "${address}". Did you mean "data.${address}"?`,
      variable.range,
    );
  }
  const resource = declared(config, resources, address, 'resource', variable);
  const used = prefixed ? 2 : 1;
  const next = variable.steps[used];
  if (resource.repetition?.kind === 'count' && next?.kind === 'attribute') {
    fail(
      'Missing resource instance key',
      `${address} has "count", so pick an instance: ${address}[count.index].${next.name}.`,
      variable.range,
    );
  }
  return { kind: isWithin(resource, variable) ? 'own' : 'resource', resource, key: literalKey(resource, next), used };
}

function moduleReference(config: Config, variable: Variable): Reference {
  const call = declared(config, config.module.calls, nameAt(variable, 0), 'module', variable);
  const key = literalKey(call, variable.steps[1]);
  const at = key === undefined ? 1 : 2;
  const step = variable.steps[at];
  if (step?.kind !== 'attribute' || (call.repetition && key === undefined)) return { kind: 'call', call, used: 1 };
  const output = config.children.get(call.name)!.module.outputs.get(step.name);
  // A missing output is reported by evaluation, where try() may catch it.
  return output ? { kind: 'output', call, key, output, used: at + 1 } : { kind: 'call', call, used: 1 };
}

function resolve(config: Config, variable: Variable): Reference {
  const { name } = variable;
  const { module } = config;
  switch (name) {
    case 'var':
      return {
        kind: 'variable',
        variable: declared(config, module.variables, nameAt(variable, 0), 'input variable', variable),
        used: 1,
      };
    case 'local':
      return {
        kind: 'local',
        local: declared(config, module.locals, nameAt(variable, 0), 'local value', variable),
        used: 1,
      };
    case 'module':
      return moduleReference(config, variable);
    case 'data':
    case 'ephemeral':
      return resourceReference(config, variable, name, true);
    case 'resource':
      return resourceReference(config, variable, 'managed', true);
    case 'action':
      return fail(
        'Invalid reference',
        'An action has no value. Only the actions of an action_trigger can name it.',
        variable.range,
      );
    case 'self':
      return { kind: 'symbol', name, used: 0 };
  }
  if (name === 'list' && module.files.some((file) => isQueryFile(file.name)))
    return resourceReference(config, variable, 'list', true);
  const attributes = SYMBOLS.get(name);
  if (!attributes) return resourceReference(config, variable, 'managed', false);
  const attribute = nameAt(variable, 0);
  if (!attributes.includes(attribute)) {
    fail(
      `Invalid "${name}" attribute`,
      `"${name}" has only ${attributes.join(', ')}.${didYouMean(attribute, attributes)}`,
      variable.range,
    );
  }
  return { kind: 'symbol', name: `${name === 'tofu' ? 'terraform' : name}.${attribute}`, used: 1 };
}

const resolved = new WeakMap<Variable, Reference>();

/** Throws if the name is not declared, unless it is in the content of a `dynamic` block. */
export function resolveReference(config: Config, variable: Variable): Reference {
  let reference = resolved.get(variable);
  if (!reference) {
    try {
      reference = resolve(config, variable);
    } catch (caught) {
      if (!isInDynamicContent(variable)) throw caught;
      return { kind: 'invalid', problems: diagnosticsOf(caught), used: 0 };
    }
    // A remote module may be another one at each place that its caller is used.
    if (reference.kind !== 'output' && reference.kind !== 'call') resolved.set(variable, reference);
  }
  return reference;
}
