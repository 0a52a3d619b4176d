// Turns that only the order of two deletes keeps from running one after the other.
//
//     delete replica[0] ─┐                                     ┌─ create replica[0]
//     delete replica[1] ─┴─ delete primary ── create primary ──┴─ create replica[1]
//
// By default an object is deleted before what it refers to, in case it holds that. But a built-in pack has a link for all that
// its objects hold, and for all that holds them. So there this order may give way to the roll: the primary is replaced while
// the replicas stay up, as it would be if they were only updated, and then each replica is. Of other rules that is not known.
//
// What must stay true: a link's order stays, and so does one within a turn, between two objects of other providers, or
// around a delete that runs a provisioner or an action.
import { providerId } from '../../addr/index.js';
import { getOrCreate, groupBy } from '../../base/collections.js';
import type { Facts } from '../facts.js';
import { type Arc, arcsAt, type Graph } from '../graph/graph.js';
import type { OrderObject } from '../input.js';
import { brokenIn, goesDown } from './broken.js';
import { lacksConsent } from './excuses.js';
import { type Roll, roomIn, type Turn } from './turns.js';

interface Place {
  readonly turn: Turn;
  /** The provider of the turn's member. */
  readonly provider: string;
}

/** The deletes that a join leads to. */
interface Targets {
  readonly turns: ReadonlySet<Turn | undefined>;
  readonly providers: ReadonlySet<string>;
  readonly hasHook: boolean;
}

const providerOf = ({ provider }: OrderObject): string => providerId(provider.source);

interface Ordered {
  readonly rolls: readonly Roll[];
  readonly knots: Turn[][];
}

/** For each roll, how many turns its knots have too many, and how many broken members wait while another goes down. */
function troublesIn({ rolls, knots }: Ordered): number[] {
  const positions = new Map(knots.flatMap((knot, i) => knot.map((turn) => [turn, i])));
  return rolls.map((roll) => {
    const own = [...groupBy(roll.turns, (turn) => positions.get(turn)!)].sort(([a], [b]) => a - b);
    const broken = brokenIn(roll);
    let [troubles, isOneDown] = [0, false];
    for (const [, knot] of own) {
      troubles += Math.max(0, knot.length - roomIn(roll));
      if (isOneDown) troubles += knot.filter((turn) => broken.has(turn)).length;
      isOneDown ||= knot.some(goesDown);
    }
    return troubles;
  });
}

function placesIn(rolls: readonly Roll[]): Map<number, Place> {
  const places = new Map<number, Place>();
  for (const { group, turns } of rolls) {
    const [member] = group.objects;
    const provider = providerOf(member!.object);
    for (const half of turns) for (const step of half.steps) places.set(step, { turn: half.whole ?? half, provider });
  }
  return places;
}

/** The graph's arcs, with those orders no longer fixed. */
function withLooseDeletes(facts: Facts, graph: Graph, rolls: readonly Roll[]): Arc[] {
  const places = placesIn(rolls);
  const leaving = arcsAt('from', graph.nodes.length, graph.arcs);
  const objectAt = (step: number): OrderObject => facts.objectOf(graph.step(step).object);
  const byJoin = new Map<number, Targets>();
  const targetsOf = (join: number): Targets =>
    getOrCreate(byJoin, join, () => {
      const steps = leaving(join).map(({ to }) => to);
      return {
        turns: new Set(steps.map((step) => places.get(step)?.turn)),
        providers: new Set(steps.map((step) => providerOf(objectAt(step)))),
        hasHook: steps.some((step) => objectAt(step).hasDeleteHook),
      };
    });
  const mayGiveWay = ({ from, to, fixed, cause }: Arc): boolean => {
    const place = places.get(from);
    // Of the orders that the state gives, only those of two deletes are fixed.
    if (!place || !fixed || cause.kind !== 'default' || cause.why !== 'stored') return false;
    const [object, { turns, providers, hasHook }] = [objectAt(from), targetsOf(to)];
    if (object.hasDeleteHook || hasHook || turns.has(place.turn)) return false;
    return providerOf(object) === place.provider || (providers.size === 1 && providers.has(place.provider));
  };
  return graph.arcs.map((arc) => (mayGiveWay(arc) ? { ...arc, fixed: false } : arc));
}

/** What `order` makes of the graph. Its deletes are loosened first, if that helps a roll which would be refused. */
export function loosened(facts: Facts, graph: Graph, order: () => Ordered): Ordered {
  const strict = order();
  if (!strict.rolls.some(({ group }) => group.rule.namespace.builtIn)) return strict;
  const troubles = troublesIn(strict);
  const refused = strict.rolls.filter(({ group }, i) => troubles[i]! > 0 && lacksConsent(facts, group));
  if (refused.length === 0) return strict;
  const { arcs } = graph;
  graph.arcs = withLooseDeletes(facts, graph, refused);
  const loose = order();
  if (troublesIn(loose).some((count, i) => count < troubles[i]!)) return loose;
  graph.arcs = arcs;
  return strict;
}
