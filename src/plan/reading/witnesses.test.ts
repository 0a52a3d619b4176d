import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { readObject } from '../../engine/index.js';
import { CheckLog } from '../../eval/index.js';
import { blockOf, impliedType } from '../../schema/index.js';
import { nullValue, objectValue, STRING, stringValue, toNative } from '../../value/index.js';
import { Witnesses } from './witnesses.js';

const block = blockOf({ id: { type: STRING, computed: true } });
const LATENCY_MS = 100;

/** A provider that calls a refused read "not found", on a clock of its own. `admits` is asked for each request. */
function throttled(admits) {
  const clock = { now: 0, ticking: undefined };
  const read = async (_type, { value }) => {
    clock.ticking ??= tick().then(() => Object.assign(clock, { now: clock.now + LATENCY_MS, ticking: undefined }));
    await clock.ticking;
    const isFound = admits(clock.now) && !toNative(value).id.startsWith('gone');
    return { value: isFound ? value : nullValue(impliedType(block)), diagnostics: [] };
  };
  const plugin = { addr: { module: '', source: 'example.com/test/far' }, provider: { read } };
  const siteOf = (address) => ({ address, addr: { type: 'far_box' }, plugin, schema: { block }, log: new CheckLog() });
  const objectOf = (id) => ({ value: objectValue([['id', stringValue(id)]]) });
  let pausing: Promise<void> | undefined;
  const witnesses = new Witnesses(async (ms) => {
    pausing ??= tick().then(() => {
      clock.now += ms;
      pausing = undefined;
    });
    await pausing;
  });
  witnesses.add(siteOf('witness'), objectOf('witness'));
  const isGone = ({ value }) => value.kind === 'null';
  const seemsGone = async (id) => {
    const made = await witnesses.insist(siteOf(id), (site) => readObject(site, objectOf(id)), isGone);
    return made.ok && isGone(made.result);
  };
  return { clock, seemsGone };
}

async function checkVerdicts(admits, count, label) {
  const ids = Array.from({ length: count }, (_, i) => (i === 2 ? 'gone' : `there${i}`));
  const verdicts = await Promise.all(ids.map(throttled(admits).seemsGone));
  assert.deepEqual(
    ids.filter((_, i) => verdicts[i]),
    count > 2 ? ['gone'] : [],
    label,
  );
}

test('whenever a quota by the minute starts afresh, only what is gone counts as gone', async () => {
  for (const count of [1, 3, 10])
    for (const opensAt of [100, 200, 300, 400, 500, 1400, 1500, 20_000, 60_000])
      await checkVerdicts((now) => now >= opensAt, count, `${count} reads, open at ${opensAt}`);
});

test('the same holds for a quota that refills bit by bit', async () => {
  for (const count of [1, 2, 3, 5, 10])
    for (const perSecond of [1, 2, 3, 4, 5, 6, 6.7, 7, 8, 9, 10, 15, 20, 30, 50, 70, 90]) {
      let used = 0;
      const admits = (now) => used + 1 <= (now * perSecond) / 1000 && ++used > 0;
      await checkVerdicts(admits, count, `${count} reads, ${perSecond} a second`);
    }
});

test('an API that stays shut is waited for once, and its "not found" is never believed', async () => {
  const { clock, seemsGone } = throttled(() => false);
  await assert.rejects(seemsGone('first'), /Cannot tell whether the object exists/);
  await assert.rejects(seemsGone('second'), /Cannot tell whether the object exists/);
  assert.ok(clock.now > 90_000 && clock.now < 95_000, `${clock.now}`);
});
