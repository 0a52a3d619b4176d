// Create and update steps.
import { randomBytes } from 'node:crypto';
import { formatConfigResource } from '../addr/index.js';
import { dependenciesOf } from '../config/index.js';
import { DiagnosticError, fail, throwIfErrors } from '../diag/index.js';
import {
  appliedText,
  blameProvider,
  blockOf,
  type Diff,
  diff,
  evaluateBlock,
  nameOf,
  noObject,
  type Site,
  sameSensitivity,
  sensitiveIn,
  storeObject,
  tidy,
  UNTRACEABLE,
} from '../engine/index.js';
import { checkInstance, type ResourceInstance } from '../eval/index.js';
import { applyOverrides, recheck } from '../order/index.js';
import type { ProviderObject } from '../plugin/index.js';
import type { Subject } from '../rules/index.js';
import { compatibilityProblems, markEchoes, resultProblems } from '../schema/index.js';
import { type StoredObject, withObject } from '../state/index.js';
import { mapChildren, sameValue, unknownAsNull, unknownValue, type Value } from '../value/index.js';
import { type Called, callProvider } from './call.js';
import { warnOfUnplanned } from './missed-actions.js';
import { offersFor, updateRequest } from './offers.js';
import { noteFiredTriggers } from './owed.js';
import { latest, type Progress, setLatest } from './progress.js';
import { checkBlockAsPlanned, configAsPlanned, siteAsPlanned } from './promises.js';
import { provision } from './provision.js';
import { type ApplySession, instanceOf, record, type Task } from './session.js';
import { awaitsActions, markFinished, markReturning, markUnfinished } from './unfinished.js';

/** Once an object has been touched on the way, only what its configuration sets can be held against the plan. */
function promised({ object }: Task, config: Value): Value {
  const { after } = object.change;
  if (!object.diverged || config.kind !== 'object') return after;
  return mapChildren(after, (value, name) => {
    const set = config.entries.get(String(name))!;
    return set.kind === 'null' || !sameValue(set, value) ? unknownValue(value.type) : value;
  });
}

/** The plan describes neither an object that was kept in place of its replacement, nor what takes values from one. */
function restsOnKept({ object, progress, history }: Task): boolean {
  if (object.kept) return true;
  const uses = new Set(history.dependenciesOf(object.change.addr));
  return [...progress.values()].some(({ kept, change }) => kept && uses.has(formatConfigResource(change.addr)));
}

/** It is about either a new object or the one that exists. A kept object's update, or a restore's create, is about the other. */
function plannedPrivateFor({ change }: Progress, prior: ProviderObject): Uint8Array | undefined {
  const isOfNew = change.action === 'create' || change.action === 'replace';
  return isOfNew === (prior.value.kind === 'null') ? change.private : undefined;
}

/** Whether the object would still come out as planned, but for what a check has found or restored. */
async function restsOnAltered(task: Task, { site, instance, prior }: Prepared): Promise<boolean> {
  const config = task.history.alteredBehind(task.object).length > 0 && (await configAsPlanned(task, task.object, site));
  if (!config) return false;
  const plannedPrivate = plannedPrivateFor(task.object, prior);
  const { planned } = await diff(site, { config, prior, ignored: instance.resource.ignoreChanges, plannedPrivate });
  return compatibilityProblems(site.schema.block, promised(task, config), planned.value).length === 0;
}

async function checkAgainstPlan(task: Task, prepared: Prepared): Promise<void> {
  const { site, config, action, planned } = prepared;
  const { step, object } = task;
  if (object.kept && action === 'replace') {
    const detail = `${object.address} was expected to go with its container. It is still there, and cannot be brought to its configuration in place. It was left as it is. Plan again, to see its replacement.`;
    fail('An object outlived its container', detail, site.block?.range);
  }
  const differences = step.interim
    ? []
    : compatibilityProblems(site.schema.block, promised(task, config), planned.value);
  const isExcused = differences.length > 0 && (restsOnKept(task) || (await restsOnAltered(task, prepared)));
  const problems = isExcused ? [] : differences;
  if (action === 'replace') problems.unshift('it was planned as an update, and now needs a replacement');
  if (problems.length > 0) {
    const list = problems.map((problem) => `  ${problem}`).join('\n');
    const cause =
      'Either the provider has a bug, or something that the configuration reads, such as a file, has changed. Plan again.';
    fail(
      'Provider produced inconsistent final plan',
      `${object.address} no longer comes out as planned:\n${list}\n${cause}`,
      site.block?.range,
    );
  }
  // It passes only because other steps explain a difference. That must not cover for an edited file.
  const isTolerated = isExcused || step.interim || object.diverged;
  if (isTolerated) await checkBlockAsPlanned(task, site, prepared.instance);
  if (step.recheck) throwIfErrors(recheck(task.rules, step, planned.value, (id) => subjectNow(task, id)));
}

function subjectNow({ progress, engine }: Task, id: string): Subject | undefined {
  const found = progress.get(id);
  if (!found) return undefined;
  const { change } = found;
  const { before } = markEchoes(change.schema.block, { before: latest(found).value });
  const dependencies = dependenciesOf(engine.config, formatConfigResource(change.addr));
  return { ...change, schema: change.schema.block, before, dependencies };
}

/** What the state records of an object that has reached its configuration. */
function metadata(task: Task, value: Value): Partial<StoredObject> {
  const { change } = task.object;
  const resource = formatConfigResource(change.addr);
  return {
    dependencies: dependenciesOf(task.engine.config, resource),
    skipDestroy: blockOf(task.engine.config, change.addr)?.destroy === false,
    createBeforeDestroy: task.createdBeforeDestroy.has(resource),
    applied: appliedText(change, value),
  };
}

/** What the provider returned, made fit for the state, and how it breaks the protocol, if it does. */
function examine(
  site: Site,
  planned: Value,
  { reply, errors }: Called,
): { result: ProviderObject; problems: string[] } {
  const value = tidy(site.schema, unknownAsNull(reply.value), sensitiveIn(planned));
  const result = { value, private: reply.private, identity: reply.identity };
  if (errors.length > 0) return { result, problems: [] };
  if (value.kind === 'null') return { result, problems: ['it returned no object'] };
  if (!reply.value.known) return { result, problems: ['it left values unknown after the apply'] };
  return { result, problems: reply.legacy ? [] : resultProblems(site.schema.block, planned, value) };
}

function raise(site: Site, { errors }: Called, problems: readonly string[]): void {
  if (errors.length > 0) throw new DiagnosticError(errors);
  if (problems.length > 0) blameProvider(site, 'Provider produced inconsistent result after apply', problems);
}

/** The old object, if it is still there, is deposed in the same record, so that no crash can lose either. */
function depose({ recorder, object }: Task, sourcePrivate: Uint8Array | undefined): void {
  const instance = recorder.state.instances.get(object.address);
  if (!instance?.current) return;
  object.deposed = randomBytes(4).toString('hex');
  if (sourcePrivate) object.old = { ...object.old, private: sourcePrivate };
  const old = sourcePrivate ? storeObject(object.change.schema, object.old, instance.current) : instance.current;
  recorder.state.instances.set(object.address, withObject({ ...instance, current: undefined }, old, object.deposed)!);
}

async function create(
  task: Task,
  instance: ResourceInstance,
  site: Site,
  config: Value,
  planned: ProviderObject,
): Promise<Value> {
  const { object, recorder } = task;
  task.announce(undefined);
  await markReturning(task);
  const offers = offersFor(task);
  const called = await callProvider(task, site, { prior: noObject(site.schema).value, planned, config, ...offers });
  const { result, problems } = examine(site, planned.value, called);
  const provisioners = instance.resource.provisioners.filter(({ when }) => when === 'create');
  if (result.value.kind === 'null')
    await recorder.record(object.address, recorder.state.instances.get(object.address), called.intent);
  else {
    depose(task, called.reply.sourcePrivate);
    object.fresh = result;
    object.createdAt = performance.now();
    task.history.noteCreated(object);
    // It stays tainted until its provisioners are through.
    const tainted = called.errors.length + problems.length + provisioners.length > 0;
    const isUnproven = instance.resource.postconditions.length > 0 || awaitsActions(task, object);
    const unfinished = object.change.rolled && isUnproven ? UNTRACEABLE : undefined;
    await record(task, object, result, {
      changes: { tainted, unfinished, ...metadata(task, result.value) },
      ends: called.intent,
    });
  }
  // Writes are about to go to the copy. A run elsewhere, which has no journal, must not take the old object for the real one.
  if (offers.source) await recorder.publish?.();
  raise(site, called, problems);
  task.values.set(object.address, result.value);
  if (provisioners.length > 0) {
    await provision(task, provisioners, instance.module, instance.symbols, result.value);
    await record(task, object, result, { changes: { tainted: false } });
  }
  return result.value;
}

async function update(task: Task, site: Site, config: Value, planned: ProviderObject): Promise<Value> {
  const { object, step } = task;
  const old = latest(object);
  const changesFor = (value: Value): Partial<StoredObject> => (step.interim ? {} : metadata(task, value));
  if (sameValue(old.value, planned.value)) {
    // Only its sensitivity changes, or a partner's update has done the work.
    if (!object.diverged && !sameSensitivity(old.value, planned.value)) task.announce(nameOf(old.value));
    await noteFiredTriggers(task);
    setLatest(object, { ...old, value: planned.value });
    await record(task, object, latest(object), { changes: changesFor(planned.value) });
    return planned.value;
  }
  task.announce(nameOf(old.value));
  await markUnfinished(task);
  const called = await callProvider(task, site, updateRequest(task, { prior: old.value, planned, config }));
  const { result, problems } = examine(site, planned.value, called);
  setLatest(object, result.value.kind === 'null' ? old : result);
  await record(task, object, latest(object), {
    changes: called.errors.length > 0 ? {} : changesFor(latest(object).value),
    ends: called.intent,
  });
  raise(site, called, problems);
  return result.value;
}

/** What it takes, at this moment, to bring an object to its configuration. */
export interface Prepared extends Diff {
  readonly instance: ResourceInstance;
  readonly site: Site;
  readonly config: Value;
  readonly prior: ProviderObject;
}

export async function evaluate(instance: ResourceInstance, site: Site): Promise<Value> {
  await checkInstance(instance);
  return evaluateBlock(instance, site);
}

/** Asks the provider for a plan. It changes nothing. `isDerived` is for a configuration with values from the state. */
export async function prepare(
  session: ApplySession,
  object: Progress,
  prior: ProviderObject,
  configOf: (instance: ResourceInstance, site: Site) => Promise<Value>,
  isDerived = false,
): Promise<Prepared> {
  const instance = await instanceOf(session, object);
  const site = await siteAsPlanned(session, object, instance);
  const config = await configOf(instance, site);
  if (!config.known)
    fail(
      'Configuration contains unknown value',
      `${object.address} still depends on a value that is not known. Plan again.`,
      site.block?.range,
    );
  const ignored = instance.resource.ignoreChanges;
  const plannedPrivate = plannedPrivateFor(object, prior);
  const result = await diff(site, { config, prior, ignored, derived: isDerived, plannedPrivate });
  return { instance, site, config, prior, ...result };
}

export async function carryOut(task: Task, { instance, site, config, prior, planned }: Prepared): Promise<Value> {
  const { step, object } = task;
  task.room.reserve(object.change, planned.value, prior.value);
  task.history.noteWrite(object);
  const value = await (step.action === 'create'
    ? create(task, instance, site, config, planned)
    : update(task, site, config, planned));
  if (step.interim) return value;
  object.written = task.history.hasChecks ? { config } : {};
  task.values.set(object.address, value);
  await checkInstance(instance, value);
  await markFinished(task, object);
  return value;
}

export async function write(task: Task): Promise<Value> {
  const { step, object } = task;
  const { schema, private: planned } = object.change;
  const prior = step.action === 'create' ? { ...noObject(schema), private: planned } : latest(object);
  const { interim } = step;
  const configOf: typeof evaluate = interim
    ? async (instance, site) => applyOverrides(await evaluate(instance, site), interim.overrides)
    : evaluate;
  const prepared = await prepare(task, object, prior, configOf, interim !== undefined);
  await checkAgainstPlan(task, prepared);
  if (object.kept && prepared.action === 'update') await warnOfUnplanned(task, prepared.instance);
  if (!interim && !object.kept) await task.actions.oweAfter(object.change.id);
  return carryOut(task, prepared);
}
