// The working form of a schedule.
import type { Edge, Join, RuleReason, Step } from './schedule.js';

export type DefaultWhy = Extract<Edge, { kind: 'default' }>['why'];

/** What a rule asks of two steps. `basis` tells the search how the demand could be met in another way. */
export interface Demand {
  readonly kind: 'rule';
  readonly reason: RuleReason;
  readonly basis: Basis;
}

export type Basis =
  | { readonly kind: 'fixed' }
  // It rests on a doubtful match, so it gives way to anything.
  | { readonly kind: 'doubt'; readonly id: string }
  | { readonly kind: 'hold'; readonly id: string }
  | { readonly kind: 'create-first' | 'downtime' | 'sweep'; readonly object: string }
  | { readonly kind: 'claim'; readonly object: string; readonly key: string }
  | { readonly kind: 'invariant'; readonly object: string; readonly reads: readonly (readonly string[])[] };

/**
 * Where the default order has a cycle of its own, arcs with slack are dropped from it, the greatest slack first.
 * The least counts only if a rule has added a replacement, which may be what closed the cycle.
 */
export type Slack = 1 | 2 | 3;

export type Cause =
  { readonly kind: 'data' } | { readonly kind: 'default'; readonly why: DefaultWhy; readonly slack?: Slack } | Demand;

export interface Arc {
  readonly from: number;
  readonly to: number;
  /** No rule may overturn an order that runs through it. */
  readonly firm: boolean;
  readonly cause: Cause;
}

export interface Graph {
  readonly nodes: (Step | Join)[];
  arcs: Arc[];
  /** Nodes that keep their place after all that they refer to, however indirectly. */
  readonly guarded: Set<number>;
}

export const JOIN: Join = { action: 'join' };

export function addNode(graph: Graph, node: Step | Join): number {
  return graph.nodes.push(node) - 1;
}

export function isJoin(graph: Graph, node: number): boolean {
  return graph.nodes[node]!.action === 'join';
}

/** Adds a rule's arc. A step needs no order with itself. */
export function demand(graph: Graph, from: number, to: number, reason: RuleReason, basis: Basis): void {
  if (from !== to) graph.arcs.push({ from, to, firm: true, cause: { kind: 'rule', reason, basis } });
}

export interface Ends {
  readonly from: number;
  readonly to: number;
}

/** For each node, the arcs that have it at the given end. */
export function arcsBy<T extends Ends>(end: keyof Ends, size: number, arcs: readonly T[]): T[][] {
  const lists = Array.from({ length: size }, (): T[] => []);
  for (const arc of arcs) lists[arc[end]]!.push(arc);
  return lists;
}

export interface Components {
  /** Nodes share a number if they lie on a common cycle. An arc never leads to a greater number. */
  readonly of: Int32Array;
  /** All nodes, each before its successors in other components. */
  readonly sorted: readonly number[];
  readonly cyclic: boolean;
}

/** Tarjan's algorithm, with a stack of its own. */
export function components(size: number, arcs: readonly Ends[]): Components {
  const firstArc = new Int32Array(size).fill(-1);
  const nextArc = new Int32Array(arcs.length);
  for (let i = arcs.length - 1; i >= 0; i--) {
    nextArc[i] = firstArc[arcs[i]!.from]!;
    firstArc[arcs[i]!.from] = i;
  }
  const [index, low, of] = [new Int32Array(size), new Int32Array(size), new Int32Array(size).fill(-1)];
  const open: number[] = [];
  const closed: number[] = [];
  let [visited, count] = [0, 0];
  for (let root = 0; root < size; root++) {
    const path = index[root] ? [] : [root];
    while (path.length > 0) {
      const node = path[path.length - 1]!;
      if (!index[node]) {
        low[node] = index[node] = ++visited;
        open.push(node);
      }
      const arc = firstArc[node]!;
      if (arc >= 0) {
        firstArc[node] = nextArc[arc]!;
        const { to } = arcs[arc]!;
        if (!index[to]) path.push(to);
        else if (of[to]! < 0) low[node] = Math.min(low[node]!, index[to]!);
        continue;
      }
      path.pop();
      const parent = path[path.length - 1];
      if (parent !== undefined) low[parent] = Math.min(low[parent]!, low[node]!);
      if (low[node] !== index[node]) continue;
      while (of[node]! < 0) {
        of[open[open.length - 1]!] = count;
        closed.push(open.pop()!);
      }
      count++;
    }
  }
  return { of, sorted: closed.reverse(), cyclic: count < size };
}

/** The fewest arcs that lead from `arc`'s end back to its start, after `arc` itself. There must be such a way. */
export function cycleThrough<T extends Ends>(arc: T, leaving: (node: number) => readonly T[]): T[] {
  const reachedBy = new Map<number, T>([[arc.to, arc]]);
  for (const node of reachedBy.keys()) {
    for (const next of leaving(node)) if (!reachedBy.has(next.to)) reachedBy.set(next.to, next);
    if (reachedBy.has(arc.from)) break;
  }
  const cycle: T[] = [];
  for (let node = arc.from; node !== arc.to; node = cycle[cycle.length - 1]!.from) cycle.push(reachedBy.get(node)!);
  return [arc, ...cycle.reverse()];
}
