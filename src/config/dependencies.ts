// What follows from the static graph for each resource.
import {
  formatConfigResource,
  formatName,
  type InstanceAddr,
  type InstanceKey,
  type ProviderAddr,
  providerBlockId,
  within,
} from '../addr/index.js';
import type { Variable } from '../hcl/index.js';
import { graphOf, type Item, withNeeds } from './graph.js';
import type { Config, ModuleCall } from './model.js';
import { type Reference, resolveReference } from './reference.js';
import { expressionUses, resourceUses } from './uses.js';

const NONE: readonly string[] = [];
const closures = new WeakMap<Item, readonly string[]>();

function union(a: readonly string[], b: readonly string[]): readonly string[] {
  if (a === b || b.length === 0) return a;
  if (a.length === 0) return b;
  const merged: string[] = [];
  let [i, j] = [0, 0];
  while (i < a.length && j < b.length) {
    if (a[i] === b[j]) j++;
    else merged.push(a[i]! < b[j]! ? a[i++]! : b[j++]!);
  }
  const all = merged.concat(a.slice(i), b.slice(j));
  return all.length === a.length ? a : all.length === b.length ? b : all;
}

/** The resources that an item needs, directly or not, sorted. */
export function resourcesBehind(start: Item): readonly string[] {
  const stack = [start];
  for (let item = stack.at(-1); item; item = stack.at(-1)) {
    const depth = stack.length;
    if (!closures.has(item)) for (const need of item.needs) if (!closures.has(need.item)) stack.push(need.item);
    if (stack.length > depth) continue;
    stack.pop();
    if (closures.has(item)) continue;
    const needed = [...new Set(item.needs.map((need) => need.item))];
    const direct = needed.filter((each) => each.resource).map((each) => each.id);
    closures.set(
      item,
      needed.map((each) => closures.get(each)!).reduce(union, direct.length > 0 ? direct.sort() : NONE),
    );
  }
  return closures.get(start)!;
}

/** What the state stores as a resource's `dependencies`. `resource` is spelled by `formatConfigResource`. */
export function dependenciesOf(root: Config, resource: string): readonly string[] {
  const item = graphOf(root).get(resource);
  return item ? resourcesBehind(item) : NONE;
}

/**
 * Whether a provider's block reads an object only for another of its instances. With `host = cluster[each.key].endpoint`,
 * or `module.cluster[each.key].endpoint`, the cluster "a" means nothing to the instance "b".
 */
export function servesOtherInstance(root: Config, provider: ProviderAddr, addr: InstanceAddr): boolean {
  if (provider.key === undefined) return false;
  const block = formatConfigResource(addr);
  const keyUnder = ({ id, kind, config }: Item): InstanceKey => {
    if (id === block) return addr.key;
    return kind === 'call' && block.startsWith(`${id}.`) ? addr.module[config.path.length]!.key : undefined;
  };
  const needs = graphOf(root).get(providerBlockId(provider))?.needs ?? [];
  const ways = needs.filter(({ item }) => item.id === block || resourcesBehind(item).includes(block));
  const isOther = (key: InstanceKey): boolean => key !== undefined && String(key) !== provider.key;
  return ways.length > 0 && ways.every(({ item, byOwnKey }) => byOwnKey && isOther(keyUnder(item)));
}

/** The resources that have `create_before_destroy`, or that one with it depends on. Only those `wanted` spread it. */
export function createdBeforeDestroy(root: Config, wanted: (id: string) => boolean = () => true): Set<string> {
  const declaring = [...graphOf(root).values()].filter((item) => item.resource?.createBeforeDestroy && wanted(item.id));
  return new Set([...withNeeds(declaring)].filter((item) => item.resource).map((item) => item.id));
}

function itemId({ address }: Config, reference: Exclude<Reference, { kind: 'symbol' | 'invalid' | 'own' }>): string {
  switch (reference.kind) {
    case 'resource':
      return within(address, formatName(reference.resource));
    case 'variable':
      return within(address, `var.${reference.variable.name}`);
    case 'local':
      return within(address, `local.${reference.local.name}`);
    case 'call':
      return within(address, `module.${reference.call.name}`);
    case 'output':
      return within(address, `module.${reference.call.name}.output.${reference.output.name}`);
  }
}

/** The resources behind the `depends_on` of a resource, and of the module calls around it. */
export function awaitedResources(root: Config, { resource, config }: Item): readonly string[] {
  const behind = (where: Config, dependsOn: readonly Variable[]): string[] =>
    dependsOn.flatMap((variable) => {
      const reference = resolveReference(where, variable);
      if (reference.kind === 'symbol' || reference.kind === 'invalid' || reference.kind === 'own') return [];
      const id = itemId(where, reference);
      return reference.kind === 'resource' ? [id] : dependenciesOf(root, id);
    });
  const found = behind(config, resource?.dependsOn ?? []);
  for (let caller = config.caller; caller; caller = caller.config.caller)
    found.push(...behind(caller.config, caller.call.dependsOn));
  return found;
}

/** The resources whose pending changes put off a data source's read until the apply. */
export function deferringResources(root: Config, item: Item): readonly string[] {
  const { resource, config } = item;
  if (!resource) return NONE;
  if (resource.preconditions.length + resource.postconditions.length > 0) return resourcesBehind(item);
  const named = (where: Config, variable: Variable, throughValues: boolean): readonly string[] => {
    const reference = resolveReference(where, variable);
    if (reference.kind === 'symbol' || reference.kind === 'invalid' || reference.kind === 'own') return NONE;
    const id = itemId(where, reference);
    if (reference.kind === 'resource') return [id];
    return throughValues ? dependenciesOf(root, id) : NONE;
  };
  const found = [
    ...resourceUses(resource).flatMap((variable) => named(config, variable, false)),
    ...resource.dependsOn.flatMap((variable) => named(config, variable, true)),
  ];
  // The `depends_on` of the calls around it counts, and in the peers so does that of a call which is used as a whole.
  const calls = new Map<ModuleCall, Config>();
  const addUsed = (where: Config, variables: readonly Variable[]): void => {
    for (const variable of variables) {
      const reference = resolveReference(where, variable);
      if (reference.kind === 'call') calls.set(reference.call, where);
    }
  };
  addUsed(config, resourceUses(resource));
  for (let caller = config.caller; caller; caller = caller.config.caller) calls.set(caller.call, caller.config);
  for (const [call, where] of calls) {
    for (const variable of call.dependsOn) found.push(...named(where, variable, true));
    addUsed(where, expressionUses([call.repetition?.expr]));
  }
  return [...new Set(found)];
}
