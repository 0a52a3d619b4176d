// Reads a data source now, or plans to read it during the apply.

import { formatConfigResource, formatName, within } from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import { deferringResources, graphOf, type Item } from '../config/index.js';
import {
  announced,
  evaluateBlock,
  markSensitive,
  nameOf,
  noObject,
  readData,
  type Site,
  sensitiveIn,
} from '../engine/index.js';
import { checkable, checkInstance, type ModuleInstance, modulesBelow, type ResourceInstance } from '../eval/index.js';
import { impliedType, plannedData } from '../schema/index.js';
import { unknownValue, unmarkDeep, type Value } from '../value/index.js';
import { readerFor } from './load.js';
import type { Pass } from './pass.js';
import type { Change, ChangeReason } from './plan.js';
import { withProvenance } from './provenance.js';
import { looksEmpty } from './reading/emptiness.js';
import { stopIfDeferred } from './stages/failures.js';

async function changesIn(pass: Pass, module: ModuleInstance, { resource }: Item): Promise<boolean> {
  await module.resource(resource!);
  if (resource!.mode !== 'managed') return false;
  const { byKey } = await module.instances(resource!);
  const changing = ({ address }: ResourceInstance): boolean => {
    const entry = pass.entries.get(address);
    if (pass.request.mode === 'normal') return entry !== undefined && entry.change?.action !== 'no-op';
    return entry !== undefined && (!entry.loaded || entry.loaded.current.value.kind === 'null');
  };
  const storedKeys =
    pass.request.mode === 'normal' ? pass.storedKeys.get(within(module.address, formatName(resource!))) : undefined;
  return [...byKey.values()].some(changing) || (storedKeys?.some((key) => !byKey.has(key)) ?? false);
}

/** Whether a resource changes in any module instance that `from` can reach without leaving its own. */
function isPending(pass: Pass, from: ModuleInstance, item: Item): Promise<boolean> {
  const { path } = item.config;
  let shared = from;
  while (!shared.config.path.every((name, i) => name === path[i])) shared = shared.parent!;
  const question = `changes ${shared.address} ${item.id}`;
  const answer = async (): Promise<boolean> => {
    const modules = await modulesBelow(shared, path.slice(shared.path.length));
    return (await Promise.all(modules.map((module) => changesIn(pass, module, item)))).includes(true);
  };
  return getOrCreate(pass.pending, question, answer);
}

function waitsForChanges(pass: Pass, { addr, module }: ResourceInstance): Promise<boolean> {
  const graph = graphOf(pass.root.config);
  const id = formatConfigResource(addr);
  const question = `defers ${module.address} ${id}`;
  const answer = async (): Promise<boolean> => {
    const resources = deferringResources(pass.root.config, graph.get(id)!);
    return (await Promise.all(resources.map((each) => isPending(pass, module, graph.get(each)!)))).includes(true);
  };
  return getOrCreate(pass.pending, question, answer);
}

function readChange({ addr, address, plugin, schema }: Site, reason: ChangeReason, after: Value): Change {
  return {
    id: address!,
    addr,
    provider: plugin.addr,
    schema,
    action: 'read',
    reason,
    before: noObject(schema).value,
    after,
  };
}

function demoteInCheck({ log }: Pass, { module, resource }: ResourceInstance, caught: unknown): void {
  log.demote(caught);
  log.report(checkable(module, `check.${resource.check}`), 'fail');
}

function unread({ schema, address }: Site, config: Value): Value {
  const planned = markSensitive(schema.block, plannedData(schema.block, unmarkDeep(config)), sensitiveIn(config));
  return withProvenance(planned, config, address!);
}

async function planRead(pass: Pass, instance: ResourceInstance, site: Site): Promise<Value> {
  const { addr, address, resource } = instance;
  const normal = pass.request.mode === 'normal';
  await checkInstance(instance);
  const config = await evaluateBlock(instance, site);
  const reason = !config.known
    ? 'read_because_config_unknown'
    : (await waitsForChanges(pass, instance)) && 'read_because_dependency_pending';
  stopIfDeferred(pass, addr);
  let value: Value;
  if (reason) {
    value = unread(site, config);
    if (normal) pass.entries.set(address, { site, instance, config, change: readChange(site, reason, value) });
  } else {
    // A throttled data source may pass for an empty one, so no widened read runs beside it, and an empty answer is checked.
    const ask = (at: Site): Promise<Value> => readData(at, config);
    const read = (): Promise<Value> =>
      announced(
        pass.engine,
        { activity: 'read', addr },
        () => readerFor(pass, site)?.sheltered(site, ask, (answer) => looksEmpty(answer, config)) ?? ask(site),
        nameOf,
      );
    value = await pass.reads
      .get(address, config, () => pass.limit(read))
      .catch((caught) => {
        if (!resource.check) throw caught;
        // What a check looks for may be there after the apply, so it is read again all the same.
        demoteInCheck(pass, instance, caught);
        return unread(site, config);
      });
    const change = resource.check && normal ? readChange(site, 'read_because_check_nested', value) : undefined;
    const loaded = value.known ? { previous: { value }, current: { value } } : undefined;
    pass.entries.set(address, { site, instance, config, loaded, change });
  }
  await checkInstance(instance, value);
  return value;
}

export async function planData(pass: Pass, instance: ResourceInstance): Promise<Value> {
  const site = await pass.plugins.site(instance);
  if (!instance.resource.check) return planRead(pass, instance, site);
  return planRead(pass, instance, site).catch((caught) => {
    demoteInCheck(pass, instance, caught);
    return unknownValue(impliedType(site.schema.block));
  });
}
