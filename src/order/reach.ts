import { arcsBy, components, type Ends } from './graph.js';

const WORDS = 32;

/** For each pair, whether the acyclic `arcs` lead from its one end to the other. A thousand starts share one pass. */
export function reachable(size: number, arcs: readonly Ends[], pairs: readonly Ends[]): boolean[] {
  if (pairs.length === 0) return [];
  const direct = new Set(arcs.map(({ from, to }) => from * size + to));
  const answers = pairs.map(({ from, to }) => direct.has(from * size + to));
  const asked = arcsBy(
    'from',
    size,
    pairs.map((pair, index) => ({ ...pair, index })).filter(({ index }) => !answers[index]),
  );
  const leaving = arcsBy('from', size, arcs);
  const { sorted } = components(size, arcs);
  const starts = sorted.filter((node) => asked[node]!.length > 0 && leaving[node]!.length > 0);
  for (let offset = 0; offset < starts.length; offset += 32 * WORDS) {
    const batch = starts.slice(offset, offset + 32 * WORDS);
    const bits = new Int32Array(size * WORDS);
    const touched = new Uint8Array(size);
    for (const [i, node] of batch.entries()) {
      bits[node * WORDS + (i >> 5)] = 1 << (i & 31);
      touched[node] = 1;
    }
    for (const node of sorted) {
      if (!touched[node]) continue;
      for (const { to } of leaving[node]!) {
        touched[to] = 1;
        for (let word = 0; word < WORDS; word++) bits[to * WORDS + word]! |= bits[node * WORDS + word]!;
      }
    }
    for (const [i, node] of batch.entries()) {
      for (const { to, index } of asked[node]!) answers[index] = (bits[to * WORDS + (i >> 5)]! & (1 << (i & 31))) !== 0;
    }
  }
  return answers;
}
