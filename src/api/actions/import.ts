import { formatInstance } from '../../addr/index.js';
import { using } from '../../backend/index.js';
import { fail } from '../../diag/index.js';
import { dropImportedSpares } from '../../plan/index.js';
import { targetFrom } from '../wiring/addresses.js';
import type { Context } from '../wiring/context.js';
import { Inputs } from '../wiring/inputs.js';
import { makePlan, type PlanOptions, wishesOf } from './plan.js';

/** Adopts one object, and changes nothing else in the state. */
export async function importObject(
  context: Context,
  address: string,
  id: string,
  options: PlanOptions = {},
): Promise<void> {
  const target = targetFrom(address);
  if (target.kind !== 'resource' || target.mode !== 'managed') {
    fail(
      'Invalid import address',
      `Only an instance of a managed resource can be imported, and ${address} is not one.`,
    );
  }
  const key = formatInstance(target);
  const wishes = {
    ...wishesOf({}),
    mode: 'refresh-only',
    refresh: false,
    targets: [target],
    imports: new Map([[key, { id }]]),
  } as const;
  const { plan, handle } = await makePlan(context, new Inputs(context, options), options, wishes);
  await using(handle, async ({ state }) => {
    if (state.instances.get(key)?.current) {
      fail(
        'Resource already managed by ordo',
        `The state has an object at ${key}. To import another, first run "ordo state rm".`,
      );
    }
    const imported = plan.priorState.instances.get(key);
    if (!imported?.current)
      fail('Import to non-existent resource address', `The configuration has no ${key}. Declare it first.`);
    const next = { ...state, instances: new Map(state.instances).set(key, imported) };
    dropImportedSpares(next);
    await handle.save(next);
  });
}
