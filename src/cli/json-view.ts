import type { Diagnostic } from '../diag/index.js';
import { diagnosticMessage, eventMessage, message, stillMessage, versionMessage } from '../render/json/stream.js';
import type { Output } from './output.js';
import { lineProgress } from './progress.js';
import type { View } from './view.js';

export function jsonView(output: Output): View {
  const showProgress = lineProgress(output, eventMessage, stillMessage);
  const report = (diagnostics: readonly Diagnostic[]): void =>
    output.out(diagnostics.map((diagnostic) => `${diagnosticMessage(diagnostic)}\n`).join(''));
  output.out(`${versionMessage()}\n`);
  return {
    report,
    event(event) {
      if (event.type === 'warning') report([event.diagnostic]);
      else if (event.type === 'notice') output.out(`${message('log', event.message.trim())}\n`);
      else if (event.type !== 'download') showProgress(event);
    },
  };
}
