// The entry point for planning: sets up what all passes share, and turns their outcome into a plan or a refusal.

import { formatResource, formatTarget, type InstanceKey } from '../addr/index.js';
import { addTo } from '../base/collections.js';
import { limitTo } from '../base/limit.js';
import { createdBeforeDestroy } from '../config/index.js';
import { type Diagnostic, DiagnosticError, diagnosticsOf, isRefusing, warning } from '../diag/index.js';
import {
  checkAborted,
  type Engine,
  Ephemerals,
  invokedBy,
  isPartial,
  type PlanEvent,
  type Plugins,
  passingInterrupt,
  rulesOf,
  select,
  settingOf,
  withPlugins,
} from '../engine/index.js';
import { CheckLog, type Setting } from '../eval/index.js';
import { NO_RULES, type RuleSet } from '../rules/index.js';
import type { State } from '../state/index.js';
import { planActions } from './actions/invocations.js';
import { withActions } from './actions/schedule.js';
import { assemblePlan } from './assemble.js';
import { checkRemovals } from './leftovers.js';
import { applyMoves } from './moves.js';
import { type Pass, type Planning, type PlanRequest, Remembered } from './pass.js';
import { checkLosses, checkMatches, type Probe, resolveAim } from './patterns.js';
import type { Plan } from './plan.js';
import { Reader } from './reading/reader.js';
import type { Replanner, Settled } from './refusals/outcome.js';
import { RefusedPlan } from './refusals/refused-plan.js';
import { hasVanished, rosterFor } from './roster.js';
import { runPass, startPass } from './run-pass.js';
import { settle } from './settle.js';
import { Deferrals } from './stages/deferrals.js';
import { StillMissing } from './stages/failures.js';
import { replaceReminders } from './stages/owed.js';

function keysByResource(state: State): Map<string, InstanceKey[]> {
  const keys = new Map<string, InstanceKey[]>();
  for (const { addr } of state.instances.values()) {
    const resource = formatResource(addr);
    addTo(keys, resource, addr.key);
  }
  return keys;
}

function startPlanning(engine: Engine<PlanEvent>, plugins: Plugins, request: PlanRequest): Omit<Planning, 'rules'> {
  const moves = applyMoves(engine.config, request.state);
  const slot = limitTo(engine.parallelism);
  const readsAll = request.refresh && !request.minimalRefresh && !request.imports;
  const reader = readsAll && engine.parallelism > 1 && !engine.standIns ? new Reader(engine, slot) : undefined;
  return {
    engine,
    request,
    plugins,
    moves,
    ephemerals: new Ephemerals(engine, plugins, slot, reader && ((site, call) => reader.sheltered(site, call))),
    log: new CheckLog(),
    limit: (action) =>
      slot(() => {
        checkAborted(engine.signal);
        return action();
      }),
    reader,
    storedKeys: keysByResource(moves.state),
    createdBeforeDestroy: createdBeforeDestroy(
      engine.config,
      request.mode === 'normal' ? select(engine.config, request).wants : undefined,
    ),
    deferrals: new Deferrals(engine.config),
    verdicts: new Map(
      (request.earlier ? request.state.checks : []).flatMap(({ objects }) =>
        objects.map(({ address, status }) => [address, status]),
      ),
    ),
    loads: new Remembered(),
    diffs: new Remembered(),
    reads: new Remembered(),
    deletes: new Remembered(),
  };
}

/** Plans again, as a new run with another request would, but in silence and with the providers' answers so far. */
function replannerFor(planning: Planning, setting: Setting): Replanner {
  const { engine, plugins, ephemerals, loads, diffs, reads, deletes } = planning;
  return async (wishes, ruleFile) => {
    const request = { ...planning.request, earlier: undefined, ...wishes };
    const started = startPlanning({ ...engine, emit: () => {} }, plugins, request);
    // What was planned from a refreshed object does not hold for the stored one.
    const remembered = request.refresh === planning.request.refresh ? { loads, diffs, deletes } : {};
    const rules = await rulesFor(started, setting, ruleFile);
    return settle({ ...started, ...remembered, reads, ephemerals, rules, reader: undefined }, setting);
  };
}

/** It has providers of its own, since it may configure them with values that the targeted plan never gives them. */
function probeFor(engine: Engine<PlanEvent>, asked: PlanRequest, planTimestamp: string): Probe {
  const request = { ...asked, targets: [], excludes: [] };
  return (look) =>
    withPlugins(engine, async (plugins) => {
      const started = startPlanning({ ...engine, emit: () => {} }, plugins, request);
      const setting = settingOf(engine, plugins, request.variables, { applying: false, planTimestamp });
      const answers = { replaced: new Map(), restored: new Set<string>() };
      const { root } = startPass({ ...started, rules: NO_RULES, reader: undefined }, setting, answers);
      try {
        return await passingInterrupt(engine.signal, plugins, () => look(root));
      } finally {
        // The plan itself reports the errors that matter to it.
        await root.evaluation.work.settle();
        await started.ephemerals.close();
      }
    });
}

async function rulesFor(
  { engine, plugins, request, moves }: Omit<Planning, 'rules'>,
  { functions }: Setting,
  ruleFile?: string,
): Promise<RuleSet> {
  if (request.rules === 'off' || request.mode === 'refresh-only') return NO_RULES;
  return rulesOf(engine, plugins, moves.state, functions, ruleFile);
}

/** Throws a `RefusedPlan`, unless the changes have an order. */
async function settleOrRefuse(planning: Planning, setting: Setting, timestamp: string): Promise<Settled> {
  const outcome = await settle(planning, setting)
    .finally(() => planning.reader?.close())
    .finally(() => planning.latest && planning.engine.inspect?.(planning.latest))
    .catch((caught) => {
      // prevent_destroy ends the first pass.
      if (diagnosticsOf(caught).some(isRefusing))
        return { kind: 'stopped', diagnostics: diagnosticsOf(caught) } as const;
      throw caught;
    });
  if (outcome.kind === 'settled') return outcome;
  const { refuse } = await import('./refusals/refuse.js');
  return refuse(planning, outcome, replannerFor(planning, setting), timestamp);
}

function requestWarnings({ request, entries, deferrals }: Pass): Diagnostic[] {
  const unmatched = request.replace
    .filter((target) => target.kind !== 'resource' || !deferrals.covers(target))
    .map(formatTarget)
    .filter((address) => !entries.get(address)?.instance && !entries.get(address)?.change);
  const partial =
    'This plan may leave out changes that the configuration asks for. Use -target and -exclude to recover from a mistake, not as a routine.';
  return [
    ...unmatched.map((address) =>
      warning(
        'Incompletely-matched force-replace resource instance',
        `-replace=${address} names no instance. If the resource has count or for_each, add a key.`,
      ),
    ),
    ...(isPartial(request) && !request.imports && !invokedBy(request)
      ? [warning('Resource targeting is in effect', partial)]
      : []),
  ];
}

/** RFC 3339, in whole seconds. */
function now(): string {
  return new Date().toISOString().replace(/\.\d+/, '');
}

/** Evaluates the targets and what they need as a plan would, but orders nothing. Gives the warnings. */
export async function evaluateOnce(
  engine: Engine<PlanEvent>,
  plugins: Plugins,
  asked: Pick<PlanRequest, 'state' | 'variables' | 'warnings' | 'targets' | 'list'>,
): Promise<Diagnostic[]> {
  // As in `ordo import`, `imports` keeps the pass from the objects and moves that only the state has.
  const request: PlanRequest = {
    ...asked,
    mode: 'normal',
    rules: 'off',
    refresh: true,
    excludes: [],
    replace: [],
    imports: new Map(),
  };
  const planning = { ...startPlanning(engine, plugins, request), rules: NO_RULES };
  const { log, ephemerals } = planning;
  for (const diagnostic of request.warnings ?? []) log.warn(diagnostic);
  const setting = settingOf(engine, plugins, request.variables, { applying: false, planTimestamp: now() });
  const answers = { replaced: new Map(), interims: new Map(), failures: new Map(), restored: new Set<string>() };
  await runPass(planning, setting, answers).finally(() => ephemerals.close());
  checkAborted(engine.signal);
  return [...log.warnings];
}

/** Throws a `DiagnosticError`, with the warnings so far, if there can be no plan. */
export async function createPlan(engine: Engine<PlanEvent>, plugins: Plugins, asked: PlanRequest): Promise<Plan> {
  const timestamp = asked.earlier?.timestamp ?? now();
  checkRemovals(engine.config);
  plugins.spellAs(asked.state);
  const setting = settingOf(engine, plugins, asked.variables, { applying: false, planTimestamp: timestamp });
  const probe = probeFor(engine, asked, timestamp);
  const request = { ...asked, ...(await resolveAim({ engine, plugins, request: asked }, setting, probe)) };
  const started = startPlanning(engine, plugins, request);
  const { log, moves, ephemerals, reader } = started;
  if (reader) plugins.configureWithin((call) => reader.narrowly(call));
  for (const diagnostic of request.warnings ?? []) log.warn(diagnostic);
  try {
    const rules = await rulesFor(started, setting);
    // A mistaken exemption may be just why the plan is refused.
    for (const diagnostic of rules.warnings) log.warn(diagnostic);
    const { pass, schedule, later, actions } = await settleOrRefuse({ ...started, rules }, setting, timestamp)
      .then(async (settled) => ({ ...settled, actions: await planActions(settled.pass) }))
      .finally(() => ephemerals.close());
    for (const diagnostic of [...moves.warnings, ...requestWarnings(pass)]) log.warn(diagnostic);
    for (const diagnostic of checkMatches(pass)) log.warn(diagnostic);
    for (const reminder of replaceReminders(pass)) log.warn(reminder);
    // A refresh has nothing to order. But only the rules can tell whether what it drops from the state is a member.
    const isRefresh = request.mode === 'refresh-only' && request.rules !== 'off';
    const dropsSome = isRefresh && [...pass.entries.values()].some(hasVanished);
    const grouping = dropsSome ? await rulesOf(engine, plugins, moves.state, setting.functions) : rules;
    const roster = await rosterFor(pass, grouping, schedule);
    const plan = await assemblePlan(pass, schedule, later, timestamp, roster);
    checkLosses(plan);
    return withActions(engine.config, plan, actions);
  } catch (caught) {
    const diagnostics = diagnosticsOf(caught);
    checkAborted(engine.signal);
    if (caught instanceof RefusedPlan) throw caught.with([...log.warnings, ...diagnostics]);
    throw new (caught instanceof StillMissing ? StillMissing : DiagnosticError)([...log.warnings, ...diagnostics]);
  }
}
