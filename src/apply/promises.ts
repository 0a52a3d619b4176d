// What the plan showed as known is applied as shown, or not at all.
//
// An apply evaluates the configuration again, and a value can then differ for two reasons. An object that it refers to
// came out otherwise: old providers may do that, and ordo's own steps do. Or something outside has changed, such as a
// file or the current folder, and nobody has reviewed the result. To tell them apart, the value is evaluated once more
// with every object as the plan had it. If it still differs, the cause is outside.
import { formatConfigResource, formatProvider } from '../addr/index.js';
import { dependenciesOf } from '../config/index.js';
import { type Diagnostic, DiagnosticError, error, fail, type Range, warning } from '../diag/index.js';
import { diff, evaluateBlock, markSensitive, noObject, type Site, sensitiveIn } from '../engine/index.js';
import { instanceAt, type ResourceInstance } from '../eval/index.js';
import type { OutputChange } from '../plan/plan.js';
import { compatibilityProblems, plannedData, promiseProblems } from '../schema/index.js';
import {
  attribute,
  childrenOf,
  mapChildren,
  typesEqual,
  unknownValue,
  unmarkDeep,
  type Value,
} from '../value/index.js';
import type { Progress } from './progress.js';
import { type ApplySession, NO_FIT, type Task } from './session.js';

function brokenPromise(subject: string, problems: readonly string[], range?: Range): Diagnostic {
  const list = problems.map((problem) => `  ${problem}`).join('\n');
  const cause = 'Something that the configuration reads, such as a file, has changed since the plan. Plan again.';
  return error('A planned value has changed', `${subject} no longer comes out as planned:\n${list}\n${cause}`, range);
}

/** Throws if the block's key no longer picks the planned instance of its provider. */
export async function siteAsPlanned(
  { plugins }: ApplySession,
  { address, change }: Progress,
  instance: ResourceInstance,
): Promise<Site> {
  const site = await plugins.site(instance);
  if (site.plugin.addr.key === change.provider.key) return site;
  const detail = `${address} was planned with ${formatProvider(change.provider)}, but its key now picks another instance. Plan again.`;
  return fail(NO_FIT, detail, site.block?.range);
}

/** The block as it evaluates now with the plan's values for all other objects. */
export async function configAsPlanned(
  { values }: ApplySession,
  object: Progress,
  site: Site,
): Promise<Value | undefined> {
  const instance = await instanceAt(values.asPlanned, object.change.addr);
  return instance && evaluateBlock(instance, site);
}

/** Repeats the plan of a managed object, and holds what its block decides against the first result. */
export async function checkBlockAsPlanned(task: Task, site: Site, { resource }: ResourceInstance): Promise<void> {
  const { address, change } = task.object;
  const config = change.after.kind !== 'null' && (await configAsPlanned(task, task.object, site));
  if (!config) return;
  const { block } = site.schema;
  const prior =
    change.action === 'replace' ? noObject(site.schema) : { value: change.before, identity: change.beforeIdentity };
  const { planned } = await diff(site, {
    config,
    prior,
    ignored: resource.ignoreChanges,
    derived: true,
    plannedPrivate: change.private,
  });
  const isLeftToProvider = (name: string): boolean =>
    block.attributes.get(name)?.computed === true && attribute(config, name)?.kind === 'null';
  const promised = mapChildren(change.after, (value, name) =>
    isLeftToProvider(String(name)) ? unknownValue(value.type) : value,
  );
  const problems = compatibilityProblems(block, promised, planned.value);
  if (problems.length > 0) throw new DiagnosticError([brokenPromise(address, problems, resource.range)]);
}

/** For a data source that the plan left to the apply, with the arguments that it is about to be read with. */
export async function checkReadAsPlanned(task: Task, site: Site, config: Value): Promise<void> {
  const { address, change } = task.object;
  if (change.reason === 'read_because_check_nested') return;
  const { block } = site.schema;
  const problemsOf = (given: Value): string[] =>
    compatibilityProblems(
      block,
      change.after,
      markSensitive(block, plannedData(block, unmarkDeep(given)), sensitiveIn(given)),
    );
  if (problemsOf(config).length === 0) return;
  const problems = problemsOf((await configAsPlanned(task, task.object, site)) ?? config);
  if (problems.length > 0) throw new DiagnosticError([brokenPromise(address, problems, site.block?.range)]);
}

/** Tells the outputs that rest on an object which ordo has kept, restored or updated on the way. No plan has its values. */
function steering({ engine, plan, progress, history }: ApplySession): (output: string) => boolean {
  const interim = plan.schedule.steps.flatMap((step) =>
    step.action !== 'join' && step.interim ? progress.get(step.object)! : [],
  );
  const surprising = [...progress.values()].filter(({ kept, lost }) => kept || lost);
  const blocks = new Set([
    ...[...interim, ...surprising].map(({ change }) => formatConfigResource(change.addr)),
    ...history.alteredBlocks,
  ]);
  return (name) =>
    blocks.size > 0 && dependenciesOf(engine.config, `output.${name}`).some((block) => blocks.has(block));
}

/** The root module's outputs that are stored as the plan has them, without being evaluated again. So do the peers. */
export function settledOutputs(session: ApplySession): Map<string, Value> {
  const isSteered = steering(session);
  const settled = session.plan.outputs.filter(
    ({ name, action, after }) => action !== 'delete' && after.known && !isSteered(name),
  );
  return new Map(settled.map(({ name, after }) => [name, after]));
}

/** `actual`, with the known parts of `planned` put back wherever the two have one shape. */
function withPlannedParts(planned: Value, actual: Value): Value {
  if (planned.known) return planned;
  const isAlike =
    planned.kind === actual.kind &&
    childrenOf(planned).length === childrenOf(actual).length &&
    (planned.kind === 'tuple' || planned.kind === 'object' || typesEqual(planned.type, actual.type));
  // The elements of a set have no places.
  if (!isAlike || planned.kind === 'set') return actual;
  return mapChildren(actual, (part, key) =>
    withPlannedParts((typeof key === 'number' ? childrenOf(planned)[key] : attribute(planned, key)) ?? part, part),
  );
}

/**
 * What to store for any other output, given its new value. Throws if that cannot be as planned. The apply itself may
 * have written a file that the output reads. The peers then succeed, since they evaluate an output as early as they can.
 */
export async function outputAsPlanned(
  session: ApplySession,
  { name, after, afterSensitive }: OutputChange,
  value: Value,
): Promise<Value> {
  const { values, log } = session;
  const problemsOf = (given: Value): string[] => promiseProblems(name, after, given, afterSensitive);
  const differences = values.settledOutputs?.has(name) ? [] : problemsOf(value);
  if (differences.length === 0) return value;
  const output = values.root.config.module.outputs.get(name)!;
  const warn = (summary: string, detail: string, problems: readonly string[]): void =>
    log.warn(warning(summary, [detail, ...problems].join('\n  '), output.range));
  const isSteered = steering(session)(name);
  const problems = problemsOf(await values.asPlanned.output(output));
  if (problems.length > 0) {
    const kept = withPlannedParts(after, value);
    if (isSteered || problemsOf(kept).length > 0)
      throw new DiagnosticError([brokenPromise(`The output "${name}"`, problems, output.range)]);
    const detail = `Something that "${name}" reads, such as a file, has changed since the plan. The next plan will show this:`;
    warn('An output keeps its planned value', detail, problems);
    return kept;
  }
  // Otherwise it is an old provider's doing, such as an empty string for a null, which is no news.
  if (!isSteered) return value;
  const detail = `An object that it refers to was kept, restored or updated on the way, and "${name}" has its true values:`;
  warn('An output differs from the plan', detail, differences);
  return value;
}
