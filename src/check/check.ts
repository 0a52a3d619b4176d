import { isDeepStrictEqual } from 'node:util';
import {
  BUILTIN_PROVIDER,
  formatConfigResource,
  formatInstance,
  type ProviderAddr,
  type ProviderSource,
  providerId,
} from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import {
  type Config,
  configAt,
  createdBeforeDestroy,
  dependenciesOf,
  type Resource,
  referenceGraph,
  resolveProvider,
} from '../config/index.js';
import { type Diagnostic, fail, type Range } from '../diag/index.js';
import { blockOf, type Pack, ruleSources } from '../engine/index.js';
import { namesIn } from '../hcl/index.js';
import { exemptionsIn, type Hazard, halvesOf, hazardsOf, type OrderInput, type OrderObject } from '../order/index.js';
import { linksOutOfSight, loadRules, type RuleSet } from '../rules/index.js';
import type { BlockSchema } from '../schema/index.js';
import type { State } from '../state/index.js';
import { DYNAMIC, mapChildren, nullValue, type Value } from '../value/index.js';
import { placesOf } from './places.js';
import { pickedProviders } from './provider-keys.js';
import type { PeerObject, PeerPlan } from './read-plan.js';
import type { CheckReport, Finding } from './report.js';
import { type PlannedConfig, unsetAttributes } from './unset.js';

export interface CheckRequest extends PlannedConfig {
  /** May be empty. Only it knows the provider alias and the `create_before_destroy` of an object whose block is gone. */
  readonly state: State;
  /** In place of an empty `state`, if the verdict depends on it. Undefined if there is none that can be read. */
  remoteState(): Promise<State | undefined>;
  /** The built-in rules for a provider. */
  pack(source: ProviderSource): Pack | undefined;
  warn(diagnostic: Diagnostic): void;
}

function nullAt(value: Value, path: readonly string[]): Value {
  if (path.length === 0) return nullValue(value.type);
  if ('items' in value) return mapChildren(value, (item) => nullAt(item, path));
  return mapChildren(value, (child, name) => (name === path[0] ? nullAt(child, path.slice(1)) : child));
}

/** The planned value without what the block leaves to the provider. */
function configuredPart(after: Value, { body }: Resource, unset: Iterable<string> = []): Value {
  const names = new Set(namesIn(body));
  const written = mapChildren(after, (value, name) => (names.has(String(name)) ? value : nullValue(value.type)));
  return [...unset].reduce((value, path) => nullAt(value, path.split('.')), written);
}

/** A whole plan gives every attribute of the objects that it covers, even those that are null. It does not give their types. */
function outlinesIn({ objects }: PeerPlan): Map<string, BlockSchema> {
  const names = new Map<string, Set<string>>();
  for (const { addr, before, after, excluded } of objects) {
    if (addr.mode !== 'managed' || excluded) continue;
    for (const side of [before, after])
      for (const name of 'entries' in side ? side.entries.keys() : [])
        getOrCreate(names, addr.type, () => new Set()).add(name);
  }
  const outline = (all: Set<string>): BlockSchema => ({
    attributes: new Map(Array.from(all, (name) => [name, { type: DYNAMIC }])),
    blocks: new Map(),
  });
  return new Map(Array.from(names, ([type, all]) => [type, outline(all)]));
}

async function providersOf(request: CheckRequest): Promise<Map<string, ProviderAddr>> {
  const { config, state } = request;
  const { objects } = request.plan;
  const picked = await pickedProviders(request);
  const providers = new Map<string, ProviderAddr>();
  // By a resource's address and a provider's id: the configuration that it, or something that depends on it, uses.
  const nearby = new Map<string, ProviderAddr>();
  for (const { id, addr, source, storedDependencies = [] } of objects) {
    const block = blockOf(config, addr);
    const provider = block
      ? (picked.get(id) ?? resolveProvider(configAt(config, addr.module)!, block.provider).addr)
      : state.instances.get(formatInstance(addr))?.provider;
    if (!provider) continue;
    providers.set(id, provider);
    for (const resource of [formatConfigResource(addr), ...storedDependencies])
      nearby.set(`${resource} ${providerId(source)}`, provider);
  }
  for (const { id, addr, source, storedDependencies = [] } of objects.filter(({ id }) => !providers.has(id))) {
    const guesses = [formatConfigResource(addr), ...storedDependencies].map((resource) =>
      nearby.get(`${resource} ${providerId(source)}`),
    );
    providers.set(id, guesses.find(Boolean) ?? { module: '', source });
  }
  return providers;
}

/** In another folder, the check would lack the plan's rules, and pass. A plan that only deletes needs no block here. */
function checkSameConfiguration(config: Config, { objects, blocks }: PeerPlan): void {
  const mismatch = (cause: string): never =>
    fail('The plan does not match the configuration', `${cause} Run the check in the folder where the plan was made.`);
  const { resources, calls } = config.module;
  const stray = objects.find(
    ({ addr, action }) =>
      (action === 'create' || action === 'update' || action === 'replace') && !blockOf(config, addr),
  );
  if (stray) mismatch(`It changes ${stray.id}, which has no block here.`);
  const here = new Set([...resources.keys(), ...Array.from(calls.keys(), (name) => `module.${name}`)]);
  if (blocks.length > 0 && !blocks.some((address) => here.has(address)))
    mismatch(`None of its blocks, such as ${blocks[0]}, is here.`);
}

function orderObjects(
  { config, state }: CheckRequest,
  objects: readonly (PeerObject & { readonly provider: ProviderAddr })[],
  unsetById: ReadonlyMap<string, ReadonlySet<string>>,
): OrderObject[] {
  const createdFirst = createdBeforeDestroy(config);
  return objects.flatMap((object) => {
    const { id, addr, action, after, excluded } = object;
    const [block, resource] = [blockOf(config, addr), formatConfigResource(addr)];
    const unset = unsetById.get(id);
    const stored = state.instances.get(id)?.current?.createBeforeDestroy === true;
    const whole: OrderObject = {
      ...object,
      unset,
      config: block && after.kind !== 'null' && !excluded ? configuredPart(after, block, unset) : undefined,
      ignoreChanges: block?.ignoreChanges,
      createBeforeDestroy: action === 'replace' ? object.createFirst : createdFirst.has(resource) || stored,
      // As in a plan, an expression that is not evaluated protects.
      preventDestroy: Boolean(block?.preventDestroy),
      retained: block?.destroy === false,
      dependencies: dependenciesOf(config, resource),
      keepsPlace: false,
      withoutRules: action,
    };
    return object.forgetsOld ? halvesOf(whole) : [whole];
  });
}

/**
 * An object whose block is gone is deleted last if it had `create_before_destroy`, which only the state records. So a remote
 * state is asked for if the verdict depends on that. If there is none to ask, the object is taken not to have had it, as few do,
 * and a hazard that it would have only with the setting is undecided.
 */
async function hazardsByState(
  { config, state, remoteState }: CheckRequest,
  input: Pick<OrderInput, 'objects' | 'graph' | 'rules'>,
): Promise<Hazard[]> {
  const isUnseen = ({ id, addr, action, deposed }: OrderObject): boolean =>
    action === 'delete' && !deposed && !blockOf(config, addr) && !state.instances.has(id);
  const unseen = new Set(input.objects.filter(isUnseen).map(({ id }) => id));
  const hazards = hazardsOf(input);
  if (unseen.size === 0) return hazards;
  const ifDeletedLast = (isLast: (id: string) => boolean): Hazard[] => {
    const objects = input.objects.map((each) =>
      unseen.has(each.id) && isLast(each.id) ? { ...each, createBeforeDestroy: true } : each,
    );
    return hazardsOf({ ...input, objects });
  };
  const topicOf = ({ rule, objects }: Hazard): string => `${rule} ${objects}`;
  const topicsIn = (all: readonly Hazard[]): Set<string> =>
    new Set(all.filter(({ kind }) => kind !== 'undecided').map(topicOf));
  const ifAllLast = ifDeletedLast(() => true);
  const [usually, otherwise] = [topicsIn(hazards), topicsIn(ifAllLast)];
  if (isDeepStrictEqual(usually, otherwise)) return hazards;
  const remote = await remoteState();
  if (remote) return ifDeletedLast((id) => remote.instances.get(id)?.current?.createBeforeDestroy === true);
  const supposing = ({ objects }: Hazard): string =>
    `${objects.find((id) => unseen.has(id)) ?? 'an object whose block is gone'} had create_before_destroy when it was last applied`;
  const ask = 'Only the state knows: give the output of "terraform state pull" to -state.';
  const likely = hazards.map((hazard) => {
    if (hazard.kind === 'undecided' || otherwise.has(topicOf(hazard))) return hazard;
    return { ...hazard, text: `${hazard.text} But if ${supposing(hazard)}, it is deleted last. ${ask}` };
  });
  const told = new Set(hazards.map(topicOf));
  const possible = ifAllLast
    .filter((hazard) => hazard.kind !== 'undecided' && !told.has(topicOf(hazard)))
    .map(
      (hazard): Hazard => ({
        ...hazard,
        kind: 'undecided',
        text: `${hazard.text} That is so only if ${supposing(hazard)}. ${ask}`,
      }),
    );
  return [...likely, ...possible];
}

function findingsOf({ config, plan }: CheckRequest, { rules }: RuleSet, hazards: readonly Hazard[]): Finding[] {
  const byId = new Map(plan.objects.map((object) => [object.id, object]));
  const byName = new Map(rules.map((rule) => [rule.name, rule]));
  const { files } = config.module;
  const start: Range | undefined = files[0] && { file: files[0], start: 0, end: 0 };
  return hazards.map((hazard) => {
    const rule = hazard.inferred ? undefined : byName.get(hazard.rule);
    const places = placesOf(
      config,
      hazard.objects.flatMap((id) => byId.get(id) ?? []),
    );
    const ownRule = rule && files.includes(rule.range.file) ? rule.range : undefined;
    return { ...hazard, places, range: places[0]?.range ?? ownRule ?? start, ruleReason: rule?.reason };
  });
}

function providersWithoutPack({ plan, pack }: CheckRequest): string[] {
  const changing = plan.objects.filter(({ addr, action }) => addr.mode === 'managed' && action !== 'no-op');
  const sources = [...new Set(changing.map(({ source }) => source))];
  return sources
    .filter((source) => source !== BUILTIN_PROVIDER && !pack(source))
    .map(providerId)
    .sort();
}

/** What would go wrong if Terraform or OpenTofu applied the plan. */
export async function checkPlan(request: CheckRequest): Promise<CheckReport> {
  const { plan, config, functions, pack, warn } = request;
  checkSameConfiguration(config, plan);
  const providers = await providersOf(request);
  const placed = plan.objects.map((object) => ({ ...object, provider: providers.get(object.id)! }));
  const rules = loadRules({
    ...ruleSources(config, placed, pack),
    functions,
    outlines: plan.isWhole ? outlinesIn(plan) : undefined,
  });
  const unset = await unsetAttributes(request, rules);
  const objects = orderObjects(request, placed, unset);
  for (const diagnostic of [...rules.warnings, ...linksOutOfSight(rules, objects)]) warn(diagnostic);
  const graph = referenceGraph(
    config,
    objects.map(({ addr }) => addr),
  );
  const { exemptions, warnings } = exemptionsIn({ objects, graph, rules });
  for (const diagnostic of warnings) warn(diagnostic);
  const findings = findingsOf(request, rules, await hazardsByState(request, { objects, graph, rules }));
  return {
    hazards: findings.filter(({ kind }) => kind !== 'undecided'),
    undecided: findings.filter(({ kind }) => kind === 'undecided'),
    exemptions,
    providersWithoutPack: providersWithoutPack(request),
  };
}
