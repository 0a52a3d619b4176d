// Terraform's order: the baseline that rules add to.
import { type Arc, arcsBy, components, cycleThrough, type Graph, type Slack } from './graph.js';
import type { OrderObject, ReferenceGraph } from './input.js';
import { addDataArcs, addReferences } from './references.js';
import { addStoredOrder } from './stored.js';
import { addTimeline, type Shape, type Timeline, type Timelines } from './timeline.js';

export interface Baseline {
  readonly graph: Graph;
  readonly timelines: Timelines;
  /** Present if even the default order is impossible. */
  readonly cycle?: readonly Arc[];
}

export function defaultOrder(
  objects: readonly OrderObject[],
  references: ReferenceGraph,
  shapes?: ReadonlyMap<string, Shape>,
  leastSlack: Slack = 2,
): Baseline {
  const graph: Graph = { nodes: [], arcs: [], guarded: new Set() };
  const timelines = new Map<string, Timeline>();
  for (const object of objects) timelines.set(object.id, addTimeline(graph, object, shapes?.get(object.id)));
  addReferences(graph, timelines, references);
  addDataArcs(graph, timelines);
  addStoredOrder(graph, timelines);
  return { graph, timelines, cycle: loosen(graph, leastSlack) };
}

/** Drops the arcs that may give way from the cycles they close, and returns a cycle that is left. */
function loosen(graph: Graph, leastSlack: Slack): Arc[] | undefined {
  for (let slack = 3; ; slack--) {
    const { of, cyclic } = components(graph.nodes.length, graph.arcs);
    if (!cyclic) return undefined;
    const closesCycle = ({ from, to }: Arc): boolean => of[from] === of[to];
    if (slack < leastSlack) {
      const leaving = arcsBy('from', graph.nodes.length, graph.arcs);
      return cycleThrough(graph.arcs.find(closesCycle)!, (node) => leaving[node]!);
    }
    graph.arcs = graph.arcs.filter(
      (arc) => !(arc.cause.kind === 'default' && arc.cause.slack === slack && closesCycle(arc)),
    );
  }
}
