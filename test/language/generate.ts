import { BRANCHES, LEAVES, ODDITIES, WRAPPERS } from './grammar.js';
import { type Random, randomness } from './random.js';

const CHARACTERS = [
  ...'aabbcXZ019   ,.-_/<&+é߷ßǆİΣ日😀',
  ...String.raw`\n \r \t \" \\ \u0301 \u0085 \u00a0 \u2028 \u0001 \u200d 👍🏽 🇩🇪 क्षि`.split(' '),
];

/** The kinds that are spelled out character by character. */
const SPELLED: Record<string, (random: Random) => string> = {
  text: ({ some, pick }) => some(6, () => pick(CHARACTERS)).join(''),
  prose: ({ some, pick, chance }) =>
    some(60, () => (chance(0.02) ? pick(CHARACTERS) : pick(['lorem', 'ipsum', 'a', '', 'consectetur']))).join(
      chance(0.7) ? ' ' : '\\n',
    ),
  digits: ({ some, below, pick }) => `${1 + below(9)}${some(pick([2, 5, 20]), () => below(10)).join('')}`,
  verb: ({ some, pick }) =>
    `%${some(2, () => pick([...'0#+- '])).join('')}${pick(['', '', 3, 12])}${pick(['', '', '.0', '.2', '.9'])}${pick([...'vvsqtbdoxXeEffgG'])}`,
};

function write(random: Random, kind: string, depth: number): string {
  if (kind in SPELLED) return SPELLED[kind](random);
  let rules = depth > 0 && kind in BRANCHES && random.chance(0.75) ? BRANCHES[kind] : LEAVES[kind];
  if (kind in ODDITIES && depth > -3 && random.chance(0.09)) rules = ODDITIES[random.chance(0.75) ? kind : 'any'];
  else if (kind in BRANCHES && depth > 0 && random.chance(0.12)) rules = WRAPPERS;
  const rule: string = random.pick(rules);
  // A rule that only narrows the kind uses up no depth.
  const below = /^‹\w+›$/.test(rule) && rules !== ODDITIES.any ? depth : depth - 1;
  return rule.replace(/‹(\w+)›/g, (_, inner) => write(random, inner === 'same' ? kind : inner, below));
}

/** Distinct expressions, the same ones for the same seed. */
export function generate(seed: number, count: number) {
  const random = randomness(seed);
  const found = new Set<string>();
  while (found.size < count) found.add(write(random, 'any', 1 + random.below(3)));
  return [...found];
}
