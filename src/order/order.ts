import { warning } from '../diag/index.js';
import { annotate } from './annotate.js';
import { replacementsOf } from './attempt.js';
import { checkChanges, dataLossesOf } from './changes.js';
import { compact } from './compact.js';
import { decisionsOf } from './decisions.js';
import { defaultOrder } from './defaults.js';
import { ambiguityWarnings, holdsOf } from './holds.js';
import type { OrderInput, OrderResult } from './input.js';
import { cycleDiagnostic, problemDiagnostics } from './refusal.js';
import { search } from './search.js';
import { situationOf } from './situation.js';

function withoutRules(input: OrderInput): OrderResult {
  const baseline = defaultOrder(input.objects, input.graph);
  if (baseline.cycle)
    return { kind: 'refusal', diagnostics: [cycleDiagnostic(situationOf(input), baseline, baseline.cycle)] };
  return { kind: 'schedule', schedule: { ...compact(baseline.graph), decisions: [] }, warnings: [] };
}

/** Changes and rules in; a schedule, requests to the planner or a refusal out. */
export function order(input: OrderInput): OrderResult {
  if (input.mode === 'off' || input.rules.rules.length === 0) return withoutRules(input);
  const situation = situationOf(input);
  const changes = checkChanges(situation);
  if (changes.replace.size > 0) return { kind: 'requests', requests: replacementsOf(changes.replace) };
  const holds = holdsOf(situation);
  const outcome = search(situation, holds);
  if ('requests' in outcome) return { kind: 'requests', requests: outcome.requests };
  // Only now is it certain that these objects are updated, and not replaced for another rule.
  if (changes.problems.length > 0) return { kind: 'refusal', diagnostics: problemDiagnostics(changes.problems) };
  if (outcome.kind === 'refusal') return outcome;

  const { solution } = outcome;
  const updates = changes.undecided.map((check) => ({
    ...check,
    step: solution.timelines.get(check.objects[0]!)!.write!,
  }));
  annotate(situation, solution, [...solution.undecided, ...updates]);
  const schedule = {
    ...compact(solution.graph),
    decisions: decisionsOf(situation, solution),
    dataLosses: dataLossesOf(situation),
  };
  const faults = [...new Set(situation.faults.map(({ text }) => text))].map((text) =>
    warning('A rule was not applied', text),
  );
  return { kind: 'schedule', schedule, warnings: [...ambiguityWarnings(holds), ...faults] };
}
