// What the views of a schedule share: who waits for whom, and the words for it.
import type { Edge, RuleReason, Schedule, Step } from '../order/schedule.js';
import { cleanLine } from './text.js';

export interface Neighbours {
  /** By step: the edges that end at it. */
  readonly incoming: readonly Edge[][];
  readonly outgoing: readonly Edge[][];
}

export function neighboursOf({ steps, edges }: Schedule): Neighbours {
  const [incoming, outgoing] = [steps.map((): Edge[] => []), steps.map((): Edge[] => [])];
  for (const edge of edges) {
    incoming[edge.to]!.push(edge);
    outgoing[edge.from]!.push(edge);
  }
  return { incoming, outgoing };
}

/** For each step, the length of the longest chain of counted steps that must end before it starts. */
export function stagesOf(schedule: Schedule, counts: (step: Step, index: number) => boolean = () => true): number[] {
  const { incoming, outgoing } = neighboursOf(schedule);
  const waiting = incoming.map((edges) => edges.length);
  const stages = waiting.map(() => 0);
  const ready = waiting.flatMap((left, index) => (left === 0 ? [index] : []));
  for (const index of ready) {
    const step = schedule.steps[index]!;
    const next = stages[index]! + (step.action !== 'join' && counts(step, index) ? 1 : 0);
    for (const { to } of outgoing[index]!) {
      stages[to] = Math.max(stages[to]!, next);
      if (--waiting[to]! === 0) ready.push(to);
    }
  }
  return stages;
}

/** The real steps right before or after one, looking through joins, each with the most telling edge on the way. */
export function adjacent(
  { steps }: Schedule,
  neighbours: Neighbours,
  index: number,
  side: keyof Neighbours,
): Map<number, Edge> {
  const rank = { default: 0, data: 1, rule: 2 };
  const better = (a: Edge, b: Edge | undefined): Edge => (b && rank[b.kind] > rank[a.kind] ? b : a);
  const found = new Map<number, Edge>();
  const joins = new Map<number, Edge | undefined>([[index, undefined]]);
  for (const [at, via] of joins) {
    for (const edge of neighbours[side][at]!) {
      const other = side === 'incoming' ? edge.from : edge.to;
      const into = steps[other]!.action === 'join' ? joins : found;
      into.set(other, better(better(edge, via), into.get(other)));
    }
  }
  return found;
}

const PURPOSES = { detach: 'to detach it', spare: 'to step aside', split: 'first part' };

/** Such as `update a.b (to detach it)`. */
export function describeStep({ action, object, interim }: Step): string {
  return cleanLine(
    `${action === 'delete' ? 'destroy' : action} ${object}${interim ? ` (${PURPOSES[interim.purpose]})` : ''}`,
  );
}

export function describeRule({ rule, value }: RuleReason): string {
  return cleanLine(`rule ${rule}${value === undefined ? '' : `, on ${value}`}`);
}

const DEFAULT_REASONS = {
  reference: 'the configuration refers from one to the other',
  replace: 'they are the two halves of a replacement',
  stored: 'the state records that one depends on the other',
  create_before_destroy: 'create_before_destroy',
};

export function describeEdge(edge: Edge): string {
  if (edge.kind === 'rule') return `${describeRule(edge.reason)}: ${cleanLine(edge.reason.text)}`;
  return edge.kind === 'data' ? 'the later step needs a value that the earlier one yields' : DEFAULT_REASONS[edge.why];
}
