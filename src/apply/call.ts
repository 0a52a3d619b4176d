// The provider call that changes an object: journalled, and repeated where that may help.
import { type Diagnostic, warning } from '../diag/index.js';
import { diagnosticsIn, type Site } from '../engine/index.js';
import type { ApplyReply, ApplyRequest } from '../plugin/index.js';
import type { Intent, Operation } from '../state/index.js';
import { sameValue } from '../value/index.js';
import type { Offers } from './offers.js';
import { noteFiredTriggers, withdrawFiredTriggers } from './owed.js';
import { waitToRetry } from './retry.js';
import type { Task } from './session.js';

export interface Called {
  readonly reply: ApplyReply;
  readonly errors: readonly Diagnostic[];
  /** To be ended by the record of the result, unless it has been already. */
  readonly intent?: Intent;
}

/** The intent stays open, so later runs name it too. But whoever reads this run may be about to retry unattended. */
function unanswered({ step, object, log }: Task, caught: unknown): never {
  if (step.action === 'create') {
    const detail =
      'Its provider gave no usable answer. Look for the object before you apply again, and delete or import it.';
    log.warn(warning(`${object.address} may exist, although the state does not have it`, detail));
  }
  throw caught;
}

type Request = Pick<ApplyRequest, 'prior' | 'planned' | 'config'> & Offers;
/** Tells whether the world is as planned in spite of the errors. */
type IsMoot = (errors: readonly Diagnostic[]) => Promise<boolean>;

async function callWithRetries(task: Task, site: Site, request: Request, isMoot?: IsMoot): Promise<Called> {
  const { engine, recorder, step, object, log } = task;
  const action = step.action as Operation;
  const intent = { address: object.address, deposed: action === 'delete' ? object.deposed : undefined, action };
  const progress = (message: string): void => engine.emit({ ...task.info(), type: 'step-progress', message });
  await recorder.begin(intent);
  const start = performance.now();
  for (let attempt = 1; ; attempt++) {
    const began = performance.now();
    const reply = await site.plugin.provider
      .apply({ type: site.addr.type, meta: site.meta, progress, ...request })
      .catch((caught) => unanswered(task, caught));
    const diagnostics = diagnosticsIn(reply, site, request.config, request.prior);
    for (const diagnostic of diagnostics) if (diagnostic.severity === 'warning') log.warn(diagnostic);
    const called = { reply, intent, errors: diagnostics.filter(({ severity }) => severity === 'error') };
    const planned = called.errors.length > 0 ? request.planned.value : undefined;
    const hasRetries = step.retries !== undefined;
    task.history.calls.push({
      object,
      action,
      prior: request.prior,
      planned,
      began,
      ended: performance.now(),
      errors: called.errors,
      hasRetries,
    });
    // A create that returned an object would make a second one.
    if (called.errors.length === 0 || (action === 'create' && reply.value.kind !== 'null')) return called;
    if (await isMoot?.(called.errors))
      return { ...called, errors: [], reply: { ...reply, value: request.planned.value } };
    const wait = await waitToRetry(task, { action, errors: called.errors, attempt, start });
    if (!wait) return called;
    // It made nothing, so a kill during the wait must not leave word of an object that may exist.
    if (action === 'create')
      await recorder.record(object.address, recorder.state.instances.get(object.address), intent);
    if (!(await wait())) return action === 'create' ? { ...called, intent: undefined } : called;
    await recorder.ready?.();
    if (action === 'create') await recorder.begin(intent);
  }
}

export async function callProvider(task: Task, site: Site, request: Request, isMoot?: IsMoot): Promise<Called> {
  await noteFiredTriggers(task);
  const called = await callWithRetries(task, site, request, isMoot);
  // A call that fails and returns no object leaves the state as it was.
  const { value } = called.reply;
  if (called.errors.length > 0 && (value.kind === 'null' || sameValue(value, request.prior)))
    await withdrawFiredTriggers(task);
  return called;
}
