// Where rules contradict the default order, the default gives way, as far as it may and no further.
//
// Only arcs on a cycle are in question. Among those, a step's level is the greatest number of rule arcs on a way to it
// that cannot be overturned. So a step that has to wait rises, with all that cannot do without it, and the others stay.
// A default order between two steps is kept unless it leads down a level.
import { type Arc, addNode, arcsBy, components, cycleThrough, type Graph, isJoin, JOIN } from './graph.js';

/** Arcs that contradict each other, none of which may be overturned. */
export interface Knot {
  readonly shortest: readonly Arc[];
  /** The rules' arcs on any cycle that is tangled with it. */
  readonly demands: readonly Arc[];
}

function isReference({ cause }: Arc): boolean {
  return cause.kind === 'default' && cause.why === 'reference';
}

/**
 * What refers to a step also comes after all that the step refers to. That goes without saying until the step is
 * moved, so each step on a cycle gets a join beside it that says so.
 */
function addBypasses(graph: Graph, component: Int32Array): void {
  const inner = graph.arcs.filter(({ from, to }) => component[from] === component[to]);
  const bypasses = new Map<number, number>();
  for (const { from } of inner)
    if (!isJoin(graph, from) && !bypasses.has(from)) bypasses.set(from, addNode(graph, JOIN));
  for (const arc of graph.arcs.filter(isReference)) {
    const [from, to] = [bypasses.get(arc.from), bypasses.get(arc.to)];
    if (from !== undefined) graph.arcs.push({ ...arc, from, firm: graph.guarded.has(arc.to) });
    if (to !== undefined) graph.arcs.push({ ...arc, to });
    if (from !== undefined && to !== undefined) graph.arcs.push({ ...arc, from, to, firm: graph.guarded.has(arc.to) });
  }
}

interface Layered {
  readonly from: number;
  readonly to: number;
  readonly arc: Arc;
}

// Each node is seen twice: as all that lies behind it, and as the part of that which cannot be overturned.
const whole = (node: number): number => 2 * node;
const firmPart = (node: number): number => 2 * node + 1;

function layered(graph: Graph, arc: Arc): Layered[] {
  const arcs: Layered[] = [];
  const intoJoin = isJoin(graph, arc.to);
  if (intoJoin) arcs.push({ from: whole(arc.from), to: whole(arc.to), arc });
  if (arc.firm || isJoin(graph, arc.from)) {
    arcs.push({ from: (arc.firm ? whole : firmPart)(arc.from), to: (intoJoin ? firmPart : whole)(arc.to), arc });
  }
  return arcs;
}

/** Searching from every arc of a large knot would be quadratic, and a few starts find a short cycle. */
const STARTS = 8;

function knotsIn(arcs: readonly Layered[], leaving: readonly Layered[][], component: Int32Array): Knot[] {
  const groups = new Map<number, Layered[]>();
  for (const arc of arcs) {
    const group = component[arc.from]!;
    if (arc.arc.cause.kind === 'rule' && group === component[arc.to] && !groups.get(group)?.push(arc))
      groups.set(group, [arc]);
  }
  return [...groups].map(([group, demands]) => {
    const within = (node: number): Layered[] => leaving[node]!.filter(({ to }) => component[to] === group);
    const cycles = demands.slice(0, STARTS).map((arc) => cycleThrough(arc, within));
    const shortest = cycles.reduce((best, cycle) => (cycle.length < best.length ? cycle : best));
    return { shortest: shortest.map(({ arc }) => arc), demands: demands.map(({ arc }) => arc) };
  });
}

function cut(graph: Graph, component: Int32Array, levels: Int32Array): void {
  const entering = arcsBy('to', graph.nodes.length, graph.arcs);
  const copies = new Map<string, number>();
  const pending = graph.arcs.map((arc) => ({
    arc,
    owner: arc.to,
    level: isJoin(graph, arc.to) ? Infinity : levels[whole(arc.to)]!,
  }));
  graph.arcs = [];
  for (const { arc, owner, level } of pending) {
    const { from } = arc;
    if (component[from] !== component[owner] || levels[whole(from)]! <= level) graph.arcs.push(arc);
    else if (isJoin(graph, from)) {
      // Others still need all of this join, so the step gets a copy without what it may not wait for.
      const key = `${from} ${level}`;
      if (!copies.has(key)) {
        const to = addNode(graph, JOIN);
        copies.set(key, to);
        for (const inner of entering[from]!) pending.push({ arc: { ...inner, to }, owner, level });
      }
      graph.arcs.push({ ...arc, from: copies.get(key)! });
    }
  }
}

/** Makes the graph acyclic, or returns what prevents that. Without its rule arcs it must be acyclic already. */
export function overturn(graph: Graph): Knot[] {
  const first = components(graph.nodes.length, graph.arcs);
  if (!first.cyclic) return [];
  addBypasses(graph, first.of);
  const size = graph.nodes.length;
  const component = components(size, graph.arcs).of;
  const arcs = graph.arcs
    .filter(({ from, to }) => component[from] === component[to])
    .flatMap((arc) => layered(graph, arc));
  const leaving = arcsBy('from', 2 * size, arcs);
  const hard = components(2 * size, arcs);
  if (hard.cyclic) return knotsIn(arcs, leaving, hard.of);

  const levels = new Int32Array(2 * size);
  for (const node of hard.sorted) {
    for (const { to, arc } of leaving[node]!)
      levels[to] = Math.max(levels[to]!, levels[node]! + Number(arc.cause.kind === 'rule'));
  }
  cut(graph, component, levels);
  return [];
}
