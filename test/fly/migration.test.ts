// Fly moves a machine to another host, and its volume gets a new id.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mounting, VOLUME, withApp, withDatabase } from './support.js';

for (const deletedVolumeStatus of [200, 404]) {
  test(`the state follows the data, twice, if the old id reads ${deletedVolumeStatus}`, async (t) => {
    let { fly, tf, volume, machine } = await withDatabase(t, { deletedVolumeStatus });
    const sibling = await tf.create('fly_volume', VOLUME);
    await tf.create('fly_machine', mounting(sibling.state.id));
    fly.migrate('db', sibling.state.id);
    for (const days of [0, 30]) {
      const id = fly.migrate('db', volume.state.id);
      await fly.clock.sleep(days * 86_400_000);
      [volume, machine] = [await tf.read(volume), await tf.read(machine)];
      assert.equal(volume.state.id, id);
      assert.match(volume.warnings, /new id/);
      assert.equal((await tf.plan(volume, VOLUME)).action, 'none');
      assert.equal((await tf.plan(machine, mounting(id))).action, 'none');
    }
  });
}

test('the data is found even after the machine is lost', async (t) => {
  const { fly, tf, volume, machine } = await withDatabase(t);
  const id = fly.migrate('db', volume.state.id);
  await tf.destroy(machine);
  assert.equal((await tf.read(volume)).state.id, id);
});

test('a configuration that spells out the old id is refused', async (t) => {
  const { fly, tf, volume, machine, config } = await withDatabase(t);
  const id = fly.migrate('db', volume.state.id);
  await assert.rejects(tf.plan(await tf.read(machine), config), new RegExp(`became ${id}`));
});

test('with a machine that another tool made, the move is followed if it was seen before, and else refused', async (t) => {
  const { fly, tf } = await withApp(t);
  const unseen = await tf.create('fly_volume', VOLUME);
  const mounts = [{ volume: unseen.state.id, path: '/data' }];
  await fly.api('POST', '/machines', { config: { image: 'redis', mounts } });
  const seen = await tf.read(unseen);
  const id = fly.migrate('db', unseen.state.id);
  assert.equal((await tf.read(seen)).state.id, id);
  await assert.rejects(tf.read(unseen), new RegExp(`may have moved.*import "db,${id}"`, 's'));
});

test('a namesake is not taken for a volume that was deleted', async (t) => {
  const { tf, volume, machine } = await withDatabase(t, { lagMs: 0 });
  await tf.create('fly_machine', mounting((await tf.create('fly_volume', VOLUME)).state.id));
  await tf.create('fly_volume', VOLUME);
  await tf.destroy(machine);
  await tf.destroy(volume);
  assert.equal(await tf.read(volume), undefined);
});
