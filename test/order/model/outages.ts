// Fleets under the real planner and scheduler, through a series of applies that fail, are killed or leave members out, and
// between which members and their seats vanish. Who is down is judged from the cloud alone.
import assert from 'node:assert/strict';
import { copyState, formatState, parseState } from '../../../src/state/index.js';
import { box, Cloud } from '../../inference/cloud.js';
import { Site } from '../harm/site.js';
import { randomFrom } from './world.js';

const NODE_MODULE = (more) =>
  `variable "i" {}\nvariable "pin" {}\nvariable "note" {}\noutput "token" { value = c_box.n.token }\n${box('n', `pin = var.pin\nnote = var.note\n${more}`, 'n${var.i}')}`;

/** By how the members are declared: the address of each, and how an expression names it. */
const LAYOUTS = {
  count: { address: (i) => `c_box.n[${i}]` },
  for_each: { address: (i) => `c_box.n["${i}"]` },
  blocks: { address: (i) => `c_box.n${i}` },
  modules: { address: (i) => `module.n["${i}"].c_box.n`, name: (i) => `module.n["${i}"]` },
};

const indexes = (size) => Array.from({ length: size }, (_, i) => i);

/** Members may use a shared object, which may have to be replaced, and each may have a seat or be listed in a pool. */
function configuration({ layout, seats, shared, createsFirst, listed }, { size, pins, lb }) {
  const { address, name = address } = LAYOUTS[layout];
  const lifecycle = createsFirst ? 'lifecycle { create_before_destroy = true }' : '';
  const note = shared ? 'c_crate.lb.token' : '"none"';
  const settings = (key) => `pin = ${JSON.stringify(pins)}[${key}]\nnote = ${note}`;
  const each = `for_each = toset(${JSON.stringify(indexes(size).map(String))})`;
  // Two objects of one name would conflict, so a member that is created first has its pin in its name.
  const named = (key) => `n\${${key}}${createsFirst ? `-\${${JSON.stringify(pins)}[${key}]}` : ''}`;
  const nodes = {
    count: () => box('n', `count = ${size}\n${settings('count.index')}\n${lifecycle}`, named('count.index')),
    for_each: () => box('n', `${each}\n${settings('each.key')}\n${lifecycle}`, named('each.key')),
    blocks: () =>
      indexes(size)
        .map((i) => box(`n${i}`, `${settings(i)}\n${lifecycle}`, named(i)))
        .join(''),
    modules: () =>
      `module "n" {\nsource = "./node"\n${each}\ni = "${named('each.key').slice(1)}"\n${settings('each.key')}\n}\n`,
  };
  const tokens = indexes(size).map((i) => `${name(i)}.token`);
  const main = [
    nodes[layout](),
    shared && box('lb', `pin = "${lb}"`, `lb${lb}`, 'c_crate'),
    seats && tokens.map((token, i) => box(`s${i}`, `${seats} = ${token}`, `s${i}`, 'c_crate')).join(''),
    listed && box('pool', `note = join(" ", [${tokens}])`, 'pool', 'c_crate'),
  ];
  return { '.': main.filter(Boolean).join(''), node: NODE_MODULE(lifecycle) };
}

const membersIn = (cloud, i) => [...cloud.objects.values()].filter(({ name }) => name.split('-')[0] === `n${i}`);

/** An object of the member exists, and its seat names it. So does the pool, where the roll is one that keeps it so. */
function isUp(cloud, { seats, listed, createsFirst }, i) {
  const tokens = membersIn(cloud, i).map(({ token }) => token);
  const isSeated = !seats || tokens.includes(cloud.named(`s${i}`)?.[seats]);
  const isListed =
    !(listed && createsFirst && seats !== 'pin') ||
    tokens.some((token) => cloud.named('pool')?.note.split(' ').includes(token));
  return tokens.length > 0 && isSeated && isListed;
}

/** Applies the plan, with a mishap at a random call. After a kill, the state is as it was when that call began. */
async function applyWithMishap({ below, pick }, site, plan, afterChange) {
  const { cloud } = site;
  const [mishap, at] = [pick(['none', 'failure', 'failure', 'kill', 'kill']), below(7)];
  let [calls, lastSaved] = [0, undefined];
  cloud.refusal = () => {
    afterChange();
    if (calls++ === at && mishap === 'kill') lastSaved = copyState(site.state);
    return lastSaved || (calls === at + 1 && mishap === 'failure') ? 'it broke' : undefined;
  };
  const { status } = await site.apply(plan);
  afterChange();
  site.state = parseState(formatState(lastSaved ?? site.state), 'state');
  cloud.refusal = () => undefined;
  return status;
}

/** Returns what happened, for the tally. */
export async function checkOutages(seed) {
  const random = randomFrom(seed);
  const { below, chance, pick } = random;
  const shape = {
    layout: pick(Object.keys(LAYOUTS)),
    seats: pick([false, false, 'pin', 'note']),
    shared: chance(0.5),
    createsFirst: chance(0.2),
  };
  shape.listed = chance(shape.createsFirst ? 0.7 : 0.1);
  const limit = pick([1, 1, 2]);
  const rules = `claim "pool" {\ntype = c_box\nkey = ["web"]\nduring = "change"\nlimit = ${limit}\n}`;
  const wish = { size: 3 + below(2), pins: indexes(8).map(() => 0), lb: 0 };
  const cloud = new Cloud({ ids: 'made up', users: 'ignore' });
  const site = new Site(cloud);
  const plan = (options) => {
    // One call at a time, so that a kill finds all earlier results recorded.
    site.load(configuration(shape, wish), rules, { parallelism: 1 });
    return site.plan(options);
  };
  await site.apply((await plan()).plan);

  const everUp = new Set();
  const down = () => {
    for (const i of indexes(wish.size)) if (isUp(cloud, shape, i)) everUp.add(i);
    return [...everUp].filter((i) => !isUp(cloud, shape, i));
  };
  down();
  const outcomes = new Set();
  let hasFailed = false;
  for (let round = 1; round <= 4; round++) {
    if (chance(0.25)) for (const { id } of membersIn(cloud, below(wish.size))) cloud.objects.delete(id);
    if (shape.seats && chance(0.2)) cloud.objects.delete(cloud.named(`s${below(wish.size)}`)?.id);
    if (chance(0.15)) await site.apply((await plan({ mode: 'refresh-only' })).plan);
    if (chance(0.25)) wish.size++;
    if (chance(0.3)) wish.lb = round;
    if (chance(0.7)) wish.pins = wish.pins.map((pin) => (chance(0.8) ? round : pin));
    const one = [LAYOUTS[shape.layout].address(below(wish.size))];
    // To replace a member and leave out its seat or its pool is to ask for it to stay down.
    const isPartial = chance(0.4) && !shape.listed;
    const seat = shape.seats && shape.layout === 'blocks' && [`c_crate.s${below(wish.size)}`];
    const aim = shape.seats
      ? seat && pick([{ targets: seat }, { excludes: one }])
      : pick([{ targets: one }, { excludes: one }]);
    let before = down();
    const { plan: made, refusal } = await plan((isPartial && aim) || {});
    if (refusal) {
      if (!refusal.includes('Too many members')) return [...outcomes, 'no order'];
      assert.ok(before.length > 0 || hasFailed, `refused, although nobody is down: ${refusal}`);
      outcomes.add(isPartial && aim ? 'refused for one left out' : 'refused for one that must wait');
      continue;
    }
    if (before.length > 0 && made.schedule.rolls.length > 0) outcomes.add(`carried on under ${shape.layout}`);
    if (made.schedule.rolls.some(({ waves }) => waves.flat().some(({ retires }) => retires))) outcomes.add('in halves');
    const status = await applyWithMishap(random, site, made, () => {
      const now = down();
      const isWorse = now.some((i) => !before.includes(i));
      assert.ok(!isWorse || now.length <= limit, `round ${round}: ${now} are down after ${cloud.calls.slice(-8)}`);
      before = now;
    });
    hasFailed = status !== 'complete' || (hasFailed && isPartial);
    if (status === 'complete' && !(isPartial && aim)) assert.deepEqual([down(), site.state.roster], [[], undefined]);
  }
  return [...outcomes];
}
