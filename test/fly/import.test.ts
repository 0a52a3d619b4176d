import assert from 'node:assert/strict';
import { test } from 'node:test';
import { APP, FORK, MACHINE, ORIGINAL, VOLUME, withApp, withDatabase } from './support.js';

for (const source of [ORIGINAL, FORK]) {
  test(`${source}: every type imports with no change left`, async (t) => {
    const { tf, volume, machine, config } = await withDatabase(t, {}, source);
    const imports = [
      ['fly_app', 'db', APP],
      ['fly_volume', `db,${volume.state.id}`, VOLUME],
      ['fly_machine', `db,${machine.state.id}`, config],
      ['fly_cert', 'db,example.com', { app: 'db', hostname: 'example.com' }],
    ];
    await tf.create('fly_cert', imports[3][2]);
    for (const ip of [{ type: 'v4', region: 'ams' }, { type: 'v6' }, { type: 'private_v6' }, { type: 'shared_v4' }]) {
      const { state } = await tf.create('fly_ip', { app: 'db', ...ip });
      imports.push(['fly_ip', `db,${state.address}`, { app: 'db', ...ip }]);
    }
    for (const [type, id, wanted] of imports) {
      assert.equal((await tf.plan(await tf.import(type, id), wanted)).action, 'none', id);
    }
    await assert.rejects(tf.import('fly_volume', volume.state.id), /Expected APP,ID/);
    assert.equal(await tf.import('fly_machine', 'db,0000'), undefined);
  });

  test(`${source}: data sources`, async (t) => {
    const { fly, tf, volume } = await withDatabase(t, {}, source);
    const ip = await tf.create('fly_ip', { app: 'db', type: 'v6' });
    const cert = await tf.create('fly_cert', { app: 'db', hostname: 'example.com' });
    const key = source === FORK ? 'id' : 'address';
    assert.deepEqual(await tf.data('fly_volume', { app: 'db', id: volume.state.id }), volume.state);
    assert.deepEqual(await tf.data('fly_ip', { app: 'db', [key]: ip.state.address }), ip.state);
    await fly.api('POST', '/certificates/example.com/check');
    assert.deepEqual(await tf.data('fly_cert', { app: 'db', hostname: 'example.com' }), { ...cert.state, check: true });
    assert.deepEqual(await tf.data('fly_app', APP), {
      name: 'db',
      id: 'db',
      appurl: 'https://db.fly.dev',
      hostname: 'db.fly.dev',
      status: 'deployed',
      deployed: true,
      currentrelease: '',
      healthchecks: [],
      ipaddresses: [ip.state.address],
      ...(source === FORK && { sharedipaddress: '' }),
    });
    await assert.rejects(tf.data('fly_app', { name: 'b' }), /no app named "b"/);
    await assert.rejects(tf.data('fly_volume', { app: 'db', id: 'vol_x' }), /no volume vol_x/);
    await assert.rejects(tf.data('fly_ip', { app: 'db', [key]: 'ip_x' }), /Give the address itself/);
  });
}

test('an imported volume that is larger than configured is refused', async (t) => {
  const { tf, volume } = await withDatabase(t);
  const imported = await tf.import('fly_volume', `db,${volume.state.id}`);
  await assert.rejects(tf.plan(imported, { ...VOLUME, size: 1 }), /set size = 2/);
});

test('a volume that the fork imported without its region is not replaced', async (t) => {
  const { tf, volume } = await withDatabase(t);
  const stored = await tf.stored('fly_volume', { ...volume.state, region: null, encrypted: null });
  assert.equal((await tf.plan(await tf.read(stored), VOLUME)).action, 'none');
  await tf.update(stored, VOLUME);
});

test('the empty machine that fly-apps/fly stored for a lost one is gone', async (t) => {
  const { tf } = await withApp(t, {}, ORIGINAL);
  assert.equal(await tf.read(await tf.stored('fly_machine', { app: 'db', id: '', name: '', image: '' })), undefined);
});

test('state passes from one provider to the other, and damaged state is an error', async (t) => {
  const { tf } = await withApp(t);
  const mounts = [{ path: '/data', volume: 'vol_1', encrypted: true, size_gb: 1 }];
  const { state } = await tf.stored('fly_machine', { ...MACHINE, cputype: 'shared', memorymb: 512, mounts });
  assert.deepEqual([state.cpu_type, state.memory, state.mounts], ['shared', 512, [{ path: '/data', volume: 'vol_1' }]]);
  await assert.rejects(tf.stored('fly_machine', { mounts: 'none' }), /Invalid state/);
});
