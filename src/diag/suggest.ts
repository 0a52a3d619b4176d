/** Edits between two names, where swapping neighbours counts as one. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      let best = Math.min(above[j]! + 1, row[j - 1]! + 1, above[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) best = Math.min(best, older[j - 2]! + 1);
      row.push(best);
    }
    [older, above] = [above, row];
  }
  return above[b.length]!;
}

/** A sentence to append to a message, with its leading space, or nothing if no candidate is close. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  let best: string | undefined;
  let limit = name.length > 200 ? 0 : name.length > 3 ? 3 : 2;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) >= limit) continue;
    const edits = distance(name, candidate);
    if (edits < limit) [best, limit] = [candidate, edits];
  }
  return best === undefined ? '' : ` Did you mean "${best}"?`;
}
