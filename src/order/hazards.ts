// The entry point for `ordo check`: what would go wrong if the plan were applied in the default order.
//
// The constraints say what they need, as they do for planning. But nothing is overturned or repaired: each order that they
// ask for is held against the default. If that has the reverse, the plan would fail. If it has neither, it may.
import { groupBy } from '../base/collections.js';
import { exerciseOwnRules, isProven, toleratingPacks } from '../rules/index.js';
import { exclusionsIn, inferOrders } from './constraints/all.js';
import type { Exclusion, Findings } from './constraints/constraint.js';
import { type Survey, survey } from './constraints/survey.js';
import { adviceForHold, adviceForOrder, adviceForProblem, replaceAlong } from './explain/advice.js';
import { flagFor, stepName } from './explain/reasons.js';
import { type Facts, factsOf, rulesOf } from './facts.js';
import { components, liesOnCycle } from './graph/cycles.js';
import { type Ends, isRuleArc } from './graph/graph.js';
import { reachable } from './graph/reach.js';
import { type Hold, holdReason, holdsOf, strandedProblem } from './holds/holds.js';
import { stillOpen } from './inference/checks.js';
import { forgottenMoves, movedBlock } from './inference/moves.js';
import { isEnding, NO_ANSWERS, type OrderInput, type OrderObject } from './input.js';
import { unrolled } from './rolls/hazards.js';
import type { RuleReason } from './schedule.js';

export interface Hazard extends RuleReason {
  /** A `race` fails only if two steps that nothing orders happen to run the wrong way round. */
  readonly kind: 'failure' | 'loss' | 'race' | 'undecided';
  readonly wayOut?: string;
}

function neverLetsGo({ stays, source, successor }: Hold): boolean {
  return stays && !(successor && (isEnding(source) || source.action === 'create'));
}

/** What goes with these objects, which are lost, and what goes with that. */
function lostWith(facts: Facts, lost: Set<OrderObject>): Hazard[] {
  const hazards: Hazard[] = [];
  const containments = rulesOf(facts, 'link').filter(({ contained }) => contained);
  for (const target of lost) {
    for (const link of containments.flatMap((rule) => facts.matches.linksOf(rule, 'target', target))) {
      const source = facts.objectOf(link.source);
      const isKept = source.action === 'no-op' || source.action === 'update';
      if (link.certainty.before.before !== 'sure' || lost.has(source) || !isKept) continue;
      lost.add(source);
      hazards.push({
        ...holdReason({ link }),
        kind: 'loss',
        wayOut: replaceAlong(source, { ...target, action: 'replace' }),
      });
    }
  }
  return hazards;
}

function unreleased(facts: Facts): Hazard[] {
  const lost = new Set<OrderObject>();
  const hazards = holdsOf(facts)
    .filter(neverLetsGo)
    .map((hold): Hazard => {
      const kind = hold.doubtful ? 'undecided' : hold.link.rule.contained ? 'loss' : 'failure';
      if (kind === 'loss' && !isEnding(hold.source)) lost.add(hold.source);
      const stranded = strandedProblem(hold);
      return { ...holdReason(hold), kind, wayOut: stranded ? adviceForProblem(stranded) : adviceForHold(facts, hold) };
    });
  return [...hazards, ...lostWith(facts, lost)];
}

const reversed = ({ from, to }: Ends): Ends => ({ from: to, to: from });

function misordered({ draft: { facts, graph }, defaultArcs }: Survey): Hazard[] {
  const size = graph.nodes.length;
  const added = graph.arcs.slice(defaultArcs.length).filter(isRuleArc);
  const asked = added.filter(({ from, to }) => !graph.isJoin(from) && !graph.isJoin(to));
  const isKept = reachable(size, defaultArcs, asked);
  const unmet = asked.filter((_, i) => !isKept[i]);
  const isReversed = reachable(size, defaultArcs, unmet.map(reversed));
  const cycles = components(size, asked);
  const holdsById = new Map(holdsOf(facts).map((hold) => [hold.id, hold]));
  return unmet.map((arc, i): Hazard => {
    const { reason, escape: how } = arc.cause;
    const [first, second] = [graph.step(arc.from), graph.step(arc.to)];
    const circular = liesOnCycle(cycles, arc);
    const hold = how?.kind === 'hold' && first.action === 'update' ? holdsById.get(how.id) : undefined;
    const happens = isReversed[i]
      ? `The plan would ${stepName(second)} first.`
      : `Nothing makes "${stepName(second)}" wait for "${stepName(first)}".`;
    // A link orders creates whatever its evidence, since that costs nothing. To fail a check takes more.
    const rule = facts.rules.rules.find(({ name }) => name === reason.rule);
    const types = reason.objects.map((id) => facts.objectOf(id).addr.type);
    const isDoubtful = how?.kind === 'drop-preference' || (rule?.kind === 'link' && !isProven(rule, ...types));
    const whenWrong = hold?.link.rule.contained ? 'loss' : 'failure';
    return {
      ...reason,
      text: `${reason.text} ${happens}`,
      kind: isDoubtful ? 'undecided' : isReversed[i] || circular ? whenWrong : 'race',
      wayOut: hold
        ? adviceForHold(facts, hold)
        : adviceForOrder(facts.objectOf(first.object), facts.objectOf(second.object), arc.cause, circular),
    };
  });
}

/** Whether these fail depends on timing, and on locks inside the provider that a plan does not show. */
function overlapping({ draft: { graph }, defaultArcs }: Survey, exclusions: readonly Exclusion[]): Hazard[] {
  if (exclusions.length === 0) return [];
  const size = graph.nodes.length;
  const { of: rank } = components(size, defaultArcs);
  // Sorted as the default order runs them, the steps are one at a time if each leads to the next, and so on for two.
  const neighbours = exclusions.flatMap((exclusion) => {
    const steps = [...exclusion.steps].sort((a, b) => rank[b]! - rank[a]!);
    return steps.slice(exclusion.limit ?? 1).map((to, i) => ({ from: steps[i]!, to, exclusion }));
  });
  const isOrdered = reachable(size, defaultArcs, neighbours);
  const unordered = new Set(neighbours.filter((_, i) => !isOrdered[i]).map(({ exclusion }) => exclusion));
  return Array.from(unordered, ({ rule, steps, limit = 1 }) => ({
    kind: 'undecided',
    rule,
    objects: [...new Set(Array.from(steps, (step) => graph.step(step).object))],
    text: `These objects must be changed ${limit === 1 ? 'one' : `at most ${limit}`} at a time, and nothing orders them. The provider may see to it.`,
    wayOut: `Chain them with depends_on, or apply with -parallelism=${limit}.`,
  }));
}

function failuresIn(facts: Facts, { problems, replacements }: Findings): Hazard[] {
  const toReplace = Array.from(replacements, ([id, reason]) => ({
    reason,
    wayOut: `Plan again with ${flagFor('replace', facts.objectOf(id))}, which loses what it holds.`,
  }));
  const stuck = problems.map((problem) => ({ reason: problem.reason, wayOut: adviceForProblem(problem) }));
  return [...stuck, ...toReplace].map(({ reason, wayOut }) => ({ ...reason, kind: 'failure', wayOut }));
}

/** What ordo would infer, where no rule has spoken of the same objects. A guess proves nothing, so each is undecided. */
function guessed({ draft, defaultArcs }: Survey, known: readonly Hazard[]): Hazard[] {
  const { graph } = draft;
  const { guesses, suspicions } = inferOrders(draft);
  const told = new Set(known.map(({ objects }) => `${objects.toSorted()}`));
  const isNews = ({ objects }: RuleReason): boolean => !told.has(`${objects.toSorted()}`);
  const isKept = reachable(graph.nodes.length, defaultArcs, guesses);
  const orders = guesses
    .filter(({ reason }, i) => !isKept[i] && isNews(reason))
    .map(({ from, to, reason }): Hazard => {
      const text = `${reason.text} But nothing makes "${stepName(graph.step(to))}" wait for "${stepName(graph.step(from))}".`;
      return { ...reason, text, kind: 'undecided' };
    });
  for (const { objects } of orders) told.add(`${objects.toSorted()}`);
  const open = stillOpen(draft, defaultArcs, suspicions).filter(
    ({ reason, isFarFetched }) => isNews(reason()) && !isFarFetched?.(),
  );
  // One finding for each delete, however much it may take along.
  const byCause = groupBy(
    open.filter(({ causes }) => causes[0]?.remove !== undefined),
    ({ causes }) => causes[0]!.object.id,
  );
  const losses = Array.from(byCause, ([cause, some]): Hazard => {
    const objects = [...new Set(some.map(({ object }) => object.id))];
    const text = `${some[0]!.reason().text} That delete may take ${objects.length > 1 ? `it and ${objects.length - 1} more` : 'it'} along, and the apply would not notice.`;
    const wayOut = 'Plan again after the apply.';
    return { ...some[0]!.reason(), objects: [...new Set([...objects, cause])], text, wayOut, kind: 'undecided' };
  });
  return [...orders, ...losses];
}

/** Where a finding is only about an object and its double, the way out is to keep the object. */
function adviseMoves({ draft }: Survey, hazards: readonly Hazard[]): Hazard[] {
  const moves = new Map(forgottenMoves(draft).map((move) => [`${[move.from.id, move.to.id].sort()}`, move]));
  return hazards.map((hazard) => {
    const move = moves.get(`${hazard.objects.toSorted()}`);
    if (!move) return hazard;
    const otherwise = hazard.wayOut ? `\nTo destroy it and start afresh: ${hazard.wayOut}` : '';
    return {
      ...hazard,
      wayOut: `If it is the same object, keep it with:\n${movedBlock(move.from.id, move.to.id)}${otherwise}`,
    };
  });
}

function findHazards(facts: Facts): Hazard[] {
  exerciseOwnRules(facts.matches);
  const surveyed = survey(facts);
  const { findings } = surveyed;
  const stuck = unreleased(facts);
  const said = new Set(stuck.map(({ rule, objects }) => `${rule} ${objects}`));
  const text = 'The condition depends on values that are not known until the apply.';
  const undecided = findings.flatMap((each) => [
    ...each.undecided.map(({ rule, objects }) => ({ rule, objects, text })),
    ...each.warnings.filter(({ rule, objects }) => !said.has(`${rule} ${objects}`)),
  ]);
  const hazards = [
    ...stuck,
    ...findings.flatMap((each) => failuresIn(facts, each)),
    ...misordered(surveyed),
    ...unrolled(surveyed),
    ...undecided.map((reason): Hazard => ({ ...reason, kind: 'undecided' })),
    ...overlapping(
      surveyed,
      exclusionsIn(surveyed.draft).filter(({ isPreference }) => !isPreference),
    ),
  ];
  const all = adviseMoves(surveyed, [...hazards, ...guessed(surveyed, hazards)]);
  return [...new Map(all.map((each) => [JSON.stringify([each.rule, each.objects, each.text]), each])).values()];
}

/** Throws if a user's rule is broken. */
export function hazardsOf(input: Pick<OrderInput, 'objects' | 'graph' | 'rules'>): Hazard[] {
  const { result, faults } = toleratingPacks(input.rules, (rules) =>
    findHazards(factsOf({ ...input, rules, mode: 'on', answers: NO_ANSWERS })),
  );
  const unjudged = faults.map(
    ({ rule, warning }): Hazard => ({ kind: 'undecided', rule, objects: [], text: warning.detail ?? '' }),
  );
  return [...result, ...unjudged];
}
