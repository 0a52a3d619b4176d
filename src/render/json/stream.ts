// Terraform's machine-readable output: one JSON object on each line.

import type { ApplyResult, StepEvent } from '../../apply/events.js';
import { TERRAFORM_VERSION, VERSION } from '../../base/version.js';
import type { Diagnostic } from '../../diag/index.js';
import type { PlanEvent } from '../../engine/events.js';
import type { Change, Plan } from '../../plan/plan.js';
import { stringifyJson } from '../../value/index.js';
import { isShown, reportedDrift } from '../plan/change.js';
import { deferralRemarks, stageTitle } from '../plan/deferred.js';
import { decisionText, totalsLine, totalsOf } from '../plan/review.js';
import { progressLine, stillLine, subjectOf, type Task } from '../progress.js';
import { completionLine } from '../result.js';
import { describeExemption, describeRule, describeStep } from '../schedule.js';
import { formatElapsed } from '../text.js';
import { actionEvent, plannedAction } from './actions.js';
import { resourceJson } from './addresses.js';
import { deferredJson, laterJson } from './deferred.js';
import { diagnosticJson } from './diagnostics.js';
import { outputsJson } from './state.js';

const STEP_TYPES: Record<StepEvent['type'], string> = {
  'step-start': 'apply_start',
  'step-end': 'apply_complete',
  'step-failed': 'apply_errored',
  'step-progress': 'log',
  'step-notice': 'log',
  'step-retry': 'log',
  'provision-start': 'provision_start',
  'provision-output': 'provision_progress',
  'provision-end': 'provision_complete',
  'provision-failed': 'provision_errored',
};

export function message(type: string, text: string, fields: object = {}, level = 'info'): string {
  const timestamp = new Date().toISOString().replace('Z', '000Z');
  return stringifyJson({
    '@level': level,
    '@message': text,
    '@module': 'terraform.ui',
    '@timestamp': timestamp,
    ...fields,
    type,
  });
}

export function versionMessage(): string {
  return message('version', `ordo ${VERSION}`, { terraform: TERRAFORM_VERSION, ordo: VERSION, ui: '1.3' });
}

export function diagnosticMessage(diagnostic: Diagnostic, fields: object = {}): string {
  const [label, level] = diagnostic.severity === 'error' ? ['Error', 'error'] : ['Warning', 'warn'];
  return message(
    'diagnostic',
    `${label}: ${diagnostic.summary}`,
    { ...fields, diagnostic: diagnosticJson(diagnostic) },
    level,
  );
}

function activityType({ activity, type }: PlanEvent): string {
  const stage = type === 'activity-start' ? 'start' : 'complete';
  if (activity === 'import') return 'log';
  return `${activity === 'refresh' ? activity : activity === 'read' ? 'apply' : 'ephemeral_op'}_${stage}`;
}

export function eventMessage(event: PlanEvent | StepEvent): string {
  const isStep = 'step' in event;
  if (isStep && event.step.invokes) return message(...actionEvent(event, event.step.invokes));
  const action = isStep ? event.step.action : event.activity;
  const elapsedMs = 'elapsedMs' in event && action !== 'refresh' ? event.elapsedMs : undefined;
  const hook = {
    resource: resourceJson(event.addr),
    ...('provisioner' in event
      ? { provisioner: event.provisioner, output: 'line' in event ? event.line : undefined }
      : { action: action === 'refresh' ? undefined : action, id_key: event.name?.key, id_value: event.name?.value }),
    elapsed_seconds: elapsedMs === undefined ? undefined : Math.round(elapsedMs / 1000),
  };
  const type = isStep ? STEP_TYPES[event.type] : activityType(event);
  const what = !isStep && event.activity === 'import' ? 'import prepared' : type.replace('_', ' ');
  const plainly = `${subjectOf(event)}: ${what}${elapsedMs ? ` after ${formatElapsed(elapsedMs)}` : ''}`;
  return message(type, progressLine(event) ?? plainly, { hook });
}

export function stillMessage(task: Task, elapsedMs: number): string {
  const hook = {
    resource: resourceJson(task.addr),
    action: task.action,
    elapsed_seconds: Math.round(elapsedMs / 1000),
  };
  return message(task.action === 'invoke' ? 'log' : 'apply_progress', stillLine(task, elapsedMs), { hook });
}

function changeJson({ addr, action, movedFrom, importing, reason, generatedConfig }: Change): { action: string } {
  const unchanged = importing ? 'import' : movedFrom ? 'move' : 'noop';
  const change = {
    resource: resourceJson(addr),
    previous_resource: movedFrom && resourceJson(movedFrom),
    action: action === 'no-op' ? unchanged : action === 'forget' ? 'remove' : action,
    reason: reason
      ?.replace('replace_because_', '')
      .replace('replace_by_request', 'requested')
      .replace('_by_triggers', '_triggered_by'),
    importing: importing && { id: importing.id },
    generated_config: generatedConfig,
  };
  return change;
}

function stageMessages(plan: Plan): string[] {
  const [title, { stage, later }] = [stageTitle(plan), plan];
  if (!title) return [];
  return [
    ...(later?.deferred ?? []).map((each) =>
      message('log', `${each.address}: Deferred (${deferralRemarks(each).join('; ')})`, {
        ordo_deferred: deferredJson(each),
      }),
    ),
    message('log', title, { ordo_stage: { stage, later: later && laterJson(later) } }),
  ];
}

/** The changes and the decisions. Before the apply of a saved plan, Terraform sends these without a summary. */
export function changeMessages(plan: Plan): string[] {
  return [
    ...reportedDrift(plan).map((drift) =>
      message('resource_drift', `${drift.id}: Drift detected (${drift.action})`, { change: changeJson(drift) }),
    ),
    ...plan.changes.filter(isShown).map((planned) => {
      const change = changeJson(planned);
      return message('planned_change', `${planned.id}: Plan to ${change.action}`, { change });
    }),
    ...(plan.invocations ?? []).map((each) => message(...plannedAction(each))),
    ...plan.schedule.decisions.map((decision) =>
      message('log', `${decisionText(decision)} (${describeRule(decision.reason)})`, { ordo_decision: decision }),
    ),
    ...(plan.schedule.exemptions ?? []).map((each) =>
      message('log', `${each.object}: Exempt from ${describeExemption(each)}`, { ordo_exemption: each }),
    ),
    ...plan.schedule.steps.flatMap((step) => {
      if (step.action !== 'check' || !step.check) return [];
      const { reason } = step.check;
      const text = `${describeStep(step)}: ${reason.text} (${describeRule(reason)})`;
      return message('log', text, { ordo_check: { object: step.object, reason } });
    }),
    ...stageMessages(plan),
  ];
}

export function planMessages(plan: Plan): string[] {
  const totals = totalsOf(plan);
  const { invoke = 0, ...counts } = totals;
  const outputs = new Map(
    plan.outputs.map(({ name, action, afterSensitive }) => [
      name,
      { sensitive: afterSensitive, action: action.replace('-', '') },
    ]),
  );
  return [
    ...changeMessages(plan),
    message('change_summary', totalsLine(totals), {
      changes: { ...counts, action_invocation: invoke, operation: 'plan' },
    }),
    ...(outputs.size > 0 ? [message('outputs', `Outputs: ${outputs.size}`, { outputs })] : []),
  ];
}

export function summaryMessage(plan: Plan, { counts }: ApplyResult): string {
  const changes = {
    add: counts.added,
    change: counts.changed,
    import: counts.imported,
    remove: counts.destroyed,
    action_invocation: counts.invoked ?? 0,
    operation: plan.mode === 'destroy' ? 'destroy' : 'apply',
  };
  return message('change_summary', completionLine(plan, counts, plan.mode === 'destroy'), { changes });
}

export function suggestionMessages({ suggestions }: ApplyResult): string[] {
  return suggestions.map((each) =>
    message('log', `${each.text} A rule is suggested.`, { ordo_suggestion: { ...each } }),
  );
}

export function outputsMessage({ outputs }: ApplyResult): string {
  return message('outputs', `Outputs: ${outputs.size}`, { outputs: outputsJson(outputs, true) });
}
