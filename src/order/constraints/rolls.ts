// A claim with `during = "change"`: the members of a group change in waves, each of at most `limit`.
//
// With three nodes and a limit of 2, the third node's first step waits for the last steps of the other two, and of their
// attachments. That is an ordinary order, so a member that waits for a retry holds up the next wave, and one that fails
// stops all later ones. Lanes would be a little quicker, but the other lanes would go on after a failure.
//
// What must stay true: every step of a wave ends before any step of the next starts.
import { addTo, groupBy } from '../../base/collections.js';
import type { Graph } from '../graph/graph.js';
import { brokenIn } from '../rolls/broken.js';
import { finishesTrade, isInexcusable, lacksConsent, tradesAmong } from '../rolls/excuses.js';
import type { Group } from '../rolls/groups.js';
import { untangled } from '../rolls/halves.js';
import { knotted, overrunIn } from '../rolls/overruns.js';
import { limitSentence, rollReason } from '../rolls/reasons.js';
import { loosened } from '../rolls/references.js';
import { hasSteps, type Roll, rollsOf, roomIn, stepsOf, type Turn } from '../rolls/turns.js';
import { orderTurns, wavesOf } from '../rolls/waves.js';
import type { ScheduledRoll, ScheduledTurn } from '../schedule.js';
import type { Constraint, Draft, Findings } from './constraint.js';

/** By step, 1 if it is sure to follow another of its turn, and likewise to precede one. Those need no arc. */
function innerSteps({ nodes, arcs }: Graph, turns: readonly Turn[]): Record<'following' | 'preceding', Uint8Array> {
  const turnAt = new Int32Array(nodes.length).fill(-1);
  turns.forEach(({ steps }, i) => {
    for (const step of steps) turnAt[step] = i;
  });
  const [following, preceding] = [new Uint8Array(nodes.length), new Uint8Array(nodes.length)];
  for (const { from, to, fixed } of arcs) {
    if (fixed && turnAt[from] !== -1 && turnAt[from] === turnAt[to]) following[to] = preceding[from] = 1;
  }
  return { following, preceding };
}

function scheduledTurn({ member, parts, steps, whole, down, suspect, retires }: Turn): ScheduledTurn {
  const changing = parts.filter(whole ? (part) => stepsOf(part).some((step) => steps.includes(step)) : hasSteps);
  return {
    member,
    objects: changing.map(({ object }) => object.id),
    down: down || suspect,
    ...(retires && { retires }),
  };
}

function scheduled(group: Group, waves: readonly Turn[][]): ScheduledRoll {
  const { rule, value } = rollReason(group, [], '');
  return { rule, value, limit: group.limit, waves: waves.map((wave) => wave.map(scheduledTurn)) };
}

function reportOverruns(
  { facts, graph }: Draft,
  roll: Roll,
  waves: readonly Turn[][],
  broken: ReadonlySet<Turn>,
  findings: Findings,
): void {
  const problem = overrunIn(roll, waves, broken);
  if (problem && isInexcusable(facts, roll, () => finishesTrade(graph, roll, waves, broken)))
    findings.problems.push(problem);
  else if (problem) findings.warnings.push(problem.reason);

  const knots = waves.filter((wave) => wave.length > roomIn(roll));
  const excused = knots.length > 0 && lacksConsent(facts, roll.group) ? tradesAmong(graph, knots) : new Set(knots);
  for (const knot of knots) {
    if (excused.has(knot)) findings.warnings.push(knotted(roll, knot, 'so they change together').reason);
    else
      findings.problems.push(
        knotted(roll, knot, 'since each must be gone before something that they refer to is replaced'),
      );
  }
}

function orderRolls(draft: Draft, findings: Findings): void {
  const { facts, steps, graph, repairs } = draft;
  const { rolls: asFound, turns, loneTurns, exits } = rollsOf(facts, steps);
  for (const turn of loneTurns) findings.loneTurns.push(scheduledTurn(turn));
  if (turns.length === 0) return;
  const { rolls, knots } = loosened(facts, graph, () =>
    untangled(asFound, turns, (some, theirRolls) => orderTurns(graph, some, theirRolls)),
  );
  const places = new Map<Turn, { readonly knot: Turn[]; readonly position: number }>();
  for (const knot of knots) for (const turn of knot) places.set(turn, { knot, position: places.size });
  const { following, preceding } = innerSteps(graph, [...places.keys()]);
  const said = new Set<string>();

  for (const roll of rolls) {
    const { group } = roll;
    const sorted = roll.turns.toSorted((a, b) => places.get(a)!.position - places.get(b)!.position);
    const broken = brokenIn(roll);
    // A roll that may give way first tries all that a firm one would. Then it lets each knot have a wave of its own.
    const giveWay = group.firm ? undefined : ({ kind: 'drop-preference', id: group.key.token } as const);
    const hasGivenWay = giveWay !== undefined && repairs.retreat(giveWay.kind, giveWay.id) !== undefined;
    const room = roomIn(roll);
    const waves = wavesOf([...groupBy(sorted, (turn) => places.get(turn)!.knot).values()], room, !hasGivenWay, broken);
    reportOverruns(draft, roll, waves, broken, findings);

    for (const [i, wave] of waves.entries()) {
      const earlier = waves[i - 1];
      if (!earlier) continue;
      const pair = [earlier[0]!.member, wave[0]!.member];
      const sentence = `${limitSentence(group)} Wave ${i + 1}, with ${pair[1]}, waits until wave ${i}, with ${pair[0]}, is through.`;
      const [reason, how] = [rollReason(group, pair, sentence), hasGivenWay ? undefined : giveWay];
      const between = graph.addJoin();
      for (const turn of earlier) {
        addTo(exits, turn.whole ?? turn, { join: between, reason });
        for (const step of turn.steps) if (!preceding[step]) draft.require(step, between, reason, how);
      }
      for (const turn of wave)
        for (const step of turn.steps) if (!following[step]) draft.require(between, step, reason, how);
    }
    // Members that all move from one key to another are in two groups, which roll as one.
    const signature =
      rolls.length > 1 ? JSON.stringify([group.rule.name, waves.map((wave) => wave.map(({ member }) => member))]) : '';
    if (!said.has(signature)) findings.rolls.push(scheduled(group, waves));
    said.add(signature);
  }
}

export const rolls: Constraint = { order: orderRolls };
