// Runs one step of the schedule, and tells the world of it.
import { type Diagnostic, diagnosticsOf } from '../diag/index.js';
import { nameOf } from '../engine/index.js';
import type { Step } from '../order/index.js';
import type { Value } from '../value/index.js';
import { check, Unchecked } from './checking/check.js';
import { type Perform, restoreVanished } from './checking/restore.js';
import { dependsOnContents, stepsAsFound } from './contents.js';
import { destroy } from './delete.js';
import type { StepInfo } from './events.js';
import { read } from './read.js';
import { reread } from './reread.js';
import type { Turn } from './scheduling/scheduler.js';
import { type ApplySession, dropOld, type Task } from './session.js';
import { write } from './write.js';

async function act(task: Task): Promise<Value | undefined> {
  const { action } = task.step;
  if (action === 'forget') return void (await dropOld(task, task.object));
  if (action === 'delete') return destroy(task);
  return action === 'read' ? read(task) : write(task);
}

/** Does what the step calls for, given what earlier steps have found. */
async function follow(task: Task, perform: Perform): Promise<void> {
  const { step, object } = task;
  if (step.check) return check(task, step.check, perform);
  if (step.checkFirst && !object.lookAgain) await check(task, step.checkFirst, perform);
  if (object.vanished) return restoreVanished(task, perform);
  for (const next of dependsOnContents(object, step) ? await stepsAsFound(task, object, step) : [step])
    await perform(next, act);
}

export interface StepResult {
  /** Whether the steps that wait for it may start. */
  readonly succeeded: boolean;
  readonly errors: readonly Diagnostic[];
  /** What changed an object or dropped one from the state. That need not be the planned step. */
  readonly done: readonly Step[];
}

export async function runStep(session: ApplySession, planned: Step, index: number, turn: Turn): Promise<StepResult> {
  const { engine, plan } = session;
  const object = session.progress.get(planned.object)!;
  const errors: Diagnostic[] = [];
  const done: Step[] = [];
  let succeeded = true;
  const report = (caught: unknown): void => {
    errors.push(...diagnosticsOf(caught));
    succeeded &&= caught instanceof Unchecked;
  };
  let step = planned;
  /** Set while `step` is under way at its provider. */
  let started: { readonly at: number; readonly name: StepInfo['name'] } | undefined;
  let called = false;
  const info = (): StepInfo => {
    const deposed = step.action === 'delete' || step.action === 'forget' ? object.deposed : undefined;
    return { index, step, addr: object.change.addr, deposed, name: started?.name };
  };
  const announce = (name: StepInfo['name']): void => {
    started = { at: performance.now(), name };
    called = true;
    engine.emit({ type: 'step-start', ...info() });
  };
  const elapsedMs = (): number => (started ? performance.now() - started.at : 0);
  const task: Task = { step, object, turn, info, announce, ...session };
  const perform: Perform = async (next, action) => {
    step = next;
    const value = await action(next === planned ? task : { ...task, step });
    if (started || step.action === 'forget') done.push(step);
    if (started) engine.emit({ type: 'step-end', ...info(), name: value && nameOf(value), elapsedMs: elapsedMs() });
    started = undefined;
  };

  try {
    await session.recorder.ready?.();
    await follow(task, perform);
    if (!called) engine.emit({ type: 'step-skipped', index });
  } catch (caught) {
    report(caught);
    engine.emit({ ...info(), type: 'step-failed', elapsedMs: elapsedMs() });
  }
  const mayHaveDrifted = planned.partners || (errors.length > 0 && plan.rules !== 'off');
  if (called && mayHaveDrifted) await reread(session, object, planned.partners ?? []).catch(report);
  return { succeeded, errors, done };
}
