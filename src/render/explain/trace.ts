// Follows a change back through the configuration. No source text is quoted, since a literal may be a secret.
import { formatConfigResource, formatName, type InstanceKey, type ModulePath, within } from '../../addr/index.js';
import { groupBy } from '../../base/collections.js';
import { type Config, configAt, type Repetition, type Resource, resolveReference } from '../../config/index.js';
import { placeOf, type Range } from '../../diag/index.js';
import type { Expr } from '../../hcl/index.js';
import type { Change, Plan } from '../../plan/plan.js';
import { alike } from '../diff/pairs.js';
import { type Circumstances, circumstancesIn, headline, remarksOn } from '../plan/change.js';
import { decisionText } from '../plan/review.js';
import { describeRule } from '../schedule.js';
import { PLAIN } from '../style.js';
import { formatVariable } from '../syntax.js';
import { type Cause, rootVariable, withoutValues } from './cause.js';
import {
  type Difference,
  describeDifference,
  differencesOf,
  nameOf,
  overlaps,
  routeAlong,
  touchesSecret,
} from './differences.js';
import { type Route, routeOf, settingIn, type Use, usesIn } from './uses.js';

interface Search {
  readonly plan: Plan;
  readonly root: Config;
  /** By `formatConfigResource`. */
  readonly changes: ReadonlyMap<string, readonly Change[]>;
  readonly circumstances: (id: string) => Circumstances;
  /** What has been followed already, and whether that led anywhere. */
  readonly followed: Map<string, boolean>;
}

/** Where an expression is evaluated. */
interface Site {
  readonly config: Config;
  readonly module: ModulePath;
  readonly repetition?: Repetition;
  readonly key?: InstanceKey;
  readonly depth: number;
}

const MAX_DEPTH = 40;
const MAX_UPSTREAM = 3;

function at(range: Range): string {
  return ` (${placeOf(range)})`;
}

function once(search: Search, key: string, text: string, causes: () => Cause[]): Cause[] {
  const led = search.followed.get(key);
  if (led !== undefined) return led ? [{ text: `${text} (see above)` }] : [];
  search.followed.set(key, true);
  const found = causes();
  search.followed.set(key, found.length > 0);
  return found;
}

/** A named expression, which is worth a line only if something behind it is. */
function through(search: Search, name: string, expr: Expr, site: Site, route: Route): Cause[] {
  return once(search, `${name} ${JSON.stringify([site.module, site.key, route])}`, name, () => {
    const because = follow(search, site, usesIn(expr, route));
    return because.length > 0 ? [{ text: name + at(expr.range), because }] : [];
  });
}

function upstream(search: Search, site: Site, resource: Resource, route: Route): Cause[] {
  const keyed = resource.repetition && resource.repetition.kind !== 'enabled';
  const [key, inner] = keyed ? [route[0], route.slice(1)] : [undefined, route];
  const address = within(site.config.address, formatName(resource));
  const instances = (search.changes.get(address) ?? []).filter(
    ({ addr, deposed }) =>
      !deposed &&
      (key === undefined || addr.key === key) &&
      site.module.every((step, i) => step.key === undefined || step.key === addr.module[i]!.key),
  );
  if (instances.length === 0 && resource.mode !== 'managed')
    return [{ text: `${address} is read anew by each plan${at(resource.range)}` }];
  const changing = instances.filter(({ action, id }) => action !== 'no-op' || search.circumstances(id).drift);
  // An index that is computed is most often the instance's own.
  const likelyFirst = changing.toSorted((a, b) => Number(b.addr.key === site.key) - Number(a.addr.key === site.key));
  const causes = likelyFirst.slice(0, MAX_UPSTREAM).flatMap((change) => changeIn(search, change, inner, site.depth));
  const others = changing.length - MAX_UPSTREAM;
  return causes.length > 0 && others > 0 ? [...causes, { text: `and ${others} more of ${address}` }] : causes;
}

function followOne(search: Search, site: Site, { variable, route: beyond }: Use): Cause[] {
  const { config, module, depth } = site;
  const reference = resolveReference(config, variable);
  const route = [...routeOf(variable.steps.slice(reference.used)), ...beyond];
  const name = within(config.address, formatVariable(variable, reference.used));
  const outputOf = (call: string, key: InstanceKey, output: string, rest: Route): Cause[] => {
    const child = config.children.get(call)!;
    const inside = { config: child, module: [...module, { name: call, key }], depth };
    return through(search, `${child.address}.${output}`, child.module.outputs.get(output)!.expr, inside, rest);
  };
  switch (reference.kind) {
    case 'invalid':
    case 'own':
      return [];
    case 'local':
      return through(search, name, reference.local.expr, { config, module, depth }, route);
    case 'variable': {
      if (!config.caller) return [rootVariable(search.plan, reference.variable, route)];
      const { config: outer, call } = config.caller;
      const input = call.inputs.get(reference.variable.name);
      const caller = {
        config: outer,
        module: module.slice(0, -1),
        repetition: call.repetition,
        key: module.at(-1)?.key,
        depth,
      };
      return input ? through(search, name, input.expr, caller, route) : [];
    }
    case 'resource':
      return upstream(search, site, reference.resource, route);
    case 'output':
      return outputOf(reference.call.name, reference.key, reference.output.name, route);
    case 'call': {
      const { name: call, repetition } = reference.call;
      const [key, output, ...rest] = repetition && repetition.kind !== 'enabled' ? route : [undefined, ...route];
      const outputs = [...config.children.get(call)!.module.outputs.keys()].filter(
        (each) => output === undefined || each === output,
      );
      return outputs.flatMap((each) => outputOf(call, key, each, rest));
    }
    case 'symbol':
      if (reference.name !== 'each.value' || !site.repetition) return [];
      return through(search, name, site.repetition.expr, site, [site.key, ...route]);
  }
}

function follow(search: Search, site: Site, uses: readonly Use[]): Cause[] {
  if (site.depth > MAX_DEPTH) return [{ text: 'and so on' }];
  const causes = uses.flatMap((use) => followOne(search, { ...site, depth: site.depth + 1 }, use));
  return [...new Map(causes.map((cause) => [cause.text, cause])).values()];
}

function blockOf({ root }: Search, { addr }: Change, depth: number): { resource: Resource; site: Site } | undefined {
  const config = configAt(root, addr.module);
  const resource = config?.module.resources.get(formatName(addr));
  return (
    resource && {
      resource,
      site: { config: config!, module: addr.module, repetition: resource.repetition, key: addr.key, depth },
    }
  );
}

function driftOf(search: Search, { id }: Change): Difference[] {
  const { drift } = search.circumstances(id);
  return drift ? differencesOf(drift).filter((difference) => !alike(difference)) : [];
}

/** Undefined if it is the provider, and not the configuration, that makes this difference. */
function attributeCauses(search: Search, change: Change, difference: Difference, depth: number): Cause | undefined {
  const route = routeAlong(difference.path);
  const block = blockOf(search, change, depth);
  const setting = block && settingIn(block.resource.body, change.schema.block, route);
  const drifted = driftOf(search, change).filter(({ path }) => overlaps(routeAlong(path), route));
  const text = describeDifference(difference) + (setting ? at(setting.range) : '');
  const drift =
    drifted.length > 0
      ? [{ text: `${drifted.map(({ path }) => nameOf(path)).join(', ')} was changed outside ordo` }]
      : [];
  if (!setting && difference.after?.known === false) return undefined;
  const found = setting ? follow(search, block!.site, setting.uses) : [];
  const referred = touchesSecret(change, difference) ? withoutValues(found) : found;
  const own = setting
    ? 'the configuration sets it so'
    : difference.after
      ? "it is not configured, and this is the provider's value"
      : 'it is no longer configured';
  return { text, because: drift.length + referred.length > 0 ? [...drift, ...referred] : [{ text: own }] };
}

/** Why an instance comes or goes with its block still there. */
function repetitionCauses(search: Search, change: Change, depth: number): Cause[] {
  const block = blockOf(search, change, depth);
  if (!block) return [];
  const { repetition, range } = block.resource;
  if (!repetition)
    return change.action === 'create' ? [{ text: `it is in the configuration, and not in the state${at(range)}` }] : [];
  const text = `its key is ${change.action === 'create' ? 'new in' : 'no longer in'} ${repetition.kind}${at(repetition.expr.range)}`;
  return [{ text, because: follow(search, block.site, usesIn(repetition.expr, [])) }];
}

/** With `forcingOnly`, a replacement is explained by what forces it, and not by all that changes with it. */
function objectCauses(search: Search, change: Change, depth: number, forcingOnly: boolean): Cause[] {
  const circumstances = search.circumstances(change.id);
  const block = blockOf(search, change, depth);
  const stated: Cause[] = remarksOn(
    change,
    circumstances.drift?.action === 'delete' ? circumstances.drift : undefined,
  ).map((text) => ({ text }));
  for (const decision of circumstances.decisions.filter(({ kind }) => kind === 'replace' || kind === 'detach')) {
    const text = `${describeRule(decision.reason)}: ${decisionText(decision)}`;
    const others = decision.reason.objects.filter((id) => id !== change.id);
    const partners = search.plan.changes.filter(({ id, action }) => action !== 'no-op' && others.includes(id));
    stated.push({
      text,
      because: partners.flatMap((partner) => wholeChange(search, partner, depth + 1)),
    });
  }
  if (change.action === 'create' && circumstances.drift) return stated;
  if (change.action === 'create' || change.action === 'delete')
    return [...stated, ...(change.deposed ? [] : repetitionCauses(search, change, depth))];
  if (change.reason === 'replace_by_triggers' && block) {
    for (const { resource, path, range } of block.resource.triggers) {
      const trigger = block.site.config.module.resources.get(resource)!;
      const because = upstream(search, block.site, trigger, [
        ...(trigger.repetition ? [undefined] : []),
        ...routeAlong(path),
      ]);
      if (because.length > 0) stated.push({ text: `replace_triggered_by${at(range)}`, because });
    }
  }
  const forcing = (change.replacePaths ?? []).map(routeAlong);
  const attributes = differencesOf(change).flatMap((difference) => {
    const forces = forcing.some((route) => overlaps(route, routeAlong(difference.path)));
    if (change.action === 'forget' || (forcingOnly && change.action === 'replace' && !forces && forcing.length > 0))
      return [];
    const cause = attributeCauses(search, change, difference, depth);
    return cause ? [{ ...cause, text: forces ? `${cause.text}, which forces replacement` : cause.text }] : [];
  });
  return [...stated, ...attributes];
}

function wholeChange(search: Search, change: Change, depth: number): Cause[] {
  const text = headline(change, PLAIN);
  if (depth > MAX_DEPTH) return [{ text }];
  return once(search, change.id, text, () => [{ text, because: objectCauses(search, change, depth, true) }]);
}

/** What, if anything, the plan or the refresh does to one part of another object. */
function changeIn(search: Search, change: Change, route: Route, depth: number): Cause[] {
  if (change.action === 'create' || change.action === 'delete' || change.action === 'read')
    return wholeChange(search, change, depth);
  const touching = (all: readonly Difference[]): Difference[] =>
    all.filter(({ path }) => overlaps(routeAlong(path), route));
  const planned = touching(differencesOf(change));
  if (planned.length === 0) {
    return touching(driftOf(search, change)).map(({ path }) => ({
      text: `${change.id}.${nameOf(path)} was changed outside ordo`,
    }));
  }
  return planned.flatMap((difference) => {
    const name = `${change.id}.${nameOf(difference.path)}`;
    return once(search, name, name, () => {
      const cause = attributeCauses(search, change, difference, depth);
      return cause ? [{ ...cause, text: `${change.id}.${cause.text}` }] : wholeChange(search, change, depth);
    });
  });
}

/** Returns a function that gives the causes of one of the plan's changes. */
export function causesIn(plan: Plan, root: Config): (change: Change) => Cause[] {
  const changes = groupBy(plan.changes, (change) => formatConfigResource(change.addr));
  const circumstances = circumstancesIn(plan);
  return (change) =>
    objectCauses({ plan, root, changes, circumstances, followed: new Map([[change.id, true]]) }, change, 0, false);
}
