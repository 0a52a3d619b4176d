// Random small worlds: the laws of a cloud, a configuration, and an edit of it.

export function randomFrom(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (n) => Math.floor(next() * n);
  return { below, chance: (p) => next() < p, pick: (list) => list[below(list.length)] };
}

const RELEASES = [
  [],
  ['update'],
  ['detach'],
  ['replace'],
  ['update', 'detach'],
  ['update', 'replace'],
  ['detach', 'replace'],
  ['update', 'detach', 'replace'],
];

function randomLaws({ chance, pick }) {
  const by = pick(['id', 'name']);
  return {
    by,
    unique: by === 'name' ? 'name' : pick(['name', 'id', undefined]),
    holds: chance(0.7) && { release: pick(RELEASES), keep: chance(0.2) ? 1 : 0 },
    contained: chance(0.4),
    replicas: chance(0.5),
    slots: chance(0.4) && { spare: chance(0.7) },
    grows: chance(0.2) && pick(['replace', 'refuse']),
    // What the provider cannot update in place.
    fixed: ['name', 'image', ...['uses', 'inside', 'primary'].filter(() => chance(0.25))],
  };
}

export function ruleText({ by, unique, holds, contained, replicas, slots, grows }) {
  const link = (name, body) => `link "${name}" {\nfrom = thing.${name}\nto = thing.${by}\n${body}\n}`;
  const invariant = (size) => `invariant { condition = from.${size} >= to.${size} }`;
  return [
    unique && `claim "unique" {\ntype = thing\nkey = [self.${unique}]\n}`,
    holds && link('uses', `holds {\nrelease = ${JSON.stringify(holds.release)}\nkeep = ${holds.keep}\n}`),
    contained && link('inside', 'contained = true'),
    replicas && link('primary', `${invariant('cpu')}\n${invariant('disk')}`),
    slots &&
      `claim "slot" {\ntype = thing\nkey = [self.slot]\n${slots.spare ? 'spare { slot = range(100, 110) }' : ''}\n}`,
    grows && `change "grows" {\ntype = thing\ncondition = after.size >= before.size\notherwise = "${grows}"\n}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** A pointer names a block. A literal one spells out the name, so it is no reference. */
function rewire(random, laws, block, earlier) {
  const { chance, pick } = random;
  const pointer = () => ({ to: pick(earlier).label, literal: laws.by === 'name' && chance(0.3) });
  const some = (wanted, p) => (wanted && earlier.length > 0 && chance(p) ? [pointer()] : []);
  const uses = [...some(laws.holds, 0.65), ...some(laws.holds, 0.3)];
  return {
    ...block,
    uses: uses.filter(({ to }, i) => i === 0 || to !== uses[0].to),
    inside: some(laws.contained, 0.5),
    primary: some(laws.replicas, 0.6),
    dependsOn: some(true, 0.15).map(({ to }) => ({ to })),
  };
}

function newBlock(random, laws, number, earlier) {
  const { below, chance } = random;
  const block = {
    label: `t${number}`,
    name: `n${number}`,
    image: 0,
    note: 0,
    slot: number,
    size: 2,
    cpu: 1 + below(3),
    disk: 1 + below(3),
  };
  return rewire(random, laws, { ...block, cbd: chance(0.06), protect: chance(0.08), pinned: chance(0.06) }, earlier);
}

/** Most configurations should be ones that the cloud accepts in the end. */
function tidy(blocks, strict) {
  const byLabel = new Map(blocks.map((block) => [block.label, block]));
  for (const block of blocks) {
    for (const field of ['uses', 'inside', 'primary', 'dependsOn'])
      block[field] = block[field].filter(({ to }) => byLabel.has(to));
    for (const { to } of strict ? block.primary : []) {
      for (const size of ['cpu', 'disk']) block[size] = Math.max(block[size], byLabel.get(to)[size]);
    }
  }
  return blocks;
}

function edited(random, laws, old) {
  const { below, chance, pick } = random;
  const blocks = [];
  const renamed = new Map();
  const shift = { cpu: pick([0, 0, -2, 2]), disk: pick([0, 0, -2, 2]) };
  for (const original of old) {
    if (chance(0.1)) continue;
    let block = structuredClone(original);
    for (const pointer of [block.uses, block.inside, block.primary, block.dependsOn].flat())
      pointer.to = renamed.get(pointer.to) ?? pointer.to;
    if (chance(0.2)) block = rewire(random, laws, block, blocks);
    if (chance(0.06)) {
      block.label += 'x';
      renamed.set(original.label, block.label);
    }
    if (chance(0.12)) block.name += 'x';
    if (chance(0.15)) block.image++;
    if (chance(0.2)) block.note++;
    if (laws.grows && chance(0.3)) block.size += pick([-1, 1]);
    for (const size of laws.replicas ? ['cpu', 'disk'] : []) block[size] += chance(0.85) ? shift[size] : below(3) - 1;
    blocks.push(block);
  }
  if (chance(0.25)) blocks.splice(below(blocks.length + 1), 0, newBlock(random, laws, old.length, []));
  for (let swaps = laws.slots && blocks.length > 0 ? below(3) : 0; swaps > 0; swaps--) {
    const [a, b] = [pick(blocks), pick(blocks)];
    [a.slot, b.slot] = chance(0.9) ? [b.slot, a.slot] : [a.slot, below(6)];
  }
  return tidy(blocks, chance(0.9));
}

export function randomWorld(seed) {
  const random = randomFrom(seed);
  const laws = randomLaws(random);
  const first = [];
  for (let i = 0, count = 2 + random.below(4); i < count; i++) first.push(newBlock(random, laws, i, [...first]));
  return { random, laws, first: tidy(first, true), second: edited(random, laws, first) };
}
