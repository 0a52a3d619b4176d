// The static graph, spread over module and resource instances.
import {
  formatInstance,
  formatKey,
  formatModule,
  formatResource,
  type InstanceAddr,
  type InstanceKey,
  type ModulePath,
  within,
} from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import { graphOf, type Item, type Need } from './graph.js';
import type { Config } from './model.js';

export interface InstanceNode {
  readonly needs: readonly string[];
  /** Of an instance: keys that it is sure to use whole. Of a block that it only `needs`, it may use just one instance. */
  readonly certain?: readonly string[];
  readonly keepsPlace?: boolean;
}

/** One instance of a module, as far as the addresses of resources reveal it. */
interface Place {
  readonly path: ModulePath;
  readonly parent?: Place;
  readonly children: Map<string, Map<InstanceKey, Place>>;
}

function enter(place: Place, name: string, key: InstanceKey): Place {
  const instances = getOrCreate(place.children, name, () => new Map<InstanceKey, Place>());
  return getOrCreate(instances, key, () => ({
    path: [...place.path, { name, key }],
    parent: place,
    children: new Map(),
  }));
}

/** The instances of the needed item's module that matter to an item in `from`. */
function placesOf({ item, key }: Need, from: Place): Place[] {
  const { path } = item.config;
  // A module's input may be the output of a module beside it, so the way can lead up and then down.
  const outer = item.kind === 'output' ? path.slice(0, -1) : path;
  let shared = from;
  while (!shared.path.every(({ name }, i) => name === outer[i])) shared = shared.parent!;
  const name = path[shared.path.length];
  if (name === undefined) return [shared];
  const known = shared.children.get(name);
  // A module without resources still passes references through.
  return key === undefined && known ? [...known.values()] : [enter(shared, name, key)];
}

/**
 * What each of `instances` refers to, directly or through other nodes. An instance's key is its address.
 * No edge joins two instances of one module, unless references lead out of one and into the other.
 */
export function referenceGraph(root: Config, instances: Iterable<InstanceAddr>): Map<string, InstanceNode> {
  const items = graphOf(root);
  const top: Place = { path: [], children: new Map() };
  const members = new Map<string, { place: Place; item: Item; addresses: Map<string, InstanceKey> }>();
  for (const addr of instances) {
    const resource = formatResource(addr);
    if (!members.has(resource)) {
      const item = items.get(formatResource({ ...addr, module: addr.module.map(({ name }) => ({ name })) }));
      if (!item) continue;
      members.set(resource, {
        place: addr.module.reduce((place, step) => enter(place, step.name, step.key), top),
        item,
        addresses: new Map(),
      });
    }
    members.get(resource)!.addresses.set(formatInstance(addr), addr.key);
  }

  const graph = new Map<string, InstanceNode>();
  const queue = new Map<string, { place: Place; item: Item }>();
  const visit = (item: Item, place: Place): string => {
    const name =
      item.kind === 'provider'
        ? item.id
        : within(formatModule(place.path), item.id.slice(item.config.address.length).replace(/^\./, ''));
    if (!queue.has(name)) queue.set(name, { item, place });
    return name;
  };
  const keysOf = (need: Need, from: Place): string[] =>
    placesOf(need, from).map((place) => {
      const name = visit(need.item, place);
      if (!need.item.resource) return name;
      const one = name + formatKey(need.key);
      return need.key !== undefined && members.get(name)?.addresses.has(one) ? one : `${name} (all)`;
    });

  /** The keys of the resource or the module call that a need names. */
  const instanceKeys = ({ item }: Need, place: Place): InstanceKey[] =>
    item.resource
      ? [...(members.get(visit(item, place))?.addresses.values() ?? [])]
      : [...(place.children.get(item.id.slice(item.id.lastIndexOf('.') + 1))?.keys() ?? [])];

  /** A provider block that reads `cluster[each.key]` gets a node for each of those keys, which needs only that cluster. */
  function addProviderInstances({ id, needs }: Item, place: Place): void {
    const narrowed = (need: Need, key: InstanceKey): Need[] => {
      if (!need.byOwnKey) return [need];
      if (need.item.kind !== 'call') return [need.item.resource ? { ...need, key } : need];
      return need.item.needs.filter(({ item }) => item.kind === 'output').map((output) => ({ ...output, key }));
    };
    const picked = needs.filter(({ byOwnKey, item }) => byOwnKey && (item.resource || item.kind === 'call'));
    for (const key of new Set(picked.flatMap((need) => instanceKeys(need, place)))) {
      if (typeof key !== 'string') continue;
      const own = needs.flatMap((need) => narrowed(need, key)).flatMap((need) => keysOf(need, place));
      graph.set(id + formatKey(key), { needs: [...new Set(own)], keepsPlace: true });
    }
  }

  for (const { item, place } of members.values()) visit(item, place);
  for (const [name, { item, place }] of queue) {
    const needs = [...new Set(item.needs.flatMap((need) => keysOf(need, place)))];
    const keepsPlace = item.kind === 'provider' || item.resource?.mode === 'ephemeral';
    if (item.kind === 'provider') addProviderInstances(item, place);
    if (!item.resource) {
      graph.set(name, { needs, keepsPlace });
      continue;
    }
    const own = members.get(name)?.addresses ?? new Map<string, InstanceKey>();
    const addresses = [...own.keys()];
    const spelled = item.needs.filter(({ key, readLate, byOwnKey }) => key !== undefined || (readLate && !byOwnKey));
    const node = { needs: [`${name} (block)`], certain: spelled.flatMap((need) => keysOf(need, place)) };
    const paired = [...new Set(item.needs.filter(({ byOwnKey }) => byOwnKey).map((need) => visit(need.item, place)))];
    // A provisioner or a `depends_on` may name one instance of its own resource, which then goes first.
    const siblings = (item.siblings ?? []).map(({ key }) => name + formatKey(key)).filter((each) => own.has(each));
    graph.set(`${name} (block)`, { needs, keepsPlace });
    graph.set(`${name} (all)`, addresses.length > 0 ? { needs: addresses } : node);
    for (const [address, key] of own) {
      const partners = paired.map((other) => other + formatKey(key));
      const leaders = siblings.filter((sibling) => sibling !== address);
      const certain = [...node.certain, ...partners, ...leaders];
      graph.set(address, certain.length > node.certain.length ? { needs: [...node.needs, ...leaders], certain } : node);
    }
  }
  return graph;
}
