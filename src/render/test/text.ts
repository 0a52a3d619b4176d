import type { Leftovers, RunDetail, TestResult, TestStatus } from '../../testing/index.js';
import { renderPlan } from '../plan/index.js';
import { renderState } from '../state.js';
import type { Style } from '../style.js';
import { cleanLine } from '../text.js';

function statusWord(status: TestStatus, style: Style): string {
  if (status === 'skip') return style.dim('skip');
  return status === 'pass' ? style.green('pass') : style.red('fail');
}

export function fileLine(file: string, state: TestStatus | 'in progress' | 'tearing down', style: Style): string {
  const word = state === 'in progress' || state === 'tearing down' ? style.dim(state) : statusWord(state, style);
  return `${cleanLine(file)}... ${word}`;
}

export function runLine(run: string, status: TestStatus, style: Style): string {
  return `  run "${cleanLine(run)}"... ${statusWord(status, style)}`;
}

export function renderDetail(detail: RunDetail, style: Style): string {
  return detail.kind === 'plan'
    ? renderPlan(detail.plan, style)
    : renderState(detail.objects, detail.state.outputs, style);
}

export function renderLeftovers({ file, run, objects, uncertain, savedAs }: Leftovers): string {
  return [
    `ordo left the following resources after executing ${file}/${run}, and they need to be cleaned up manually:`,
    ...objects.map(({ address, deposed }) => `  - ${address}${deposed ? ` (deposed object ${deposed})` : ''}`),
    ...uncertain.map((address) => `  - ${address} (was being created, and may exist)`),
    ...(savedAs ? [`Their state is in ${savedAs}.`] : []),
  ]
    .map(cleanLine)
    .join('\n');
}

export function tally(runs: readonly { readonly status: TestStatus }[]): Record<TestStatus, number> {
  const counts = { pass: 0, fail: 0, error: 0, skip: 0 };
  for (const { status } of runs) counts[status]++;
  return counts;
}

export function summaryLine({ status, files }: TestResult, style: Style): string {
  const { pass, fail, error, skip } = tally(files.flatMap(({ runs }) => runs));
  const verdict = status === 'pass' ? style.green('Success!') : style.red('Failure!');
  return `${verdict} ${pass} passed, ${fail + error} failed${skip > 0 ? `, ${skip} skipped` : ''}.`;
}
