import { formatConfigResource, formatResource, type InstanceKey } from '../addr/index.js';
import { graphOf } from '../config/index.js';
import { fail } from '../diag/index.js';
import type { ResourceInstance } from '../eval/index.js';

/**
 * A provisioner or a `depends_on` that names its own resource makes each instance wait for the instances that it names:
 * all of them, unless the key is a literal. Two that are named would wait for each other.
 */
export function checkSiblings({ addr, module, resource }: ResourceInstance): void {
  if (resource.provisioners.length + resource.dependsOn.length === 0) return;
  const { byKey } = module.resources.peek(resource)!;
  const siblings = graphOf(module.root.config).get(formatConfigResource(addr))?.siblings ?? [];
  const keys = new Set<InstanceKey>();
  for (const { key, variable } of siblings) {
    if (key === undefined || byKey.has(key)) keys.add(key);
    // As in the peers, to depend on an instance that is missing is to depend on them all.
    else if (resource.dependsOn.includes(variable!)) keys.add(undefined);
  }
  if ((keys.has(undefined) ? byKey.size : keys.size) < 2) return;
  const { variable } = siblings[0]!;
  fail(
    `Cycle: the instances of ${formatResource(addr)}`,
    resource.dependsOn.includes(variable!)
      ? 'The block is in its own depends_on, so each would wait for the others. Remove that entry.'
      : "Their provisioners read each other, so each would wait for the others. Use self for an instance's own values, and move a provisioner that needs them all to a terraform_data.",
    variable?.range,
  );
}
