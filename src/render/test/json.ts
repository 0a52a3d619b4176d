// The messages of `test -json`, in the peers' shapes.
import type { Diagnostic } from '../../diag/index.js';
import type { Leftovers, RunDetail, TestEvent, TestResult } from '../../testing/index.js';
import { planJson } from '../json/plan.js';
import { moduleTreeJson, outputsJson } from '../json/state.js';
import { diagnosticMessage, message } from '../json/stream.js';
import { PLAIN } from '../style.js';
import { count } from '../text.js';
import { fileLine, renderLeftovers, summaryLine, tally } from './text.js';

function place(file: string, run?: string): object {
  return { '@testfile': file, '@testrun': run };
}

function diagnosticMessages(diagnostics: readonly Diagnostic[], file: string, run?: string): string[] {
  return diagnostics.map((diagnostic) => diagnosticMessage(diagnostic, place(file, run)));
}

function fileMessage(path: string, state: Parameters<typeof fileLine>[1], fields: object): string {
  return message('test_file', fileLine(path, state, PLAIN), { ...place(path), test_file: { path, ...fields } });
}

function runMessage(path: string, run: string, word: string, fields: object): string {
  return message('test_run', `  "${run}"... ${word}`, { ...place(path, run), test_run: { path, run, ...fields } });
}

function detailMessage(detail: RunDetail, where: object): string {
  const text = `-verbose flag enabled, printing ${detail.kind}`;
  if (detail.kind === 'plan') {
    const { format_version, output_changes, resource_changes, resource_drift, relevant_attributes } = planJson(
      detail.plan,
      detail.config,
    ) as Record<string, unknown>;
    const test_plan = {
      plan_format_version: format_version,
      output_changes,
      resource_changes,
      resource_drift,
      relevant_attributes,
    };
    return message('test_plan', text, { ...where, test_plan });
  }
  const test_state = {
    state_format_version: '1.0',
    root_module: moduleTreeJson(detail.objects),
    outputs: outputsJson(detail.state.outputs),
  };
  return message('test_state', text, { ...where, test_state });
}

function cleanupMessage(leftovers: Leftovers): string {
  const { file, run, objects, uncertain, savedAs } = leftovers;
  const failed_resources = [
    ...objects.map(({ address, deposed }) => ({ instance: address, deposed_key: deposed })),
    ...uncertain.map((instance) => ({ instance })),
  ];
  const fields = { ...place(file, run), test_cleanup: { failed_resources, state_file: savedAs } };
  return message('test_cleanup', renderLeftovers(leftovers), fields, 'error');
}

export function testMessages(event: TestEvent): string[] {
  switch (event.type) {
    case 'found': {
      const text = `Found ${count(event.runs.size, 'file')} and ${count([...event.runs.values()].flat().length, 'run block')}`;
      return [message('test_abstract', text, { test_abstract: event.runs })];
    }
    case 'file-start':
      return [fileMessage(event.file, 'in progress', { progress: 'starting' })];
    case 'teardown':
      return [fileMessage(event.file, 'tearing down', { progress: 'teardown' })];
    case 'run-start':
      return [runMessage(event.file, event.run, 'in progress', { progress: 'starting', elapsed: 0 })];
    case 'run-end': {
      const { name, status, diagnostics } = event.result;
      return [
        runMessage(event.file, name, status === 'error' ? 'fail' : status, { progress: 'complete', status }),
        ...(event.detail ? [detailMessage(event.detail, place(event.file, name))] : []),
        ...diagnosticMessages(diagnostics, event.file, name),
      ];
    }
    case 'file-end': {
      const { status, diagnostics, leftovers } = event.result;
      return [
        ...diagnosticMessages(diagnostics, event.file),
        ...leftovers.map(cleanupMessage),
        fileMessage(event.file, status, { progress: 'complete', status }),
      ];
    }
    case 'abandoned':
      return event.leftovers.map(cleanupMessage);
  }
}

export function summaryMessage(result: TestResult): string {
  const { pass, fail, error, skip } = tally(result.files.flatMap(({ runs }) => runs));
  const test_summary = { status: result.status, passed: pass, failed: fail, errored: error, skipped: skip };
  return message('test_summary', summaryLine(result, PLAIN), { test_summary });
}
