// A claim with `during = "operation"`: steps that share its key run at most `limit` at a time, in any order.
import { getOrCreate } from '../../base/collections.js';
import { plannedOf } from '../../rules/index.js';
import type { Value } from '../../value/index.js';
import { callsOf, type ObjectSteps } from '../baseline/steps.js';
import { objectsOf, rulesOf } from '../facts.js';
import { isNew } from '../input.js';
import type { Constraint, Draft, Exclusion } from './constraint.js';

/** An update may move an object from one key to another, and then works on both. */
function valuesTouched({ object, write, remove }: ObjectSteps, step: number): Value[] {
  if (step === remove) return [object.before];
  return step === write && isNew(object) ? [plannedOf(object)] : [object.before, plannedOf(object)];
}

function exclude({ facts, steps }: Draft): Exclusion[] {
  const byKey = new Map<string, { rule: string; steps: Set<number>; limit: number; isPreference: boolean }>();
  for (const rule of rulesOf(facts, 'claim').filter(({ during }) => during === 'operation')) {
    for (const object of objectsOf(facts, rule)) {
      const own = steps.of(object);
      for (const step of callsOf(own)) {
        const keys = valuesTouched(own, step).flatMap((value) => facts.matches.claimed(rule, object, value));
        for (const { token } of keys) {
          const exclusion = getOrCreate(byKey, token, () => ({
            rule: rule.name,
            steps: new Set<number>(),
            limit: rule.limit,
            isPreference: true,
          }));
          exclusion.steps.add(step);
          // Claims of one name share their keys, and then the least limit counts.
          exclusion.limit = Math.min(exclusion.limit, rule.limit);
          exclusion.isPreference &&= !rule.refuse;
        }
      }
    }
  }
  return [...byKey.values()].filter((exclusion) => exclusion.steps.size > exclusion.limit);
}

export const operations: Constraint = { exclude };
