// When a roll that has `refuse = false` may have more members down than its limit, with only a warning.
//
// In a user's rule that setting is consent. In a built-in pack nobody has given any, so there it covers only edits that ask for
// the outage themselves: to replace what contains the whole group, such as its app, or to have members trade keys, such as their
// volumes. Whatever else would overrun the limit can be applied in parts, and is refused.
import { isProven, namesNow } from '../../rules/index.js';
import { type Facts, rulesOf } from '../facts.js';
import { type Graph, isRuleArc } from '../graph/graph.js';
import { isEnding, type OrderObject } from '../input.js';
import type { Group } from './groups.js';
import { passesOverOneDown } from './overruns.js';
import type { Roll, Turn } from './turns.js';

function hasEvidence({ rule, objects }: Group): boolean {
  return [...objects].every(({ object }) => isProven(rule, object.addr.type));
}

function losesItsContainer(facts: Facts, { objects }: Group): boolean {
  const rules = rulesOf(facts, 'link').filter(({ contained }) => contained);
  const isInDoomed = (object: OrderObject): boolean =>
    rules
      .flatMap((rule) => facts.allMatches.linksOf(rule, 'source', object))
      .some((link) => namesNow(link) && isEnding(link.target));
  return [...objects].every(({ object }) => object.before.kind === 'null' || isInDoomed(object));
}

/** The rule has `refuse = false`, and yet only a trade excuses an overrun. */
export function lacksConsent(facts: Facts, group: Group): boolean {
  return group.rule.namespace.builtIn && hasEvidence(group) && !losesItsContainer(facts, group);
}

/** Whatever the rule says, a plan may not pass over a member that is surely down. */
export function isInexcusable(facts: Facts, roll: Roll): boolean {
  const { group } = roll;
  return group.firm || lacksConsent(facts, group) || (hasEvidence(group) && passesOverOneDown(roll));
}

/** The waves in which each member takes a key that another of the wave gives up. */
export function tradesAmong({ arcs }: Graph, waves: readonly Turn[][]): Set<readonly Turn[]> {
  const places = new Map(
    waves.flatMap((wave) => wave.flatMap((turn) => turn.steps.map((step) => [step, { wave, turn }]))),
  );
  const takers = new Set<Turn>();
  for (const { from, to, cause } of arcs.filter(isRuleArc)) {
    const [giver, taker] = [places.get(from), places.get(to)];
    if (cause.escape?.kind === 'claim' && taker && giver?.wave === taker.wave && giver.turn !== taker.turn)
      takers.add(taker.turn);
  }
  return new Set(waves.filter((wave) => wave.every((turn) => takers.has(turn))));
}
