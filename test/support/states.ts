// Small states and instances, built without an apply.
import { formatInstance, parseInstance } from '../../src/addr/index.js';
import { emptyState, formatState } from '../../src/state/index.js';

export function instance(address, id = address, object = {}) {
  return {
    addr: parseInstance(address),
    provider: { module: '', source: 'terraform.io/builtin/terraform' },
    current: {
      schemaVersion: 0,
      attributes: JSON.stringify({ id, input: null, output: null, triggers_replace: null }),
      sensitivePaths: [],
      dependencies: [],
      ...object,
    },
  };
}

/** Each of `items` is an instance or an address. */
export function stateOf(items, fields = {}) {
  const instances = items.map((item) => (typeof item === 'string' ? instance(item) : item));
  const byAddress = new Map(instances.map((each) => [formatInstance(each.addr), each]));
  return { ...emptyState(), lineage: 'first', serial: 1, instances: byAddress, ...fields };
}

export const stateText = (items, fields) => formatState(stateOf(items, fields));
