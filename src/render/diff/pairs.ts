// Which part of an old value corresponds to which part of the new one.
import { createRequire } from 'node:module';
import { compareStrings, SENSITIVE, sameValue, type Value, valueKey } from '../../value/index.js';

/** A side is absent if the thing is new, or gone. */
export interface Pair<T = Value> {
  readonly before?: T;
  readonly after?: T;
}

export type Edit = 'same' | 'create' | 'update' | 'delete';

/** Beyond these, finding the best match would take longer than reading a poor one. */
const MAX_EDITS = 1000;
const MAX_SET_COMPARISONS = 2500;

export function isSensitive(value: Value | undefined): boolean {
  return ((value?.marks ?? 0) & SENSITIVE) !== 0;
}

export function itemsOf(value: Value | undefined): readonly Value[] {
  return value && 'items' in value ? value.items : [];
}

const NO_ENTRIES: ReadonlyMap<string, Value> = new Map();

export function entriesOf(value: Value | undefined): ReadonlyMap<string, Value> {
  return value && 'entries' in value ? value.entries : NO_ENTRIES;
}

export function unlessNull(value: Value | undefined): Value | undefined {
  return value?.kind === 'null' ? undefined : value;
}

function sameSensitivity(a: Value, b: Value): boolean {
  if (((a.deepMarks | b.deepMarks) & SENSITIVE) === 0) return true;
  if (isSensitive(a) || isSensitive(b)) return a.kind === 'null' || isSensitive(a) === isSensitive(b);
  return (
    itemsOf(a).every((item, i) => sameSensitivity(item, itemsOf(b)[i]!)) &&
    [...entriesOf(a)].every(([key, entry]) => sameSensitivity(entry, entriesOf(b).get(key)!))
  );
}

export function editOf({ before, after }: Pair): Edit {
  if (before === after) return 'same';
  if (!before || !after) return before ? 'delete' : 'create';
  return sameValue(before, after) && sameSensitivity(before, after) ? 'same' : 'update';
}

export function pairEntries({ before, after }: Pair): [string, Pair][] {
  const [old, fresh] = [entriesOf(before), entriesOf(after)];
  const keys = [...old.keys()];
  for (const key of fresh.keys()) if (!old.has(key)) keys.push(key);
  if (old.size > 0 && keys.length > old.size) keys.sort(compareStrings);
  return keys.map((key) => [key, { before: old.get(key), after: fresh.get(key) }]);
}

function isBlank(value: Value | undefined): boolean {
  if (!value || value.kind === 'null') return true;
  if (value.kind === 'string') return value.value === '';
  return ('items' in value && value.items.length === 0) || ('entries' in value && value.entries.size === 0);
}

/** Whether the two differ at most as null does from empty, between which older providers waver. */
export function alike(pair: Pair): boolean {
  const { before, after } = pair;
  if (isBlank(before) || isBlank(after)) return isBlank(before) && isBlank(after);
  if ('entries' in before! && 'entries' in after!) return pairEntries(pair).every(([, entry]) => alike(entry));
  if ('items' in before! && 'items' in after!) return pairByIndex(before.items, after.items).every(alike);
  return sameValue(before!, after!);
}

export function pairByIndex<T>(before: readonly T[], after: readonly T[]): Pair<T>[] {
  return Array.from({ length: Math.max(before.length, after.length) }, (_, i) => ({
    before: before[i],
    after: after[i],
  }));
}

function apart<T>(before: readonly T[], after: readonly T[]): Pair<T>[] {
  return [...before.map((item) => ({ before: item })), ...after.map((item) => ({ after: item }))];
}

let library: typeof import('diff') | undefined;

/** Pairs the longest common subsequence. `between` decides about each stretch that differs. */
function align<T>(
  before: readonly T[],
  after: readonly T[],
  keyOf: (item: T) => string,
  between: (removed: readonly T[], added: readonly T[]) => Pair<T>[],
): Pair<T>[] {
  if (before === after) return pairByIndex(before, after);
  if (before.length === 0 || after.length === 0) return apart(before, after);
  library ??= createRequire(import.meta.url)('diff') as typeof import('diff');
  const runs = library.diffArrays(before.map(keyOf), after.map(keyOf), { maxEditLength: MAX_EDITS });
  const stretches: Pair<T>[][] = [];
  let [i, j, doneI, doneJ] = [0, 0, 0, 0];
  for (const { count, added, removed } of runs ?? []) {
    if (!added && !removed) {
      stretches.push(between(before.slice(doneI, i), after.slice(doneJ, j)));
      stretches.push(pairByIndex(before.slice(i, i + count), after.slice(j, j + count)));
      [doneI, doneJ] = [i + count, j + count];
    }
    if (!added) i += count;
    if (!removed) j += count;
  }
  return [...stretches, between(before.slice(doneI), after.slice(doneJ))].flat();
}

export function pairLines(before: readonly string[], after: readonly string[]): Pair<string>[] {
  return align(before, after, (line) => line, apart);
}

function keyOf(value: Value): string {
  return value.known ? valueKey(value) : '?';
}

export function pairList(before: readonly Value[], after: readonly Value[]): Pair[] {
  if (before.length === 1 && after.length === 1) return pairByIndex(before, after);
  return align(before, after, keyOf, (removed, added) => {
    const comparable = removed.length === added.length || [...removed, ...added].every((item) => 'entries' in item);
    return comparable ? pairByIndex(removed, added) : apart(removed, added);
  });
}

/** The share of the attributes that are set and known on which two objects agree. */
function likeness(before: Value, after: Value): number {
  const telling = pairEntries({ before, after })
    .map(([, pair]) => pair)
    .filter((pair) => pair.after?.kind !== 'unknown' && !(isBlank(pair.before) && isBlank(pair.after)));
  return telling.filter((pair) => editOf(pair) === 'same').length / (telling.length || 1);
}

/** Equal elements pair up, and so does an object with the new one that it most resembles. */
export function pairSet(before: readonly Value[], after: readonly Value[]): Pair[] {
  if (before.length === 0 || after.length === 0) return apart(before, after);
  const old = new Map(before.map((item) => [keyOf(item), item]));
  const kept: Pair[] = [];
  const added = new Set<Value>();
  for (const item of after) {
    const key = keyOf(item);
    if (old.has(key)) kept.push({ before: old.get(key), after: item });
    else added.add(item.known ? item : { ...item });
    old.delete(key);
  }
  const candidates = old.size * added.size > MAX_SET_COMPARISONS ? [] : [...old.values()];
  const matches = candidates
    .flatMap((from) => Array.from(added, (to) => ({ from, to, score: likeness(from, to) })))
    .filter(({ score }) => score > 0.5)
    .sort((a, b) => b.score - a.score);
  const successors = new Map<Value, Value>();
  for (const { from, to } of matches) if (!successors.has(from) && added.delete(to)) successors.set(from, to);
  const changed = Array.from(old.values(), (item) => ({ before: item, after: successors.get(item) }));
  return [...changed, ...apart([], [...added]), ...kept];
}
