// The patterns in `-target` and `-exclude`: which of them are plain addresses after all, and what the others matched.
import {
  compareInstances,
  fitsKey,
  formatConfigModule,
  formatConfigResource,
  formatInstance,
  formatSelector,
  type InstanceAddr,
  type InstanceKey,
  mayBeGlob,
  type Pattern,
  parseTarget,
  type Selector,
  selectorContains,
  type Target,
  targetContains,
} from '../addr/index.js';
import { graphOf, type Item } from '../config/index.js';
import { type Diagnostic, DiagnosticError, diagnosticsOf, error, fail, warning } from '../diag/index.js';
import { type Aim, blockNamed, isWhole, namesItem, storedValue } from '../engine/index.js';
import {
  CheckLog,
  instanceAt,
  type Members,
  type ModuleInstance,
  moduleAt,
  rootModule,
  type Setting,
} from '../eval/index.js';
import type { Pass, Planning } from './pass.js';
import type { PatternMatch, Plan } from './plan.js';
import { itemOf } from './stages/unknowns.js';

/** Lends a root module that plans, in silence, just the objects that `look` comes to need. */
export type Probe = <T>(look: (root: ModuleInstance) => Promise<T>) => Promise<T>;

type Start = Pick<Planning, 'engine' | 'plugins' | 'request'>;

/** The address up to each key that may be a glob. */
function starredParts(target: Target): Target[] {
  const modules = target.module.flatMap(({ key }, i): Target[] =>
    mayBeGlob(key) ? [{ kind: 'module', module: target.module.slice(0, i + 1) }] : [],
  );
  return target.kind === 'resource' && mayBeGlob(target.key) ? [...modules, target] : modules;
}

/** By the values in the state. Undefined if those do not tell. */
async function isDeclared(
  { engine, plugins, request }: Start,
  setting: Setting,
  part: Target,
): Promise<boolean | undefined> {
  let decided = true;
  const root = rootModule(engine.config, {
    ...setting,
    phase: 'refresh',
    checks: new CheckLog(),
    instance: (instance) => storedValue(plugins, request.state, instance),
    undecided: () => {
      decided = false;
    },
  });
  try {
    const found = await (part.kind === 'module' ? moduleAt(root, part.module) : instanceAt(root, part));
    return found ? true : decided ? false : undefined;
  } catch (caught) {
    if (caught instanceof DiagnosticError) return undefined;
    throw caught;
  } finally {
    // The plan itself reports the errors that matter to it.
    await root.evaluation.work.settle();
  }
}

/** Whether the state or the configuration has one of the starred keys just as it is written. */
async function existsAsWritten(start: Start, setting: Setting, literal: Target): Promise<boolean | undefined> {
  const parts = starredParts(literal);
  const stored = [...start.request.state.instances.values()];
  if (parts.some((part) => stored.some(({ addr }) => targetContains(part, addr)))) return true;
  const answers = await Promise.all(parts.map((part) => isDeclared(start, setting, part)));
  return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
}

/** Whether the block through which the item fits the shape has an instance that does. Undefined if a key is unknown. */
async function hasFit(root: ModuleInstance, shape: Target, { config, resource }: Item): Promise<boolean | undefined> {
  let decided = true;
  const fitting = <T>(all: readonly Members<T>[], glob: InstanceKey): T[] => {
    decided &&= all.every(({ expansion }) => expansion.known);
    return all.flatMap(({ byKey }) => [...byKey].filter(([key]) => fitsKey(glob, key)).map(([, member]) => member));
  };
  let modules = [root];
  for (const [depth, { key }] of shape.module.entries()) {
    const calls = modules.map((module) => module.children(module.config.module.calls.get(config.path[depth]!)!));
    modules = fitting(await Promise.all(calls), key);
  }
  const found =
    shape.kind === 'module'
      ? modules
      : fitting(await Promise.all(modules.map((module) => module.instances(resource!))), shape.key);
  return found.length > 0 || (decided ? false : undefined);
}

function hasWildName(shape: Target): boolean {
  const names = [
    ...shape.module.map(({ name }) => name),
    ...(shape.kind === 'resource' ? [shape.type, shape.name] : []),
  ];
  return names.some((name) => name.includes('*'));
}

/**
 * A block that a target names brings in all that it needs, and one that an exclusion names keeps out what needs it. So
 * `*.*[prod-*]` must not name a block that has only other keys. Where keys come from a resource, that is planned first.
 *
 * If only an apply could tell the keys, the reading that changes less holds: an exclusion names the block, and a target
 * does so only if it spells out the block's name.
 */
async function narrowed({ engine, request }: Start, probed: ModuleInstance, selector: Selector): Promise<Selector> {
  // A destroy goes by the addresses in the state alone.
  if (selector.kind !== 'pattern' || selector.literal || isWhole(selector) || request.mode === 'destroy')
    return selector;
  const pattern = { ...selector, missed: undefined, undecided: undefined };
  const { shape } = pattern;
  const items = [...graphOf(engine.config).values()].filter((item) => namesItem(pattern, item));
  const blocks = new Map(items.map((item) => [blockNamed(shape, item), item]));
  for (const { addr } of request.state.instances.values()) {
    if (!selectorContains(pattern, addr)) continue;
    const call = addr.module.slice(0, shape.module.length);
    blocks.delete(shape.kind === 'module' ? formatConfigModule(call) : formatConfigResource(addr));
  }
  const [missed, undecided] = [new Set<string>(), [] as string[]];
  const needsCertainty = request.targets.length > 0 && hasWildName(shape);
  for (const [block, item] of blocks) {
    const fits = await hasFit(probed, shape, item).catch(diagnosticsOf);
    // The targeted plan may not meet this error, and would then bring in all that the block needs.
    if (typeof fits === 'object' && needsCertainty) {
      const detail = `-target=${selector.text} needs the keys of ${block}. Correct the error above, or narrow the pattern.`;
      throw new DiagnosticError([...fits, error('Cannot tell what a pattern matches', detail)]);
    }
    if (typeof fits !== 'boolean') undecided.push(block);
    if (fits === false || (fits === undefined && needsCertainty)) missed.add(block);
  }
  return { ...pattern, missed, undecided };
}

/** `inDoubt` says whether a starred key is taken to exist when that cannot be told. Undefined leaves it open. */
async function meaningOf(start: Start, setting: Setting, selector: Selector, inDoubt?: boolean): Promise<Selector> {
  if (selector.kind !== 'pattern' || !selector.literal) return selector;
  const exists = (await existsAsWritten(start, setting, selector.literal)) ?? inDoubt;
  if (exists === undefined) return selector;
  return exists ? selector.literal : { ...selector, literal: undefined };
}

/**
 * Settles whether an address such as `x.y["prod-*"]` names one key or is a pattern. Later stages keep the answer, since
 * a stage may delete that key. In doubt it takes the reading that changes less: an exclusion is a pattern, and a target
 * is a plain address until a later stage can tell.
 */
export async function resolveAim(start: Start, setting: Setting, probe: Probe): Promise<Aim> {
  const { targets, excludes } = start.request;
  if (![...targets, ...excludes].some(({ kind }) => kind === 'pattern')) return { targets, excludes };
  return probe(async (probed) => {
    const resolved = async (selectors: readonly Selector[], inDoubt: boolean | undefined): Promise<Selector[]> => {
      const all: Selector[] = [];
      for (const each of selectors)
        all.push(await narrowed(start, probed, await meaningOf(start, setting, each, inDoubt)));
      return all;
    };
    return { targets: await resolved(targets, undefined), excludes: await resolved(excludes, false) };
  });
}

/** The instances that the state has, or that the plan has come across. */
function knownInstances({ moves, entries, previews, passedOver }: Pass): InstanceAddr[] {
  const all = [
    ...Array.from(moves.state.instances.values(), ({ addr }) => addr),
    ...Array.from(entries.values(), ({ site }) => site.addr),
    ...Array.from(previews.values(), ({ instance }) => instance.addr),
    ...passedOver,
  ];
  return [...new Map(all.map((addr) => [formatInstance(addr), addr])).values()].sort(compareInstances);
}

/** The blocks that the pattern covers whole, or whose keys a later stage will know. */
function blocksMatching(pass: Pass, pattern: Pattern): string[] {
  const items = [...graphOf(pass.root.config).values()].filter((item) => namesItem(pattern, item));
  if (isWhole(pattern)) return items.filter(({ resource }) => resource).map(({ id }) => id);
  const undecided = new Set(pass.undecided.map(itemOf));
  return items
    .filter(({ id }) => undecided.has(id))
    .map(({ id, resource, config }) => (resource ? id : config.address));
}

export function patternMatches(pass: Pass): PatternMatch[] {
  const { targets, excludes } = pass.request;
  const patterns = [...targets, ...excludes].filter((each) => each.kind === 'pattern');
  const known = patterns.length > 0 ? knownInstances(pass) : [];
  return patterns.map((pattern) => {
    const instances = known.filter((addr) => selectorContains(pattern, addr));
    const listed = new Set(instances.map(formatConfigResource));
    const blocks = blocksMatching(pass, pattern).filter((id) => !listed.has(id));
    const flag = targets.includes(pattern) ? 'target' : 'exclude';
    return { flag, pattern: pattern.text, matches: [...instances.map(formatInstance), ...blocks.sort()] };
  });
}

function undecidedBlocks(selector: Selector): Diagnostic[] {
  if (selector.kind !== 'pattern') return [];
  const left = selector.undecided?.filter((block) => selector.missed?.has(block)) ?? [];
  if (left.length === 0) return [];
  const lines = [
    `-target=${selector.text} leaves out these blocks, whose keys are not known before an apply:`,
    ...left.map((block) => `  ${block}`),
    'To apply what one needs, and then its matching keys, spell out its name in another pattern.',
  ];
  return [warning('A pattern may match more', lines.join('\n'))];
}

/** Warns of each pattern that matches nothing. A destroy fails instead if that pattern was to spare something. */
export function checkMatches(pass: Pass): Diagnostic[] {
  const { mode, earlier, targets } = pass.request;
  if (earlier) return [];
  const unmatched = patternMatches(pass).flatMap(({ flag, pattern, matches }) => {
    if (matches.length > 0) return [];
    const detail = `-${flag}=${pattern} matches nothing in the configuration or the state.`;
    if (flag === 'exclude' && mode === 'destroy')
      fail(
        'A pattern matches nothing',
        `${detail} The destroy would spare nothing for it. Correct it, or leave it out.`,
      );
    const inDoubt = targets.some((each) => each.kind === 'pattern' && each.text === pattern && each.literal);
    const hint = ' The keys are not known yet, so its "*" is taken as written. For a wildcard, leave out the quotes.';
    return [warning('A pattern matches nothing', inDoubt ? detail + hint : detail)];
  });
  return [...unmatched, ...targets.flatMap(undecidedBlocks)];
}

/**
 * A script that destroys `x.y["s3:Get*"]` may run again once that key is gone. The address then reads as a pattern, which
 * would take `x.y["s3:GetObject"]`. So only a pattern that cannot be an address may destroy.
 */
export function checkLosses({ targets, changes }: Plan): void {
  const doubtful = targets.filter((each) => each.kind === 'pattern' && !each.literal && parseTarget(each.text));
  const sure = targets.filter((each) => !doubtful.includes(each));
  for (const pattern of doubtful) {
    const lost = changes.filter(
      ({ action, addr }) =>
        addr.mode === 'managed' &&
        ['delete', 'replace', 'forget'].includes(action) &&
        selectorContains(pattern, addr) &&
        !sure.some((each) => selectorContains(each, addr)),
    );
    if (lost.length === 0) continue;
    const lines = [
      `-target=${formatSelector(pattern)} names a key that does not exist. As a pattern it would destroy:`,
      ...lost.map(({ id }) => `  ${id}`),
      'If you mean that, leave out the quotes around the key, as in [prod-*].',
    ];
    fail('A quoted key is no pattern for destroying', lines.join('\n'));
  }
}
