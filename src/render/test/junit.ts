import type { Diagnostic } from '../../diag/index.js';
import type { FileResult, RunResult, TestResult } from '../../testing/index.js';
import { renderDiagnostic } from '../diagnostics.js';
import { PLAIN } from '../style.js';
import { clean } from '../text.js';
import { renderLeftovers, tally } from './text.js';

/** `clean` has dealt with the control characters that XML cannot hold. */
function escaped(text: string): string {
  return clean(text)
    .replace(/[\uFFFE\uFFFF]/g, '\uFFFD')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function element(name: string, attributes: Record<string, string | number | undefined>, inside = ''): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escaped(String(value))}"`,
  );
  return `<${name}${written.join('')}>${inside}</${name}>`;
}

function report(diagnostics: readonly Diagnostic[]): string {
  return diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, PLAIN)).join('\n');
}

function outcome({ status, diagnostics }: RunResult): string {
  const text = escaped(report(diagnostics));
  if (status === 'pass') return text && element('system-err', {}, text);
  if (status === 'skip') return element('skipped', { message: 'Skipped after an error or an interrupt' });
  const first = diagnostics.find(({ severity }) => severity === 'error');
  if (status === 'error') return element('error', { message: first?.summary }, text);
  return element('failure', { message: first?.detail?.split('\n', 1)[0] }, text);
}

function testCase(run: RunResult, classname: string): string {
  const { name, timing } = run;
  const timestamp = timing?.start.toISOString().replace(/\.\d+/, '');
  return element('testcase', { name, classname, time: timing && timing.elapsedMs / 1000, timestamp }, outcome(run));
}

function testSuite({ name, runs, diagnostics, leftovers }: FileResult): string {
  const { skip, fail, error } = tally(runs);
  const cleanup = [report(diagnostics), ...leftovers.map(renderLeftovers)].join('\n').trim();
  const children = [
    ...runs.map((run) => testCase(run, name)),
    ...(cleanup ? [element('system-err', {}, escaped(cleanup))] : []),
  ];
  const inside = `${children.map((child) => `\n    ${child}`).join('')}\n  `;
  return element('testsuite', { name, tests: runs.length, skipped: skip, failures: fail, errors: error }, inside);
}

export function junitXml({ files }: TestResult): string {
  const suites = files.map((file) => `\n  ${testSuite(file)}`).join('');
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', {}, `${suites}\n`)}\n`;
}
