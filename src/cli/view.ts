import type { Diagnostic } from '../diag/index.js';
import type { Event } from '../index.js';
import {
  clean,
  cleanLine,
  consolidate,
  progressLine,
  renderCompactWarnings,
  renderDiagnostic,
} from '../render/index.js';
import { type Output, styleFor } from './output.js';

/** Shows what the library reports. */
export interface View {
  event(event: Exclude<Event, { type: 'log' }>): void;
  report(diagnostics: readonly Diagnostic[]): void;
}

export interface ViewOptions {
  readonly noColor: boolean;
  readonly printsData?: boolean;
  readonly compactWarnings?: boolean;
}

export function textView(output: Output, { noColor, printsData, compactWarnings }: ViewOptions): View {
  const [say, stream] = printsData ? [output.err, process.stderr] : [output.out, process.stdout];
  const style = styleFor(stream, noColor);

  function report(diagnostics: readonly Diagnostic[]): void {
    const all = consolidate(diagnostics);
    const warnings = all.filter((each) => each.severity === 'warning');
    const errors = all.filter((each) => each.severity === 'error');
    if (compactWarnings && warnings.length > 0 && errors.length === 0)
      say(`${renderCompactWarnings(warnings, style)}\n`);
    else for (const warning of warnings) say(`${renderDiagnostic(warning, style)}\n`);
    if (errors.length === 0) return;
    const errorStyle = styleFor(process.stderr, noColor);
    output.err(errors.map((error) => `${renderDiagnostic(error, errorStyle)}\n`).join(''));
  }

  return {
    report,
    event(event) {
      switch (event.type) {
        case 'warning':
          return report([event.diagnostic]);
        case 'notice':
          return say(`${clean(event.message)}\n`);
        case 'download':
          if (event.done) say(`- Downloaded ${cleanLine(event.what)} (${(event.bytes / 1e6).toFixed(1)} MB)\n`);
          return;
        case 'apply-start':
        case 'step-skipped':
          return;
        default: {
          const line = printsData ? undefined : progressLine(event);
          if (line) say(`${line}\n`);
        }
      }
    },
  };
}
