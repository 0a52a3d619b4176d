// The answer to the request that forks a volume never arrives.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsLab } from '../../support/lab.js';
import { folderOn } from '../engines.js';
import { assertKept, configuration, errorsOf, fleet } from './fleet.js';

const MOVED = { name: 'records', region: 'fra' };
const KEPT = 'resource "fly_volume" "kept" {\napp = "db"\nname = "records"\nregion = "fra"\nsize = 2\n}';
const FORKS = /^POST \S+volumes$/;

const namedIn = (diagnostics) =>
  diagnostics.flatMap(({ summary }) => /^Volume (\w+) may be a spare copy$/.exec(summary)?.[1] ?? []);

async function deployed(t) {
  const site = await fleet(t);
  const { fly } = site;
  const [[old]] = site.tracked();
  return {
    ...site,
    old,
    ids: async () => (await fly.live('volumes')).map(({ id }) => id),
    /** Someone else's volume, which looks just like the fork. */
    lookalike: async () => (await fly.api('POST', '/volumes', { ...MOVED, size_gb: 2 })).json.id,
  };
}

async function killed(t) {
  const site = await deployed(t);
  assert.ok(await site.kill(MOVED, (line) => /^POST \S+volumes 200/.test(line)));
  await site.fly.clock.sleep(6000);
  return { ...site, spare: (await site.ids()).find((id) => id !== site.old) };
}

test('the plan deletes the fork that a kill left, as no loss, and leaves a lookalike alone', async (t) => {
  const { apply, ids, lookalike, old, spare } = await killed(t);
  const other = await lookalike();
  const { plan } = await apply();
  const deleted = plan.changes.filter(({ action }) => action === 'delete');
  assert.deepEqual(
    deleted.map(({ before }) => before.entries.get('id').value),
    [spare],
  );
  assert.deepEqual([await ids(), plan.schedule.dataLosses ?? [], namedIn(plan.warnings)], [[old, other], [], []]);
});

test('so does a plan from which the volume has been removed', async (t) => {
  const { tryApply, ids } = await killed(t);
  assert.equal(errorsOf(await tryApply({ count: 0 })), '');
  assert.deepEqual(await ids(), []);
});

for (const isStored of [false, true])
  test(`a fork that is imported is kept${isStored ? ', even once the state has it as a spare' : ''}`, async (t) => {
    const { apply, tryApply, ids, old, spare } = await killed(t);
    if (isStored) await tryApply({}, { mode: 'refresh-only' });
    await apply({ rest: `${KEPT}\nimport {\nto = fly_volume.kept\nid = "db,${spare}"\n}` });
    assert.deepEqual(await ids(), [old, spare]);
  });

test('the import command takes a stored spare off the state, since another engine would delete it', async (t) => {
  const { tryApply, write, project, tracked, old, spare } = await killed(t);
  await tryApply({}, { mode: 'refresh-only' });
  write({ 'main.tf': configuration({ rest: KEPT }) });
  await project().importObject('fly_volume.kept', `db,${spare}`);
  assert.deepEqual(tracked(), [[old]]);
});

for (const refresh of [true, false]) {
  test(`tofu keeps a stored spare that it imports${refresh ? '' : ', with no refresh too'}`, needsLab(), async (t) => {
    const { fly, tryApply, read, ids, old, spare } = await killed(t);
    await tryApply({}, { mode: 'refresh-only' });
    const rest = `${KEPT}\nimport {\nto = fly_volume.kept\nid = "db,${spare}"\n}`;
    const files = { 'main.tf': configuration({ machines: 0, rest }), 'terraform.tfstate': read('terraform.tfstate') };
    const run = folderOn(t, fly, 'tofu', files).tofu;
    await run('init');
    const { stdout } = await run('apply', '-auto-approve', '-no-color', `-refresh=${refresh}`);
    assert.match(stdout, new RegExp(`Volume ${spare} may be a spare copy`));
    assert.deepEqual(await ids(), [old, spare]);
  });
}

const DOUBTS = {
  async 'a machine has had it'({ fly, spare }) {
    const config = { image: 'redis:7', mounts: [{ volume: spare, path: '/data' }] };
    const { json } = await fly.api('POST', '/machines', { region: 'fra', config });
    await fly.api('DELETE', `/machines/${json.id}?force=true`);
    await fly.clock.sleep(1000);
  },
  'it lacks the mark': ({ fly, spare }) => fly.api('PUT', `/volumes/${spare}`, { snapshot_retention: 5 }),
  'its source is gone': ({ fly, old }) => fly.api('DELETE', `/volumes/${old}`),
};

for (const [doubt, cause] of Object.entries(DOUBTS)) {
  test(`it is only named, until an apply, if ${doubt}`, async (t) => {
    const site = await killed(t);
    await cause(site);
    assert.deepEqual(namedIn((await site.plan({ count: 0 })).warnings), [site.spare]);
    assert.deepEqual(namedIn((await site.apply()).plan.warnings), [site.spare]);
    assert.deepEqual(namedIn((await site.plan()).warnings), []);
    assert.ok((await site.ids()).includes(site.spare));
  });
}

for (const [doubt, refresh] of [
  ['a machine has had it', false],
  ['its source is gone', true],
]) {
  test(`one that the state has as a spare is left alone after all if ${doubt}`, async (t) => {
    const site = await killed(t);
    await site.tryApply({}, { mode: 'refresh-only' });
    assert.deepEqual(site.tracked(), [[site.old, site.spare]]);
    await DOUBTS[doubt](site);
    const { plan, diagnostics } = await site.tryApply({}, { refresh });
    assert.ok(namedIn([...plan.warnings, ...diagnostics]).includes(site.spare));
    assert.deepEqual([(await site.ids()).includes(site.spare), site.tracked()[0].length], [true, 1]);
  });
}

test('an apply with no refresh names it', async (t) => {
  const { tryApply, spare } = await killed(t);
  const result = await tryApply({ name: 'third' }, { refresh: false });
  assert.deepEqual([errorsOf(result), namedIn(result.diagnostics)], ['', [spare]]);
});

test('a lookalike that appears while the request fails is neither taken over nor deleted', async (t) => {
  const { fly, kill, contents, ids, lookalike, tracked } = await deployed(t);
  const [data] = contents();
  const { sleep } = fly.clock;
  let hasFailed = false;
  let other: string | undefined;
  t.mock.method(fly.clock, 'sleep', async (ms, signal) => {
    if (hasFailed) other ??= await lookalike();
    return sleep(ms, signal);
  });
  fly.inject({ on: FORKS, answer: { status: 500 } });
  await kill(MOVED, (line) => {
    hasFailed ||= /^POST \S+volumes 500/.test(line);
    return false;
  });
  assertKept(contents()[0], data);
  assert.deepEqual(await ids(), [other, ...tracked()[0]]);
});
