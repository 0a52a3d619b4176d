// What must be true of the orderer in every world.
import assert from 'node:assert/strict';
import { NO_RULES } from '../../../src/rules/index.js';
import { label, rulesFrom, successors } from '../support.js';
import { changesOf, planWorld, runScheduled, startOf, systemOf } from './engine.js';
import { defaultPairs, searchAll } from './oracle.js';
import { randomWorld, ruleText } from './world.js';

const ruleSets = new Map();

function rulesOf(laws) {
  const text = ruleText(laws);
  return ruleSets.get(text) ?? ruleSets.set(text, rulesFrom(text)).get(text);
}

/** Runs every step from every point at which its edges let it start. Returns each such point, the end last. */
function everyInterleaving(context, system, { steps, edges }) {
  const needs = steps.map((_, i) =>
    edges.reduce((bits, { from, to }) => (to === i ? bits | (1n << BigInt(from)) : bits), 0n),
  );
  const points = new Map([[0n, startOf(system, context.changes)]]);
  for (const [done, current] of points) {
    for (const [i, step] of steps.entries()) {
      const bit = 1n << BigInt(i);
      if (done & bit || needs[i] & ~done) continue;
      const next = runScheduled(context, current, step);
      if (!points.has(done | bit)) points.set(done | bit, next);
    }
  }
  assert.ok(points.has((1n << BigInt(steps.length)) - 1n), 'the schedule has a cycle');
  return [...points.values()];
}

/** Applies a plan in every interleaving, and checks that the cloud ends up as configured. */
function applyAll(laws, blocks, system, { schedule, changes }, run) {
  const points = everyInterleaving({ laws, blocks, changes, run }, system, schedule);
  const end = points.at(-1);
  const left = changesOf(laws, blocks, end, new Set()).filter(({ action }) => action !== 'no-op');
  assert.deepEqual(
    left.map(({ id, action }) => `${action} ${id}`),
    [],
    'the apply left work undone',
  );
  assert.equal(end.cloud.length, blocks.length, 'an object was leaked');
  for (const { before } of changes.filter(({ block, before }) => block?.protect && before)) {
    assert.ok(
      end.cloud.some(({ id }) => id === before.id),
      `${before.id} was protected`,
    );
  }
  return points;
}

function orderedPairs(schedule) {
  const names = schedule.steps.map(label);
  const real = (i) => schedule.steps[i].action !== 'join';
  const pairs = successors(schedule).flatMap((later, i) => [...later].map((j) => [i, j]));
  return new Set(pairs.filter((pair) => pair.every(real)).map(([i, j]) => `${names[i]} < ${names[j]}`));
}

function closure(pairs) {
  const names = [...new Set(pairs.flatMap((pair) => pair.slice(0, 2)))];
  const steps = names.map((name) => ({ action: name.slice(0, 6), object: name.slice(7) }));
  return orderedPairs({ steps, edges: pairs.map(([a, b]) => ({ from: names.indexOf(a), to: names.indexOf(b) })) });
}

const isCyclic = (pairs) => [...pairs].some((pair) => new Set(pair.split(' < ')).size === 1);

function checkDefaultOrder(laws, blocks, system) {
  const { schedule, changes, kind } = planWorld(laws, NO_RULES, blocks, system);
  if (kind === 'protected') return;
  const expected = closure(defaultPairs(changes));
  if (isCyclic(expected)) return;
  assert.deepEqual([...orderedPairs(schedule)].sort(), [...expected].sort());
  assert.ok(schedule.edges.every((edge) => edge.kind !== 'rule'));
}

/** Rules leave firm orders alone, and all others too unless the plan says that they did something. */
function checkOverturns({ schedule, changes }) {
  const pairs = defaultPairs(changes);
  if (isCyclic(closure(pairs))) return;
  const actual = orderedPairs(schedule);
  const reshaped = (id) =>
    schedule.decisions.some(({ kind, object }) => object === id && kind === 'create-first') ||
    schedule.steps.some(({ action, object }) => object === id && action === 'forget');
  const plain = pairs.filter(([a, b]) => !reshaped(a.slice(7)) && !reshaped(b.slice(7)));
  const untouched = schedule.decisions.length === 0 && plain.length === pairs.length;
  for (const [a, b, firm] of plain) if (firm || untouched) assert.ok(actual.has(`${a} < ${b}`), `${a} < ${b} was lost`);
}

function checkRefusal(laws, blocks, system, { diagnostics }, run) {
  const solution = searchAll(laws, blocks, system, run)?.join(', ');
  assert.equal(solution, undefined, `a refusal has a solution: ${diagnostics[0].detail}`);
}

/** A create that failed after the object was made. */
function taintOne(random, point, run) {
  const fresh = point.state.at(-1);
  if (!fresh?.id.endsWith(`-${run}`) || !random.chance(0.5)) return point;
  return { ...point, state: [...point.state.slice(0, -1), { ...fresh, tainted: true }] };
}

/** Returns what happened in the world, for the tally. */
export function checkWorld(seed) {
  const { random, laws, first, second } = randomWorld(seed);
  const rules = rulesOf(laws);
  const system = systemOf(laws, first);
  checkDefaultOrder(laws, second, system);

  const plan = planWorld(laws, rules, second, system);
  if (plan.kind === 'protected') return ['protected'];
  if (plan.kind === 'refusal') {
    checkRefusal(laws, second, system, plan, 2);
    return ['refusal'];
  }
  checkOverturns(plan);
  const points = applyAll(laws, second, system, plan, 2);
  const outcomes = ['schedule', ...plan.schedule.decisions.map(({ kind }) => kind)];
  const stop = random.pick(points);
  const again = planWorld(laws, rules, second, stop);
  if (again.kind === 'schedule') applyAll(laws, second, stop, again, 3);
  else {
    // The one excuse: an edit that a `change` rule refuses was to ride on a replacement that is no longer needed.
    const excused = ({ summary, address }) => summary === 'An update would be rejected' && plan.replaced.has(address);
    assert.ok(
      laws.grows === 'refuse' && again.diagnostics.every(excused),
      `no way on after a stop: ${again.diagnostics[0].detail}`,
    );
    outcomes.push('refused after a stop');
  }

  const failed = taintOne(random, stop, 2);
  if (failed !== stop) {
    checkDefaultOrder(laws, second, failed);
    const retry = planWorld(laws, rules, second, failed);
    if (retry.kind === 'schedule') applyAll(laws, second, failed, retry, 3);
    if (retry.kind === 'refusal') checkRefusal(laws, second, failed, retry, 3);
  }
  return [...new Set(outcomes)];
}
