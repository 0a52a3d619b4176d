// One pass: evaluates the configuration, and plans each instance and then what only the state has.
import { parseTarget } from '../addr/index.js';
import { logPhase } from '../base/log.js';
import { type Diagnostic, DiagnosticError, error, throwIfErrors } from '../diag/index.js';
import { invokedBy, type Selection, select, selectDoomed, storedValue } from '../engine/index.js';
import { evaluateAll, providerOfInstance, type ResourceInstance, rootModule, type Setting } from '../eval/index.js';
import type { Answers } from '../order/index.js';
import type { Value } from '../value/index.js';
import { planData } from './data.js';
import { checkImportTargets } from './imports.js';
import { planLeftovers } from './leftovers.js';
import { planManaged, refreshManaged } from './managed.js';
import type { Pass, Planning } from './pass.js';
import { readAhead } from './reading/ahead.js';
import { deferOrThrow } from './stages/failures.js';
import { previewInstance } from './stages/preview.js';
import { isSettled, keepSettled } from './stages/settled.js';
import { deferInstances } from './stages/unknowns.js';
import { checkBlocksVacated } from './vacated.js';

function plannedValue(pass: Pass, instance: ResourceInstance): Promise<Value> {
  const { addr } = instance;
  if (addr.mode === 'ephemeral') return pass.ephemerals.value(instance);
  if (addr.mode === 'list') return pass.request.list!(pass, instance);
  if (isSettled(pass, instance)) return keepSettled(pass, instance);
  if (addr.mode === 'data') return planData(pass, instance);
  pass.moves.checkVacated(addr);
  return pass.request.mode === 'normal' ? planManaged(pass, instance) : refreshManaged(pass, instance);
}

function instanceValue(pass: Pass, instance: ResourceInstance): Promise<Value> {
  const { addr } = instance;
  if (addr.mode !== 'ephemeral' && !pass.selection.includes(addr)) {
    pass.passedOver.push(addr);
    return storedValue(pass.plugins, pass.moves.state, instance);
  }
  if (pass.deferrals.covers(addr)) return previewInstance(pass, instance);
  return plannedValue(pass, instance).catch(async (caught) => {
    await deferOrThrow(pass, caught, { addr, provider: await providerOfInstance(instance), instance });
    return previewInstance(pass, instance);
  });
}

/** A rule may replace an object that targeting left out; it is then a target too. */
function selectionOf({ engine, request, moves }: Planning, replaced: ReadonlyMap<string, unknown>): Selection {
  if (request.mode === 'destroy') return selectDoomed(engine.config, moves.state, request);
  const needed = [...replaced.keys()].flatMap((id) => parseTarget(id) ?? []);
  return select(engine.config, {
    ...request,
    targets: request.targets.length > 0 ? [...request.targets, ...needed] : [],
  });
}

function unselectedMoves({ moves, selection, request }: Pass): Diagnostic[] {
  if (request.imports) return [];
  const left = [...moves.origins.keys()].filter((address) => {
    const { addr } = moves.state.instances.get(address)!;
    return addr.mode === 'managed' && !selection.includes(addr);
  });
  const remedy = invokedBy(request)
    ? `Apply the configuration before you use -invoke:\n  ${left.join('\n  ')}`
    : `Target them too:\n${left.map((address) => `  -target='${address}'`).join('\n')}`;
  const detail = `These instances have moved, and a plan must record every move. ${remedy}`;
  return left.length > 0 ? [error('Moved resource instances excluded by targeting', detail)] : [];
}

/** It has evaluated nothing yet. Its root plans an instance when that is first needed. */
export function startPass(
  planning: Planning,
  setting: Setting,
  { replaced, restored }: Pick<Answers, 'replaced' | 'restored'>,
): Pass {
  const { engine, request, log } = planning;
  log.verdicts.clear();
  const phase = request.mode === 'normal' ? 'plan' : 'refresh';
  const root = rootModule(engine.config, {
    ...setting,
    phase,
    checks: log,
    instance: (instance) => instanceValue(pass, instance),
    undecided: phase === 'plan' ? (module, block, value) => deferInstances(pass, { module, block, value }) : undefined,
  });
  planning.latest = root;
  const selection = selectionOf(planning, replaced);
  const pass: Pass = {
    ...planning,
    root,
    selection,
    replaced: new Map(replaced),
    restorable: new Set(restored),
    setAside: new Map(),
    entries: new Map(),
    pending: new Map(),
    protections: new Map(),
    imports: new Map(),
    previews: new Map(),
    undecided: [],
    passedOver: [],
    awaited: new Map(),
  };
  return pass;
}

async function evaluatePass(planning: Planning, setting: Setting, answers: Answers): Promise<Pass> {
  const pass = startPass(planning, setting, answers);
  const { root, request, selection } = pass;
  throwIfErrors(unselectedMoves(pass));
  readAhead(pass);
  throwIfErrors(await evaluateAll(root, (id) => selection.wants(id)));
  if (request.mode === 'normal') root.evaluation.work.start(() => checkImportTargets(pass));
  if (request.mode === 'normal') root.evaluation.work.start(() => checkBlocksVacated(pass));
  if (!request.imports) planLeftovers(pass);
  throwIfErrors(await root.evaluation.work.settle());
  return pass;
}

/**
 * What must be deferred shows only on the way, when some of what depends on it may have been planned already. So a pass
 * that finds anything new to defer is thrown away, errors and all. Its provider calls are remembered.
 */
export async function runPass(planning: Planning, setting: Setting, answers: Answers): Promise<Pass> {
  const { deferrals } = planning;
  for (;;) {
    const known = deferrals.size;
    try {
      const evaluated = logPhase(
        planning.engine.log,
        `evaluating (replacements by rules: ${answers.replaced.size}, deferrals: ${known})`,
      );
      const pass = await evaluatePass(planning, setting, answers);
      evaluated?.();
      if (deferrals.size === known) return pass;
    } catch (caught) {
      if (deferrals.size === known || !(caught instanceof DiagnosticError)) throw caught;
    }
  }
}
