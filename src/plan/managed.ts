// Plans an instance of a managed resource that the configuration declares.

import { formatConfigResource, formatKey, type InstanceKey, objectId } from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import { importsOf, keyOf, type Trigger } from '../config/index.js';
import { fail } from '../diag/index.js';
import type { Site } from '../engine/index.js';
import { type Diff, diff, evaluateBlock, isRolled, noObject, watchedIn } from '../engine/index.js';
import { checkInstance, type ResourceInstance } from '../eval/index.js';
import { impliedType } from '../schema/index.js';
import { unknownValue, type Value } from '../value/index.js';
import { importsInto, keyFor } from './imports.js';
import { importObject, load, loadPaced, loadUnread, shielded } from './load.js';
import { type ImportKey, isRequested, type Loaded, type Pass } from './pass.js';
import type { Change, ChangeReason } from './plan.js';
import { checkDestroyable, learnProtection } from './protection.js';
import { withProvenance } from './provenance.js';
import { objectToRestore, setAside } from './restore.js';
import { checkSiblings } from './siblings.js';
import { spareOf } from './spare-copies.js';
import { stopIfDeferred, stopIfWronglyGone } from './stages/failures.js';
import { firesAt, notesOn, triggerNote } from './stages/owed.js';

async function fires(pass: Pass, { module, symbols, address }: ResourceInstance, trigger: Trigger): Promise<boolean> {
  const { resource: name, key: keyExpr, path, range } = trigger;
  const resource = module.config.module.resources.get(name)!;
  const { byKey } = await module.instances(resource);
  const changed = async (instance: ResourceInstance): Promise<boolean> => {
    await module.instance(instance);
    const change = pass.entries.get(instance.address)?.change;
    return change !== undefined && firesAt(change, path);
  };
  const hasFired = (key?: InstanceKey): boolean => notesOn(pass, address).includes(triggerNote(trigger, key));
  if (!keyExpr && path.length === 0) {
    if (hasFired()) return true;
    const question = `trigger ${module.address} ${name}`;
    return getOrCreate(pass.pending, question, () =>
      Promise.all([...byKey.values()].map(changed)).then((all) => all.includes(true)),
    );
  }
  const key = keyExpr && keyOf(await module.evaluate(keyExpr, symbols));
  const source =
    byKey.get(key) ??
    fail('Invalid replace_triggered_by expression', `There is no instance ${name}${formatKey(key)}.`, range);
  return (await changed(source)) || hasFired(key);
}

async function importKey(pass: Pass, { addr, address }: ResourceInstance, site: Site): Promise<ImportKey | undefined> {
  if (pass.request.imports) return pass.request.imports.get(address);
  if (pass.request.mode !== 'normal' || importsOf(pass.root.config).size === 0) return undefined;
  const target = (await importsInto(pass, formatConfigResource(addr))).get(address);
  return target && keyFor(target, site.schema);
}

/** Waits for all that a load needs, and gives the load itself, to be run in a slot. */
async function loader(pass: Pass, instance: ResourceInstance, site: Site): Promise<() => Promise<Loaded> | undefined> {
  const stored = pass.moves.state.instances.get(instance.address)?.current;
  if (stored) return () => load(pass, site, stored);
  const key = await importKey(pass, instance, site);
  return () => key && pass.loads.get(instance.address, undefined, () => importObject(pass, site, key));
}

function reasonFor(
  { action, replacePaths }: Diff,
  tainted: boolean,
  requested: boolean,
  triggered: boolean,
): ChangeReason | undefined {
  if (triggered) return 'replace_by_triggers';
  if (tainted) return 'replace_because_tainted';
  if (action !== 'replace') return undefined;
  if (requested) return 'replace_by_request';
  return replacePaths.length > 0 ? 'replace_because_cannot_update' : undefined;
}

interface Outcome {
  readonly loaded?: Loaded;
  readonly tainted: boolean;
  readonly result: Diff;
}

export async function planManaged(pass: Pass, instance: ResourceInstance): Promise<Value> {
  const { addr, address, resource } = instance;
  checkSiblings(instance);
  const site = await pass.plugins.site(instance);
  const startLoad = await loader(pass, instance, site);
  await checkInstance(instance);
  const config = await evaluateBlock(instance, site);
  const triggered =
    resource.triggers.length > 0 &&
    (await Promise.all(resource.triggers.map((each) => fires(pass, instance, each)))).includes(true);
  const requested = isRequested(pass, address);
  stopIfDeferred(pass, addr);

  const diffFrom = async (loaded: Loaded | undefined, replace: boolean, deposed?: string): Promise<Outcome> => {
    const tainted = loaded?.stored?.tainted === true && loaded.current.value.kind !== 'null';
    const prior = loaded && loaded.current.value.kind !== 'null' && !tainted ? loaded.current : noObject(site.schema);
    const result = await pass.diffs.get(`${replace} ${loaded?.unread} ${objectId(address, deposed)}`, config, () =>
      shielded(pass, site, (at) =>
        diff(at, {
          config,
          prior,
          ignored: resource.ignoreChanges,
          replace,
          mayCopy: pass.request.rules !== 'off' && resource.destroy,
        }),
      ),
    );
    return { loaded, tainted, result };
  };
  const diffFor = async (loaded: Loaded | undefined, deposed?: string): Promise<Diff> =>
    (await diffFrom(loaded, false, deposed)).result;
  const paced = loadPaced(pass, site, pass.moves.state.instances.get(address)?.current);
  if (paced) await paced;
  const { loaded, tainted, result, old } = await pass.limit(async () => {
    const replace = triggered || requested || pass.replaced.has(address);
    const unread = replace ? undefined : await loadUnread(pass, site);
    const asStored = unread && (await diffFrom(unread, false));
    if (asStored?.result.action === 'no-op') return { ...asStored, old: undefined };
    const current = await startLoad();
    stopIfWronglyGone(pass, site, current);
    const mayRestore = pass.restorable.size > 0 && !triggered;
    const old = mayRestore ? await objectToRestore(pass, instance, site, current, diffFor) : undefined;
    if (old) pass.setAside.set(objectId(address, old.key), current && setAside(current));
    return { old, ...(await diffFrom(old?.loaded ?? current, replace, old?.key)) };
  });

  const action = tainted ? 'replace' : result.action;
  const before = loaded?.current ?? noObject(site.schema);
  const copy = old?.copy ?? spareOf(loaded);
  const change: Change = {
    id: address,
    addr,
    provider: site.plugin.addr,
    schema: site.schema,
    action,
    reason: reasonFor(result, tainted, requested, triggered),
    before: before.value,
    after: withProvenance(result.planned.value, config, address),
    beforeIdentity: before.identity,
    afterIdentity: result.planned.identity,
    replacePaths: result.replacePaths,
    ...(action === 'replace' &&
      !resource.destroy && {
        forgetsOld: true,
        createFirst: pass.createdBeforeDestroy.has(formatConfigResource(addr)),
      }),
    ...(result.copies && { copies: true }),
    ...(isRolled(pass.rules, { addr }) && { rolled: true }),
    ...(copy && { copy }),
    movedFrom: pass.moves.origins.get(address)?.addr,
    importing: loaded?.importing,
    private: result.planned.private,
  };
  const watched = watchedIn(pass.rules, change, resource);
  pass.entries.set(address, {
    site,
    instance,
    config,
    loaded,
    restored: old !== undefined,
    down: result.down,
    change: watched ? { ...change, watched } : change,
  });
  if (typeof resource.preventDestroy === 'object') await learnProtection(pass, addr);
  if (action === 'replace' && resource.destroy) checkDestroyable(pass, address, addr);
  await checkInstance(instance, change.after);
  return change.after;
}

/** For a plan that changes nothing by the configuration: the instance is what the refresh finds, or unknown. */
export async function refreshManaged(pass: Pass, instance: ResourceInstance): Promise<Value> {
  const site = await pass.plugins.site(instance);
  const startLoad = await loader(pass, instance, site);
  const loaded = await (loadPaced(pass, site, pass.moves.state.instances.get(instance.address)?.current) ??
    pass.limit(async () => startLoad()));
  if (!pass.entries.has(instance.address)) pass.entries.set(instance.address, { site, instance, loaded });
  if (!loaded || loaded.current.value.kind === 'null') return unknownValue(impliedType(site.schema.block));
  if (pass.request.mode === 'refresh-only') {
    await checkInstance(instance);
    await checkInstance(instance, loaded.current.value);
  }
  return loaded.current.value;
}
