// The departures from the first thing that would be tried.
import type { Names, Release } from '../rules/index.js';
import { type Value, valueKey } from '../value/index.js';
import type { RuleReason } from './schedule.js';

/** How a holder lets go. With `first`, its own planned step simply goes first. */
export type Way = 'first' | Release;

export type Move =
  // Drop a demand that rests on a doubtful match.
  | { readonly kind: 'ignore'; readonly id: string }
  | { readonly kind: `not-${Way}`; readonly id: string; readonly why: string }
  // Each of these names an object: do not create it first, do not arrange for short downtime, do not let it go with its container.
  | { readonly kind: 'delete-first' | 'unhurried' | 'own-delete'; readonly id: string }
  | {
      readonly kind: 'spare' | 'split';
      readonly id: string;
      /** What the interim update sets. */
      readonly values: readonly { readonly names: Names; readonly value: Value }[];
      readonly reason: RuleReason;
      /** The claim keys that it takes. */
      readonly takes?: readonly string[];
    };

export type Choices = ReadonlyMap<string, Move>;

export function chosen<Kind extends Move['kind']>(
  choices: Choices,
  kind: Kind,
  id: string,
): (Move & { kind: Kind }) | undefined {
  return choices.size > 0 ? (choices.get(`${kind} ${id}`) as (Move & { kind: Kind }) | undefined) : undefined;
}

export function withMoves(choices: Choices, moves: readonly Move[]): Choices {
  const next = new Map(choices);
  for (const move of moves) if (!next.has(`${move.kind} ${move.id}`)) next.set(`${move.kind} ${move.id}`, move);
  return next;
}

/** Equal for the same moves, in whatever order they were made. */
export function signatureOf(choices: Choices): string {
  const details = (move: Move): string[] =>
    'values' in move ? move.values.map(({ names, value }) => names + valueKey(value)) : [];
  return [...choices]
    .map(([key, move]) => key + details(move))
    .sort()
    .join('\n');
}
