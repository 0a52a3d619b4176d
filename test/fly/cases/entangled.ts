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

test('machines that only references keep from changing apart are refused, and can go in two applies', async (t) => {
  const { plan, apply } = await fleet(t, FOLLOWERS);
  const both = { ...NEW_PRIMARY, prefix: 'new' };
  const refusal = await refusalOf(plan(both));
  assert.match(refusal, /Too many members would be down.*cannot change one after the other.*exempt.*disable/s);
  assert.doesNotMatch(refusal, /refuse = false|raise the limit/i);
  for (const edit of [NEW_PRIMARY, both]) assert.deepEqual((await apply(edit)).plan.warnings, []);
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
