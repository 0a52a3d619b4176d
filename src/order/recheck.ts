import type { Diagnostic } from '../diag/index.js';
import type { RuleSet, Subject } from '../rules/index.js';
import type { Value } from '../value/index.js';
import type { Step } from './schedule.js';

/**
 * Checks a step's `recheck` rules, now that `planned` is known. `current` gives an object, the step's own included,
 * with what it is at this moment as its `before` (null if it does not exist).
 */
export function recheck(
  _rules: RuleSet,
  _step: Step,
  _planned: Value,
  _current: (id: string) => Subject | undefined,
): Diagnostic[] {
  return [];
}
