import { logPhase } from '../../base/log.js';
import { type Engine, type PlanEvent, type Plugins, passingInterrupt } from '../../engine/index.js';
import { createPlan, hasChanges, type Plan, type PlanRequest } from '../../plan/index.js';
import { logSchedule } from '../wiring/log/schedule.js';

/** A plan whose state could be stored. An interrupt is passed on to the providers. */
export async function checkedPlan(engine: Engine<PlanEvent>, plugins: Plugins, request: PlanRequest): Promise<Plan> {
  const planned = logPhase(engine.log, 'planning');
  const plan = await passingInterrupt(engine.signal, plugins, () => createPlan(engine, plugins, request));
  planned?.();
  if (engine.log) logSchedule(engine.log, plan.schedule);
  if (hasChanges(plan)) (await import('../../apply/index.js')).checkStorable(plan);
  return plan;
}
