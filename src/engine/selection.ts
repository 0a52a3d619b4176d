// What `-target` and `-exclude` leave in a plan.
import {
  fitsShape,
  formatConfigModule,
  formatConfigResource,
  formatInstance,
  formatModule,
  type InstanceAddr,
  type InstanceKey,
  keysIn,
  type ModulePath,
  type Selector,
  selectorContains,
  type Target,
} from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import {
  type Config,
  dependenciesOf,
  graphOf,
  type Item,
  type Repetition,
  resourcesBehind,
  withNeeds,
} from '../config/index.js';
import type { State, StoredInstance } from '../state/index.js';

export interface Aim {
  readonly targets: readonly Selector[];
  readonly excludes: readonly Selector[];
}

/** Whether `-target`, `-exclude` or `-invoke` limits the plan. */
export function isPartial({ targets, excludes }: Aim): boolean {
  return targets.length + excludes.length > 0;
}

export interface Selection {
  /** Whether to evaluate an item of the static graph. */
  wants(id: string): boolean;
  includes(addr: InstanceAddr): boolean;
}

const EVERYTHING: Selection = { wants: () => true, includes: () => true };

function mayHaveKey(repetition: Repetition | undefined, key: InstanceKey): boolean {
  return key === undefined || repetition?.kind === (typeof key === 'number' ? 'count' : 'for_each');
}

/** A block that cannot have the pattern's kind of key does not fit, and so brings in nothing that it depends on. */
function fitsItem(shape: Target, { resource, config }: Item): boolean {
  const repetitions = [resource?.repetition];
  for (let { caller } = config; caller; caller = caller.config.caller) repetitions.unshift(caller.call.repetition);
  const module = config.path.map((name) => ({ name }));
  const addr = { module, mode: resource?.mode, type: resource?.type, name: resource?.name };
  return fitsShape(shape, addr, (key, depth) => mayHaveKey(repetitions[depth], key));
}

/** Whether it stands for every instance of the blocks that it names. */
export function isWhole(selector: Selector): boolean {
  return keysIn(selector.kind === 'pattern' ? selector.shape : selector).every((key) => key === undefined);
}

/** The address of the resource or module call by which an item fits the shape. */
export function blockNamed({ kind, module }: Target, { id, config }: Item): string {
  return kind === 'resource' ? id : formatConfigModule(config.path.slice(0, module.length).map((name) => ({ name })));
}

/** Whether the item is, or is part of, a block that the target may have instances of. */
export function namesItem(target: Selector, item: Item): boolean {
  const { id, kind, resource, config } = item;
  if (target.kind === 'pattern') {
    const { literal, shape, missed } = target;
    return literal ? namesItem(literal, item) : fitsItem(shape, item) && !missed?.has(blockNamed(shape, item));
  }
  if (target.kind === 'resource')
    return (resource !== undefined || kind === 'action') && id === formatConfigResource(target);
  return `${config.address}.`.startsWith(`${formatConfigModule(target.module)}.`);
}

function named(items: Iterable<Item>, targets: readonly Selector[]): Item[] {
  return [...items].filter((item) => targets.some((target) => namesItem(target, item)));
}

function contains(targets: readonly Selector[], addr: InstanceAddr): boolean {
  return targets.some((target) => selectorContains(target, addr));
}

function isRootOutput({ kind, config }: Item): boolean {
  return kind === 'output' && !config.caller;
}

function targeted(root: Config, targets: readonly Selector[]): Selection {
  const items = [...graphOf(root).values()];
  const direct = new Set(named(items, targets));
  const needed = withNeeds(direct);
  for (const { actions = [] } of needed) for (const item of withNeeds(actions)) needed.add(item);
  const settled = (item: Item): boolean => {
    const resources = resourcesBehind(item);
    return resources.length > 0 && resources.every((id) => needed.has(graphOf(root).get(id)!));
  };
  const wanted = new Set(
    [...withNeeds([...needed, ...items.filter((item) => isRootOutput(item) && settled(item))])].map(({ id }) => id),
  );
  return {
    wants: (id) => wanted.has(id),
    includes(addr) {
      const item = graphOf(root).get(formatConfigResource(addr));
      return contains(targets, addr) || (item !== undefined && needed.has(item) && !direct.has(item));
    },
  };
}

function withoutUndecided(selector: Selector): Selector {
  if (selector.kind !== 'pattern') return selector;
  return { ...selector, missed: new Set([...(selector.missed ?? []), ...(selector.undecided ?? [])]) };
}

function excluding(root: Config, excludes: readonly Selector[]): Selection {
  const graph = graphOf(root);
  const resourcesNamed = (selectors: readonly Selector[]): Set<string> =>
    new Set(named(graph.values(), selectors).flatMap(({ resource, id }) => (resource ? [id] : [])));
  const direct = resourcesNamed(excludes);
  const sure = resourcesNamed(excludes.map(withoutUndecided));
  const dependent = (id: string): boolean => dependenciesOf(root, id).some((each) => direct.has(each));
  const gone = new Set(named(graph.values(), excludes.filter(isWhole)).map(({ id }) => id));
  const affected = (id: string): boolean => gone.has(id) || dependenciesOf(root, id).some((each) => gone.has(each));
  return {
    wants(id) {
      const item = graph.get(id)!;
      if (!isRootOutput(item)) return !affected(id);
      const resources = resourcesBehind(item);
      return resources.length === 0 || !resources.every(affected);
    },
    includes(addr) {
      const id = formatConfigResource(addr);
      // Such a block is not evaluated, so an instance of it that stayed in the plan would pass for an orphan.
      if (affected(id)) return false;
      // Within a module that is excluded by key, its other instances keep their own dependencies.
      return !contains(excludes, addr) && (sure.has(id) || !dependent(id));
    },
  };
}

/** The action that `-invoke` names. It is the plan's only target. */
export function invokedBy({ targets: [first] }: Aim): InstanceAddr | undefined {
  return first?.kind === 'resource' && first.mode === 'action' ? first : undefined;
}

export function select(root: Config, { targets, excludes }: Aim): Selection {
  if (targets.length > 0) return targeted(root, targets);
  return excludes.length > 0 ? excluding(root, excludes) : EVERYTHING;
}

/** False only for places in different instances of one module. */
export function related(a: ModulePath, b: ModulePath): boolean {
  for (let i = 0; i < a.length && i < b.length && a[i]!.name === b[i]!.name; i++)
    if (a[i]!.key !== b[i]!.key) return false;
  return true;
}

/** The module instances in which each of some resources was picked. */
class Picked {
  private readonly places = new Map<string, Map<string, ModulePath>>();

  add(resource: string, module: ModulePath): void {
    getOrCreate(this.places, resource, () => new Map()).set(formatModule(module), module);
  }

  near(resource: string, module: ModulePath): boolean {
    return [...(this.places.get(resource)?.values() ?? [])].some((other) => related(module, other));
  }
}

/** A destroy takes a target's dependents with it, and spares what an excluded object depends on. */
export function selectDoomed(root: Config, state: State, { targets, excludes }: Aim): Selection {
  const needs = ({ addr, current, deposed }: StoredInstance): string[] => [
    ...dependenciesOf(root, formatConfigResource(addr)),
    ...[current, ...(deposed?.values() ?? [])].flatMap((object) => object?.dependencies ?? []),
  ];
  const picked = new Picked();
  for (const instance of state.instances.values()) {
    const { addr } = instance;
    if (contains(targets, addr)) picked.add(formatConfigResource(addr), addr.module);
    if (contains(excludes, addr)) for (const resource of needs(instance)) picked.add(resource, addr.module);
  }
  return {
    // Only provider configurations need evaluating, and they ask for what they use.
    wants: (id) => id.startsWith('var.'),
    includes(addr) {
      if (addr.mode !== 'managed') return true;
      if (excludes.length > 0)
        return !contains(excludes, addr) && !picked.near(formatConfigResource(addr), addr.module);
      if (targets.length === 0 || contains(targets, addr)) return true;
      const instance = state.instances.get(formatInstance(addr));
      return instance !== undefined && needs(instance).some((resource) => picked.near(resource, addr.module));
    },
  };
}
