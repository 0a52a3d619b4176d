import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { runSchedule } from './scheduler.js';

test('steps that share an exclusive key never overlap, and all of them run', async () => {
  const keyLists = fc.array(fc.subarray(['a', 'b', 'c', 'd']), { maxLength: 30 });
  const property = fc.asyncProperty(keyLists, fc.integer({ min: 1, max: 6 }), async (lists, parallelism) => {
    const steps = lists.map((exclusive, i) => ({ action: 'create', object: `t.o${i}`, exclusive }));
    const held = new Set();
    const run = async ({ exclusive }, index) => {
      assert.ok(!exclusive.some((key) => held.has(key)));
      for (const key of exclusive) held.add(key);
      for (let i = 0; i <= index % 3; i++) await tick();
      for (const key of exclusive) held.delete(key);
      return index % 5 !== 0;
    };
    const outcomes = await runSchedule({ steps, edges: [], decisions: [] }, { parallelism, run, stopped: () => false });
    assert.ok(!outcomes.includes('not-started'));
  });
  await fc.assert(property, { seed: 1 });
});
