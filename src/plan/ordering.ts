// The planner's side of the exchange with `order`.

import { formatConfigResource } from '../addr/index.js';
import { dependenciesOf, referenceGraph } from '../config/index.js';
import { appliedValues, blockOf, diff, isPartial } from '../engine/index.js';
import { applyOverrides, halvesOf, type OrderInput, type OrderObject, type Override } from '../order/index.js';
import { markEchoes } from '../schema/index.js';
import { getPath, nullValue, transform, type Value } from '../value/index.js';
import { absencesIn } from './absences.js';
import { type Entry, isRequested, type Pass } from './pass.js';
import type { Change } from './plan.js';
import { isProtected, refuseAbandoning } from './protection.js';
import { isMissing } from './roster.js';
import { unfinishedMark } from './unfinished.js';
import { deferredObjects, excludedObjects } from './unplanned.js';

export function createsBeforeDestroy(pass: Pass, { site, instance, deposed, loaded }: Entry): boolean {
  const configured = pass.createdBeforeDestroy.has(formatConfigResource(site.addr));
  // A deposed object is deleted last in any case, and what it once had must not keep a rule from finishing the job.
  return instance || deposed ? configured : configured || loaded?.stored?.createBeforeDestroy === true;
}

/** What the plan does to each object under `-rules=off`, by `objectId`. It has no object that targeting leaves out. */
export type Unruled = ReadonlyMap<string, Change['action']>;

export function actionsOf({ entries }: Pass): Unruled {
  return new Map([...entries].map(([id, { change }]) => [id, change?.action ?? 'no-op']));
}

function plannedObject(
  pass: Pass,
  entry: Entry,
  change: Change,
  unruled: Unruled,
  failed: ReadonlySet<string>,
): OrderObject {
  const { id, addr, deposed, provider, action, schema } = change;
  const { site, loaded, config, restored } = entry;
  const resource = blockOf(pass.root.config, addr);
  const createBeforeDestroy = createsBeforeDestroy(pass, entry);
  // Messages quote the values that rules match.
  const { before, after } = markEchoes(schema.block, change);
  return {
    id,
    addr,
    deposed,
    provider,
    action,
    before,
    after,
    config,
    schema: schema.block,
    identitySchema: schema.identity?.block,
    ignoreChanges: resource?.ignoreChanges,
    createBeforeDestroy,
    preventDestroy: isProtected(pass, addr),
    retained: resource?.destroy === false,
    dependencies: dependenciesOf(pass.root.config, formatConfigResource(addr)),
    storedDependencies: before.kind === 'null' ? undefined : loaded?.stored?.dependencies,
    keepsPlace:
      resource !== undefined &&
      resource.postconditions.length + resource.provisioners.length + resource.actionTriggers.length > 0,
    hasDeleteHook:
      resource !== undefined &&
      (resource.actionTriggers.length > 0 || resource.provisioners.some(({ when }) => when === 'destroy')),
    // That plan deletes a restored object, under the id that it had while it was deposed.
    withoutRules: restored && change.copies ? 'delete' : (unruled.get(id) ?? 'excluded'),
    requested: isRequested(pass, site.address ?? id),
    tainted: loaded?.stored?.tainted,
    failedCheck: failed.has(id) || entry.down,
    unwell: entry.down,
    unfinished: unfinishedMark(pass, entry) !== undefined,
    missing: isMissing(pass, entry),
    deposedByRule: deposed !== undefined && !createBeforeDestroy && !loaded?.stored?.createBeforeDestroy,
    restored,
    copies: change.copies,
    copy: change.copy,
    applied: change.watched && appliedValues({ ...change, before }, loaded?.stored),
  };
}

function asOrdered(pass: Pass, { forgetsOld }: Change, object: OrderObject): OrderObject[] {
  if (!forgetsOld) return [object];
  if (object.withoutRules !== 'replace')
    refuseAbandoning(object.id, [...new Set(Array.from(pass.replaced.values(), ({ rule }) => rule))]);
  return halvesOf(object);
}

export async function orderInput(
  pass: Pass,
  unruled: Unruled,
): Promise<Pick<OrderInput, 'objects' | 'graph' | 'absences' | 'partial'>> {
  const entries = [...pass.entries.values()];
  const checked = pass.moves.state.checks.flatMap(({ objects }) => objects);
  const failed = new Set(checked.filter(({ status }) => status === 'fail').map(({ address }) => address));
  const planned = entries.flatMap((entry) =>
    entry.change ? asOrdered(pass, entry.change, plannedObject(pass, entry, entry.change, unruled, failed)) : [],
  );
  const partial = isPartial(pass.request) && pass.request.rules !== 'off';
  const idle = planned.every(({ action }) => action === 'no-op');
  const unplanned = [
    ...(partial ? await excludedObjects(pass) : []),
    ...(pass.deferrals.size > 0 ? await deferredObjects(pass) : []),
  ];
  const objects = unplanned.length > 0 ? [...planned, ...unplanned] : planned;
  return {
    objects,
    partial,
    absences: await absencesIn(pass, objects),
    graph: idle
      ? new Map()
      : referenceGraph(
          pass.root.config,
          entries.map(({ site }) => site.addr),
        ),
  };
}

/** The object's value on the way, if the provider can both get there and go on from there in place. Throws its errors. */
export async function planInterim(pass: Pass, object: string, overrides: readonly Override[]): Promise<Value | null> {
  const { site, instance, config, loaded } = pass.entries.get(object) ?? {};
  if (!site || !instance || !config || !loaded) return null;
  const { current } = loaded;
  const ignored = instance.resource.ignoreChanges;
  return pass.limit(async () => {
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
}
