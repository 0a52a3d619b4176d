// Machines that wait for each other, so that the roll cannot take them in the order that it would like.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertKept, errorsOf, fleet } from './fleet.js';

const primary = (name) =>
  `resource "fly_machine" "primary" {\napp = fly_app.db.name\nname = "${name}"\nregion = "ams"\nimage = "redis:7"\n}`;
const FOLLOWERS = { count: 2, machine: 'env = { PRIMARY = fly_machine.primary.privateip }', rest: primary('first') };
const NEW_PRIMARY = { rest: primary('second') };

const refusalOf = (plan) =>
  plan.then(
    () => assert.fail('the plan was not refused'),
    (caught) => errorsOf(caught),
  );
const idOf = async (fly, name) => (await fly.live('machines')).find((each) => each.name === name).id;

const MISHAPS = {
  vanished: async (fly, name) => fly.api('DELETE', `/machines/${await idOf(fly, name)}?force=true`),
  async crashed(fly, name) {
    const id = await idOf(fly, name);
    const { config } = (await fly.api('GET', `/machines/${id}`)).json;
    fly.settings.crashingImages = [config.image];
    await fly.api('POST', `/machines/${id}`, { config });
    await fly.clock.sleep(61_000);
    await fly.live('machines');
    fly.settings.crashingImages = [];
  },
};

for (const [mishap, strike] of Object.entries(MISHAPS)) {
  test(`a machine that has ${mishap} must be back before the one that it waits for goes down`, async (t) => {
    const { fly, plan, apply } = await fleet(t, FOLLOWERS);
    await strike(fly, 'db1');
    const refusal = await refusalOf(plan(NEW_PRIMARY));
    assert.match(refusal, /db\[1\] counts as down.*taken down fly_machine.primary.*Bring fly_machine.db\[1\] back/s);
    assert.equal(/mend it.*-replace/s.test(refusal), mishap === 'crashed');
    await apply({}, { replace: mishap === 'crashed' ? ['fly_machine.db[1]'] : [] });
    assert.deepEqual((await apply(NEW_PRIMARY)).plan.warnings, []);
  });

  test(`an app is replaced although a machine has ${mishap}`, async (t) => {
    const { fly, apply } = await fleet(t, { count: 2 });
    await strike(fly, 'db1');
    await apply({}, { replace: ['fly_app.db'] });
  });
}

test('the replacement of an app carries on after a kill', async (t) => {
  const { kill, apply } = await fleet(t, { count: 3 });
  const options = { replace: ['fly_app.db'], parallelism: 1 };
  assert.ok(await kill({}, (line) => /^DELETE /.test(line), options));
  await apply({}, options);
});

const primaryIn = (region) => `
resource "fly_volume" "primary" {
  app    = fly_app.db.name
  name   = "data"
  region = "${region}"
  size   = 2
}
resource "fly_machine" "primary" {
  app    = fly_app.db.name
  name   = "primary"
  region = "${region}"
  image  = "redis:7"
  mounts = [{ path = "/data", volume = fly_volume.primary.id }]
}
resource "terraform_data" "record" {
  count            = 2
  triggers_replace = fly_machine.db[count.index].privateip
}`;

/** Gives the fewest machines that have served at once from now on. */
function watching(fly) {
  let fewest = Infinity;
  fly.watch('db', (serving) => {
    fewest = Math.min(fewest, serving);
  });
  return () => fewest;
}

const nth = (count, pattern) => (line) => pattern.test(line) && --count === 0;
const MACHINE_DELETE = /^DELETE \S+machines/;

test('a primary moves while the replicas that have its address stay up, and then each of them, also after a kill', async (t) => {
  const { fly, plan, kill, apply, contents } = await fleet(
    t,
    { ...FOLLOWERS, rest: primaryIn('ams') },
    { copyMs: 300 },
  );
  const [data, fewest, moved] = [contents(), watching(fly), { region: 'fra', rest: primaryIn('fra') }];
  const { schedule, warnings } = await plan(moved);
  const members = schedule.rolls[0].waves.map((wave) => wave.map(({ member }) => member).join());
  assert.deepEqual([members, warnings], [['fly_machine.primary', 'fly_machine.db[0]', 'fly_machine.db[1]'], []]);
  assert.ok(await kill(moved, nth(1, /^POST \S+machines 200/)));
  await apply(moved);
  assert.equal(fewest(), 2);
  for (const [index, content] of contents().entries()) assertKept(content, data[index]);
  const machines = await fly.live('machines');
  const { private_ip } = machines.find(({ name }) => name === 'primary');
  assert.equal(machines.filter(({ config }) => config.env?.PRIMARY === private_ip).length, 2);
});

test('a volume that takes its region from the primary moves in the turn of the replica that mounts it', async (t) => {
  const { plan } = await fleet(t, { ...FOLLOWERS, region: '${fly_machine.primary.region}', rest: primaryIn('ams') });
  const { waves } = (await plan({ rest: primaryIn('fra') })).schedule.rolls[0];
  assert.deepEqual(
    waves.map(([{ objects }]) => objects.filter((id) => id.startsWith('fly_volume'))),
    [['fly_volume.primary'], ['fly_volume.db[0]'], ['fly_volume.db[1]']],
  );
});

const release = (version, more = '') => ({
  machine: 'lifecycle { replace_triggered_by = [terraform_data.release] }',
  rest: `resource "terraform_data" "release" {\ntriggers_replace = ${version}\n${more}\n}`,
});

test('machines roll although what they all refer to is replaced too, also after a kill', async (t) => {
  const { fly, kill, apply } = await fleet(t, { count: 2, ...release(1) });
  const fewest = watching(fly);
  assert.ok(await kill(release(2), nth(1, MACHINE_DELETE)));
  assert.deepEqual((await apply(release(2))).plan.warnings, []);
  assert.equal(fewest(), 1);
});

test('a destroy-time provisioner still waits for the machines, so that takes two applies', async (t) => {
  const hook = 'provisioner "local-exec" {\nwhen = destroy\ncommand = "exit 0"\n}';
  const machine = 'env = { RELEASE = terraform_data.release.id }';
  const { plan, apply } = await fleet(t, { count: 2, ...release(1, hook), machine });
  const first = { ...release(2, hook), machine };
  const both = { ...first, prefix: 'new' };
  const refusal = await refusalOf(plan(both));
  assert.match(refusal, /Too many members would be down.*cannot change one after the other.*exempt.*disable/s);
  assert.doesNotMatch(refusal, /refuse = false|raise the limit/i);
  for (const edit of [first, both]) assert.deepEqual((await apply(edit)).plan.warnings, []);
});

test('a trade of volumes carries on after a kill that left one machine up', async (t) => {
  const { kill, apply, mounted } = await fleet(t, { count: 2 });
  const [second, traded] = [await mounted('db1'), { volumeIndex: '1 - count.index' }];
  assert.ok(await kill(traded, nth(1, MACHINE_DELETE), { parallelism: 1 }));
  assert.match((await apply(traded)).plan.warnings.at(-1).detail, /counts as down/);
  assert.equal(await mounted('db0'), second);
});

test('machines that trade volumes change together, even if one is down', async (t) => {
  const { fly, apply, contents, mounted } = await fleet(t, { count: 2 });
  const [data, second] = [contents(), await mounted('db1')];
  await MISHAPS.crashed(fly, 'db1');
  const { plan } = await apply({ volumeIndex: '1 - count.index' });
  assert.match(plan.warnings.at(-1).detail, /so they change together/);
  assert.equal(await mounted('db0'), second);
  for (const [index, content] of contents().entries()) assertKept(content, data[index]);
});

test('a machine that targeting leaves out, and that may be down, holds up the others', async (t) => {
  const { fly, plan, tryApply } = await fleet(t, { count: 2 });
  const second = ['fly_machine.db[1]'];
  const withdraw = fly.inject({ on: new RegExp(await idOf(fly, 'db0')), answer: { status: 400 }, times: Infinity });
  assert.match(await refusalOf(plan({ image: 'redis:8' }, { targets: second })), /db\[0\] cannot be read/);
  withdraw();
  fly.inject({ on: /^POST \S+machines\/\w+$/, answer: { status: 400 } });
  assert.equal((await tryApply({ image: 'redis:8' })).status, 'failed');
  const unrefreshed = plan({ image: 'redis:8' }, { targets: second, refresh: false });
  assert.match(
    await refusalOf(unrefreshed),
    /last change to fly_machine.db\[0\] failed.*-target='fly_machine.db\[0\]'/s,
  );
});
