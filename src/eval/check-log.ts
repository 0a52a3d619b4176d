import { type Diagnostic, diagnosticsOf } from '../diag/index.js';

export type Outcome = 'pass' | 'unknown' | 'error' | 'fail';

/** An object that has conditions. `block` is its address without instance keys. */
export interface Checkable {
  readonly block: string;
  readonly address: string;
}

export interface Verdict {
  readonly status: Outcome;
  readonly messages: readonly string[];
}

const SEVERITY: readonly Outcome[] = ['pass', 'unknown', 'error', 'fail'];

export function worst(outcomes: readonly Outcome[]): Outcome {
  return outcomes.reduce((a, b) => (SEVERITY.indexOf(b) > SEVERITY.indexOf(a) ? b : a), 'pass');
}

/** Gathers the outcomes of a phase's conditions, and its warnings. */
export class CheckLog {
  /** By block, then by address. */
  readonly verdicts = new Map<string, Map<string, Verdict>>();
  private readonly distinctWarnings = new Map<string, Diagnostic>();

  report({ block, address }: Checkable, status: Outcome, message?: string): void {
    const objects = this.verdicts.get(block) ?? new Map<string, Verdict>();
    const earlier = objects.get(address) ?? { status, messages: [] };
    const messages =
      message === undefined || earlier.messages.includes(message) ? earlier.messages : [...earlier.messages, message];
    this.verdicts.set(block, objects.set(address, { status: worst([earlier.status, status]), messages }));
  }

  /** The same warning about the same place is kept once, however many instances raise it. */
  warn(diagnostic: Diagnostic): void {
    const { summary, detail, range } = diagnostic;
    const key = JSON.stringify([summary, detail, range?.file.name, range?.start]);
    if (!this.distinctWarnings.has(key)) this.distinctWarnings.set(key, { ...diagnostic, severity: 'warning' });
  }

  /** For failures that must not stop the run, such as those inside a `check` block. */
  demote(caught: unknown): void {
    for (const diagnostic of diagnosticsOf(caught)) this.warn(diagnostic);
  }

  get warnings(): Diagnostic[] {
    return [...this.distinctWarnings.values()];
  }
}
