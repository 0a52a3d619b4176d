// Turns the last pass and its schedule into a plan.
import { compareInstances, formatConfigResource } from '../addr/index.js';
import { dependenciesOf } from '../config/index.js';
import { appliedText, checkResults, storeObject } from '../engine/index.js';
import type { Schedule, Step } from '../order/index.js';
import type { ResourceSchema } from '../schema/index.js';
import { copyState, putInstance, type Roster, type State, type StoredObject, withObject } from '../state/index.js';
import { changesOf } from './checked.js';
import { deprecatedRootInputs } from './deprecations.js';
import { driftOf, relevantAttributes } from './drift.js';
import { createsBeforeDestroy } from './ordering.js';
import { planOutputs } from './outputs.js';
import type { Entry, Pass } from './pass.js';
import { patternMatches } from './patterns.js';
import { type Change, type Plan, schemaKey } from './plan.js';
import { dropImportedSpares } from './spare-copies.js';
import type { Later } from './stages/model.js';
import { noteRequests, notesAfter } from './stages/owed.js';
import { followMovedDeletes, undoWaitingMoves } from './stages/untouched.js';
import { unfinishedMark } from './unfinished.js';
import { forgottenObjects, undecidedChecks } from './warnings.js';

/** The schedule may reorder a replacement, and may update an object twice only to leave it as it was. */
function asScheduled(changes: readonly Change[], schedule: Schedule, later: Later | undefined): Change[] {
  const postponed = new Set(later?.postponedDeletes.map(({ id }) => id));
  const firstSteps = new Map<string, Step>();
  for (const step of schedule.steps)
    if (step.action !== 'join' && !step.check && !firstSteps.has(step.object)) firstSteps.set(step.object, step);
  return changes.map((change) => {
    const first = firstSteps.get(change.id);
    if (change.action === 'delete' && postponed.has(change.id))
      return {
        ...change,
        action: 'no-op',
        reason: undefined,
        after: change.before,
        afterIdentity: change.beforeIdentity,
      };
    if (change.forgetsOld) return change;
    if (change.action === 'replace') return { ...change, createFirst: first?.action === 'create' };
    return change.action === 'no-op' && first ? { ...change, action: 'update' } : change;
  });
}

/** Until a changing object has been applied, it may depend on what it did before as well as on what it will. */
function dependenciesFor(pass: Pass, { site, instance, loaded, change }: Entry): readonly string[] {
  const stored = loaded?.stored?.dependencies ?? [];
  if (site.addr.mode !== 'managed') return [];
  if (!instance || (change && change.action !== 'no-op') || pass.request.mode === 'destroy') return stored;
  const configured = dependenciesOf(pass.root.config, formatConfigResource(site.addr));
  return change ? configured : [...new Set([...stored, ...configured])].sort();
}

function refreshed(pass: Pass, entry: Entry): StoredObject | undefined {
  const { site, loaded, instance, change } = entry;
  if (!loaded || loaded.current.value.kind === 'null') return undefined;
  const createBeforeDestroy =
    instance && site.addr.mode === 'managed' ? createsBeforeDestroy(pass, entry) : loaded.stored?.createBeforeDestroy;
  return storeObject(site.schema, loaded.current, {
    ...loaded.stored,
    dependencies: dependenciesFor(pass, entry),
    createBeforeDestroy,
    skipDestroy: instance ? !instance.resource.destroy : loaded.stored?.skipDestroy,
    applied: (change?.action === 'no-op' && appliedText(change, change.before)) || loaded.stored?.applied,
    unfinished: unfinishedMark(pass, entry),
    owed: notesAfter(pass, entry),
  });
}

function priorState(pass: Pass, later: Later | undefined): State {
  const state = copyState(pass.moves.state);
  if (pass.request.mode !== 'destroy' && !pass.request.imports) {
    for (const [address, { addr }] of state.instances)
      if (addr.mode === 'data' && pass.selection.includes(addr)) state.instances.delete(address);
  }
  undoWaitingMoves(pass, state);
  followMovedDeletes(pass, later, state);
  noteRequests(later, state);
  for (const entry of pass.entries.values()) {
    const { addr, address, plugin } = entry.site;
    const instance = { ...state.instances.get(address!), addr, provider: plugin.addr };
    putInstance(state, address!, withObject(instance, refreshed(pass, entry), entry.deposed));
  }
  dropImportedSpares(state);
  return state;
}

async function schemasOf({ plugins }: Pass, state: State): Promise<Map<string, ResourceSchema>> {
  const schemas = new Map<string, ResourceSchema>();
  for (const { addr, provider } of state.instances.values()) {
    const key = schemaKey(addr, provider);
    const schema = schemas.get(key) ?? (await plugins.any(provider.source)).schema.resource(addr.mode, addr.type);
    if (schema) schemas.set(key, schema);
  }
  return schemas;
}

function byAddress(a: Change, b: Change): number {
  return compareInstances(a.addr, b.addr) || (a.id < b.id ? -1 : 1);
}

export async function assemblePlan(
  pass: Pass,
  schedule: Schedule,
  later: Later | undefined,
  timestamp: string,
  roster: Roster | undefined,
): Promise<Plan> {
  const { root, request, log, selection } = pass;
  const entries = [...pass.entries.values()];
  const changes = asScheduled(changesOf(entries, schedule), schedule, later).sort(byAddress);
  const drift = request.mode === 'destroy' ? [] : entries.flatMap((entry) => driftOf(pass, entry)).sort(byAddress);
  const outputs = planOutputs(pass);
  const state = { ...priorState(pass, later), roster };
  const declared = [...root.config.module.variables.values()].filter(({ ephemeral }) => !ephemeral);
  const checks = checkResults(root.config, log, (id) => selection.wants(id) && !later?.items.has(id));
  const warnings = [
    ...log.warnings,
    ...deprecatedRootInputs(root.config, request.variables),
    ...forgottenObjects(changes),
    ...(request.mode === 'normal' ? undecidedChecks(root.config, checks) : []),
  ];
  return {
    mode: request.mode,
    rules: request.rules,
    stage: (request.earlier?.count ?? 0) + 1,
    later,
    timestamp,
    changes,
    drift,
    relevantAttributes: relevantAttributes(pass, changes, outputs, drift),
    outputs,
    schedule,
    checks,
    variables: new Map(declared.map(({ name, default: fallback }) => [name, request.variables.get(name) ?? fallback!])),
    targets: request.targets,
    excludes: request.excludes,
    patterns: patternMatches(pass),
    priorState: state,
    schemas: await schemasOf(pass, state),
    warnings,
  };
}
