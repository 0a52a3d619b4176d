/** A seeded source of choices. */
export function randomness(seed: number) {
  let state = seed;
  const fraction = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(fraction() * limit);
  return {
    below,
    chance: (probability: number) => fraction() < probability,
    pick: <T>(choices: readonly T[]) => choices[below(choices.length)],
    /** Up to `most` results of `make`. */
    some: <T>(most: number, make: () => T) => Array.from({ length: below(most + 1) }, make),
  };
}

export type Random = ReturnType<typeof randomness>;
