// After the steps: the roster, outputs, and the conditions that no step has checked.
import { formatConfigResource, parseInstance } from '../addr/index.js';
import { dependenciesOf, graphOf } from '../config/index.js';
import { type Diagnostic, diagnosticsOf } from '../diag/index.js';
import { checkResults, isPartial, select } from '../engine/index.js';
import { checkInstance, evaluateAll, instanceAt, type ModuleInstance } from '../eval/index.js';
import { outstandingIn, rosterOf } from '../state/index.js';
import { unmarkDeep } from '../value/index.js';
import type { StepOutcome } from './events.js';
import { outputAsPlanned, settledOutputs } from './promises.js';
import type { ApplySession } from './session.js';

/** Whether an item of the graph rests only on objects whose steps are all done. */
function soundness(
  { engine, plan, progress }: ApplySession,
  outcomes: readonly StepOutcome[],
): (id: string) => boolean {
  const unfinished = new Set(
    plan.schedule.steps.flatMap((step, i) =>
      step.action === 'join' || step.action === 'invoke' || outcomes[i] === 'done'
        ? []
        : [formatConfigResource(progress.get(step.object)!.change.addr)],
    ),
  );
  return (id) =>
    unfinished.size === 0 ||
    (!unfinished.has(id) && !dependenciesOf(engine.config, id).some((each) => unfinished.has(each)));
}

function recheckUndecided({ plan, log }: ApplySession, root: ModuleInstance, sound: (id: string) => boolean): void {
  for (const { kind, address: block, objects } of plan.checks) {
    if (kind !== 'resource' || !sound(block)) continue;
    for (const { address, status } of objects) {
      if (status !== 'unknown' || log.verdicts.get(block)?.has(address)) continue;
      root.evaluation.work.start(async () => {
        const instance = await instanceAt(root, parseInstance(address)!);
        if (!instance) return;
        await checkInstance(instance);
        await checkInstance(instance, await instance.module.instance(instance));
      });
    }
  }
}

async function storeOutputs(session: ApplySession): Promise<Diagnostic[]> {
  const { plan, recorder, room, values } = session;
  const { root } = values;
  const errors: Diagnostic[] = [];
  for (const change of plan.outputs) {
    const { name, action } = change;
    const output = root.config.module.outputs.get(name);
    const value = action === 'delete' ? undefined : output && root.values.peek(output);
    if (action === 'delete') recorder.state.outputs.delete(name);
    if (!value?.known) continue;
    try {
      const stored = unmarkDeep(await outputAsPlanned(session, change, value));
      const { sensitive, deprecated } = output!;
      if (stored.kind === 'null') recorder.state.outputs.delete(name);
      else errors.push(...room.storeOutput(name, { value: stored, sensitive, ...(deprecated && { deprecated }) }));
    } catch (caught) {
      errors.push(...diagnosticsOf(caught));
    }
  }
  return errors;
}

function finishDestroy({ plan, recorder: { state } }: ApplySession, complete: boolean): void {
  if (!complete || isPartial(plan)) return;
  for (const [address, { addr }] of state.instances) if (addr.mode === 'data') state.instances.delete(address);
  state.checks = [];
}

export async function finish(session: ApplySession, outcomes: readonly StepOutcome[]): Promise<Diagnostic[]> {
  const { engine, plan, room, values, log, recorder } = session;
  recorder.state.roster = rosterOf(outstandingIn(recorder.state));
  if (plan.mode === 'destroy') {
    const errors = await storeOutputs(session);
    finishDestroy(
      session,
      outcomes.every((outcome) => outcome === 'done'),
    );
    return errors;
  }
  const { root } = values;
  const sound = soundness(session, outcomes);
  const selection = select(engine.config, plan);
  const graph = graphOf(engine.config);
  const checked = new Set(plan.checks.map(({ address }) => address));
  const wanted = (id: string): boolean => {
    const { kind, config } = graph.get(id)!;
    const matters =
      kind === 'expansion'
        ? checked.size > 0
        : kind !== 'resource' && (checked.has(id) || (kind === 'output' && !config.caller));
    return matters && selection.wants(id) && sound(id) && !plan.later?.items.has(id);
  };
  values.settledOutputs = settledOutputs(session);
  recheckUndecided(session, root, sound);
  const errors = await evaluateAll(root, wanted);
  errors.push(...(await storeOutputs(session)));
  room.storeChecks(checkResults(engine.config, log, () => false, plan.checks));
  return errors;
}
