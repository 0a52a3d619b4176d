// The order that the configuration implies: references, and values that are not known yet.
import { providerConfigId } from '../addr/index.js';
import { type Waits, waitsOf } from '../value/index.js';
import { addNode, type Cause, type Graph, JOIN } from './graph.js';
import type { ReferenceGraph } from './input.js';
import type { Timeline, Timelines } from './timeline.js';

const REFERENCE: Cause = { kind: 'default', why: 'reference' };
const DATA: Cause = { kind: 'data' };
const NOTHING = -1;

/** Folds a shared structure from its leaves, once for each part and without recursion. */
function folder<Key>(
  partsOf: (key: Key) => readonly Key[],
  combine: (key: Key, nodes: number[]) => number,
): (key: Key) => number {
  const results = new Map<Key, number>();
  const entered = new Set<Key>();
  return (root) => {
    for (const stack = [root]; stack.length > 0; ) {
      const key = stack[stack.length - 1]!;
      if (!entered.has(key)) {
        entered.add(key);
        for (const part of partsOf(key)) if (!entered.has(part)) stack.push(part);
        continue;
      }
      stack.pop();
      if (results.has(key)) continue;
      const nodes = new Set(partsOf(key).map((part) => results.get(part) ?? NOTHING));
      nodes.delete(NOTHING);
      results.set(key, combine(key, [...nodes]));
    }
    return results.get(root)!;
  };
}

export function addReferences(graph: Graph, timelines: Timelines, references: ReferenceGraph): void {
  const connect = (from: number, to: number): void => {
    if (from === NOTHING) return;
    const { action } = graph.nodes[from]!;
    const firm = action === 'create' || graph.guarded.has(to) || (action !== 'join' && graph.guarded.has(from));
    graph.arcs.push({ from, to, firm, cause: REFERENCE });
  };
  const stepOf = (key: string): number | undefined => timelines.get(key)?.write;
  const endOf = folder<string>(
    (key) => (stepOf(key) === undefined ? (references.get(key)?.needs ?? []) : []),
    (key, nodes) => {
      const firm = references.get(key)?.firm;
      if (nodes.length <= (firm ? 0 : 1)) return stepOf(key) ?? nodes[0] ?? NOTHING;
      const join = addNode(graph, JOIN);
      if (firm) graph.guarded.add(join);
      for (const node of nodes) connect(node, join);
      return join;
    },
  );

  for (const { object, write } of timelines.values()) {
    if (write !== undefined && (object.pinned || object.action === 'read')) graph.guarded.add(write);
  }
  for (const timeline of timelines.values()) {
    const { object, write, remove, interims } = timeline;
    if (write !== undefined) {
      for (const step of [...splitSteps(timeline), write]) {
        if (object.pinned) graph.guarded.add(step);
        for (const need of references.get(object.id)?.needs ?? []) connect(endOf(need), step);
      }
    }
    // These steps use nothing that the object refers to, but their provider must be configured.
    for (const step of remove === undefined ? interims : [remove])
      connect(endOf(providerConfigId(object.provider)), step);
  }
}

function splitSteps({ interims, shape }: Timeline): number[] {
  return interims.filter((_, i) => shape.stages![i]!.interim.purpose === 'split');
}

/** An interim step has only known values, so only an object's last step waits for data. */
export function addDataArcs(graph: Graph, timelines: Timelines): void {
  const connect = (from: number, to: number): void => {
    if (from !== NOTHING && from !== to) graph.arcs.push({ from, to, firm: true, cause: DATA });
  };
  const endOf = folder<Waits>(
    (waits) => (typeof waits === 'string' ? [] : waits),
    (waits, nodes) => {
      if (typeof waits === 'string') return timelines.get(waits)?.write ?? NOTHING;
      if (nodes.length <= 1) return nodes[0] ?? NOTHING;
      const join = addNode(graph, JOIN);
      for (const node of nodes) connect(node, join);
      return join;
    },
  );
  for (const { object, write } of timelines.values()) {
    const waits = write === undefined ? undefined : object.config && waitsOf(object.config);
    if (waits !== undefined) connect(endOf(waits), write!);
  }
}
