// A block that names itself. Whether it may depends on its instances, so the static graph cannot tell.
//
// What must stay true: no instance gets a value of its own block, so none waits for one. A reference that passes the check
// names an instance that does not exist, as in `try(node[1].id, null)` while `count` is 1.
import { formatKey, formatName, type InstanceKey, within } from '../addr/index.js';
import { graphOf, type Reference, type Resource } from '../config/index.js';
import { fail, type Range } from '../diag/index.js';
import type { Variable } from '../hcl/index.js';
import { UNKNOWN, type Value } from '../value/index.js';
import type { ModuleInstance } from './host.js';

/** `keys` are those of the block's instances. */
export function checkSelfReferences(
  { config, root, host }: ModuleInstance,
  resource: Resource,
  keys: ReadonlyMap<InstanceKey, unknown>,
): void {
  if (keys.size === 0 || host.phase === 'validate') return;
  const name = formatName(resource);
  const id = within(config.address, name);
  const refuse = (detail: string, range?: Range): never => fail('Self-referential block', detail, range);
  const { selfReferences = [], siblings = [] } = graphOf(root.config).get(id) ?? {};
  for (const { key, variable } of selfReferences) {
    if (key === undefined || keys.has(key)) refuse(`${id}${formatKey(key)} may not refer to itself.`, variable?.range);
    // To the peers, a key that is missing stands for all instances, which then wait for each other.
    if (keys.size > 1) {
      refuse(
        `${id} has several instances, so it may not refer to itself, even by a key that it lacks.`,
        variable?.range,
      );
    }
  }
  const trigger = resource.triggers.find((each) => each.resource === name);
  if (trigger) refuse(`${id} may not trigger its own replacement.`, trigger.range);
  // Only the steps of an apply are ordered within a block. A read in a plan is not.
  if (resource.mode !== 'managed' && keys.size > 1 && siblings[0]) {
    refuse(
      `The instances of ${id} cannot wait for each other. Move the one that goes first to a block of its own.`,
      siblings[0].variable?.range,
    );
  }
}

/** Unknown until the block's instances have been checked. */
export function ownValue(
  module: ModuleInstance,
  { resource, key }: Reference & { kind: 'own' },
  variable: Variable,
): Value {
  if (module.host.phase === 'validate' || !module.resources.peek(resource)?.expansion.known) return UNKNOWN;
  return fail('Invalid index', `${formatName(resource)}${formatKey(key)} does not exist.`, variable.range);
}
