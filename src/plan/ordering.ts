// The planner's side of the exchange with `order`.
import { formatConfigResource } from '../addr/index.js';
import { dependenciesOf, referenceGraph } from '../config/index.js';
import { diagnosticsOf } from '../diag/index.js';
import { applyOverrides, type OrderInput, type OrderObject, type Override } from '../order/index.js';
import { getPath, nullValue, sameValue, transform, type Value } from '../value/index.js';
import { diff } from './diff.js';
import { blockOf } from './leftovers.js';
import type { Entry, Pass } from './pass.js';
import type { Change } from './plan.js';
import { inspectObject } from './stored-values.js';

export function createsBeforeDestroy(pass: Pass, { site, instance, deposed, loaded }: Entry): boolean {
  const configured = pass.createdBeforeDestroy.has(formatConfigResource(site.addr));
  // A deposed object is deleted last in any case, and what it once had must not keep a rule from finishing the job.
  return instance || deposed ? configured : configured || loaded?.stored?.createBeforeDestroy === true;
}

function plannedObject(pass: Pass, entry: Entry, change: Change): OrderObject {
  const { id, addr, deposed, provider, action, before, after, schema } = change;
  const { loaded, config } = entry;
  const resource = blockOf(pass.root.config, addr);
  return {
    id,
    addr,
    deposed,
    provider,
    action,
    before,
    after,
    config,
    stored: loaded && !sameValue(loaded.previous.value, loaded.current.value) ? loaded.previous.value : undefined,
    schema: schema.block,
    ignoreChanges: resource?.ignoreChanges,
    createBeforeDestroy: createsBeforeDestroy(pass, entry),
    preventDestroy: resource?.preventDestroy ?? false,
    dependencies: dependenciesOf(pass.root.config, formatConfigResource(addr)),
    storedDependencies: before.kind === 'null' ? undefined : loaded?.stored?.dependencies,
    pinned: resource !== undefined && resource.postconditions.length + resource.provisioners.length > 0,
  };
}

/** Objects that targeting leaves out still hold their links. */
async function excludedObjects(pass: Pass): Promise<OrderObject[]> {
  const objects: OrderObject[] = [];
  for (const [id, instance] of pass.moves.state.instances) {
    const { addr, current } = instance;
    if (addr.mode !== 'managed' || !current || pass.entries.has(id)) continue;
    const inspected = await inspectObject(pass.plugins, instance, current).catch(
      (caught) => void diagnosticsOf(caught),
    );
    if (!inspected) continue;
    const { provider, value, schema } = inspected;
    objects.push({
      ...{
        id,
        addr,
        provider,
        action: 'no-op',
        before: value,
        after: value,
        schema: schema.block,
        excluded: true,
        pinned: false,
      },
      createBeforeDestroy: current.createBeforeDestroy ?? false,
      preventDestroy: blockOf(pass.root.config, addr)?.preventDestroy ?? false,
      dependencies: dependenciesOf(pass.root.config, formatConfigResource(addr)),
      storedDependencies: current.dependencies,
    });
  }
  return objects;
}

export async function orderInput(pass: Pass): Promise<Pick<OrderInput, 'objects' | 'graph'>> {
  const entries = [...pass.entries.values()];
  const planned = entries.flatMap((entry) => (entry.change ? [plannedObject(pass, entry, entry.change)] : []));
  const partial = pass.request.targets.length + pass.request.excludes.length > 0 && pass.request.rules !== 'off';
  const idle = planned.every(({ action }) => action === 'no-op');
  return {
    objects: partial ? [...planned, ...(await excludedObjects(pass))] : planned,
    graph: idle
      ? new Map()
      : referenceGraph(
          pass.root.config,
          entries.map(({ site }) => site.addr),
        ),
  };
}

/** The object's value on the way, if the provider can both get there and go on from there in place. */
export async function planInterim(pass: Pass, object: string, overrides: readonly Override[]): Promise<Value | null> {
  const { site, instance, config, loaded } = pass.entries.get(object) ?? {};
  if (!site || !instance || !config || !loaded) return null;
  const { current } = loaded;
  const ignored = instance.resource.ignoreChanges;
  try {
    return await pass.limit(async () => {
      const first = await diff(site, {
        config: applyOverrides(config, overrides),
        prior: current,
        ignored,
        derived: true,
      });
      if (first.action !== 'update') return null;
      const value = transform(first.planned.value, (part, path) =>
        part.kind === 'unknown' ? (getPath(current.value, path) ?? nullValue(part.type)) : part,
      );
      const rest = await diff(site, { config, prior: { ...current, value }, ignored });
      return rest.action === 'replace' ? null : first.planned.value;
    });
  } catch (caught) {
    diagnosticsOf(caught);
    return null;
  }
}
