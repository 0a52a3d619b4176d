// When a roll that has `refuse = false` may have more members down than its limit, with only a warning.
//
// In a user's rule that setting is consent. In a built-in pack nobody has given any, so there it covers only edits that ask for
// the outage themselves: to replace what contains the whole group, such as its app, or to have members trade keys, such as their
// volumes, or to finish such a trade. Whatever else would overrun the limit can be applied in parts, and is refused.
import { addTo } from '../../base/collections.js';
import { isProven, namesNow } from '../../rules/index.js';
import { type Facts, rulesOf } from '../facts.js';
import { type Graph, isRuleArc } from '../graph/graph.js';
import { isEnding, type OrderObject } from '../input.js';
import { goesDown } from './broken.js';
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
export function isInexcusable(facts: Facts, roll: Roll, isTrade: () => boolean): boolean {
  const { group } = roll;
  return group.firm || (lacksConsent(facts, group) && !isTrade()) || (hasEvidence(group) && passesOverOneDown(roll));
}

/** For each turn, the others that must give up a key before it can take that. */
function giversAmong({ arcs }: Graph, turns: readonly Turn[]): Map<Turn, Turn[]> {
  const turnAt = new Map(turns.flatMap((turn) => turn.steps.map((step) => [step, turn])));
  const givers = new Map<Turn, Turn[]>();
  for (const { from, to, cause } of arcs.filter(isRuleArc)) {
    const [giver, taker] = [turnAt.get(from), turnAt.get(to)];
    if (cause.escape?.kind === 'claim' && giver && taker && giver !== taker) addTo(givers, taker, giver);
  }
  return givers;
}

/** The waves in which each member takes a key that another of the wave gives up. */
export function tradesAmong(graph: Graph, waves: readonly Turn[][]): Set<readonly Turn[]> {
  const givers = giversAmong(graph, waves.flat());
  const isTrade = (wave: ReadonlySet<Turn>): boolean =>
    [...wave].every((turn) => givers.get(turn)?.some((giver) => wave.has(giver)));
  return new Set(waves.filter((wave) => isTrade(new Set(wave))));
}

/**
 * A trade that has stopped halfway is no knot any more: a member that is gone just waits for the key of one that is still up.
 * True if only such givers go down before the broken members are back.
 */
export function finishesTrade(graph: Graph, roll: Roll, waves: readonly Turn[][], broken: ReadonlySet<Turn>): boolean {
  if (roll.stuck.length > 0) return false;
  const givers = giversAmong(graph, roll.turns);
  const traders = new Set([...broken].filter((turn) => givers.has(turn)));
  for (const turn of traders) for (const giver of givers.get(turn) ?? []) traders.add(giver);
  const last = waves.findLastIndex((wave) => wave.some((turn) => broken.has(turn)));
  return waves.slice(0, last).every((wave) => wave.every((turn) => traders.has(turn) || !goesDown(turn)));
}
