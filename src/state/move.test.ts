import assert from 'node:assert/strict';
import { test } from 'node:test';
import { instance, stateOf } from '../../test/support/states.js';
import { parseTarget } from '../addr/index.js';
import { moveInstances } from './index.js';

const move = (state, from, to) => moveInstances(state, state, parseTarget(from), parseTarget(to));

for (const [before, from, to, after] of [
  ['t.a', 't.a', 't.b', 't.b'],
  ['t.a', 't.a', 't.a[0]', 't.a[0]'],
  ['t.a[0] t.a[1]', 't.a', 'module.m.t.b', 'module.m.t.b[0] module.m.t.b[1]'],
  ['t.a[0] t.a[1]', 't.a[1]', 't.a["x"]', 't.a["x"] t.a[0]'],
  ['t.a[0]', 't.a[0]', 'module.m', 'module.m.t.a[0]'],
  ['module.m.t.a module.m.module.n.t.a', 'module.m', 'module.m[0]', 'module.m[0].module.n.t.a module.m[0].t.a'],
  [
    'module.m.t.a module.m.module.n.t.b',
    'module.m',
    'module.m.module.n',
    'module.m.module.n.module.n.t.b module.m.module.n.t.a',
  ],
  ['t.a t.b', 't.a', 't.b', /already/],
  ['t.a[0] t.b[1]', 't.a', 't.b', /already/],
  ['t.a[0] t.a[1]', 't.a', 't.b[0]', /several instances/],
  ['module.m.t.a module.n.t.b', 'module.m', 'module.n', /already/],
  ['t.a', 't.a', 't.a', /already/],
  ['t.a', 't.a', 'u.a', /types don't match/],
  ['t.a', 't.a', 'data.t.a', /data source/],
  ['t.a', 't.b', 't.c', /does not match anything/],
  ['module.m.t.a', 'module.m', 't.a', /only move to a module/],
]) {
  test(`moving ${from} to ${to} among ${before}`, () => {
    const state = stateOf(before.split(' '));
    if (after instanceof RegExp) assert.throws(() => move(state, from, to), after);
    else move(state, from, to);
    const expected = after instanceof RegExp ? before : after;
    assert.deepEqual([...state.instances.keys()].sort(), expected.split(' ').sort());
  });
}

test('dependencies follow a move, and keep the old name while an instance has it', () => {
  const state = stateOf(['t.a[0]', 't.a[1]', instance('t.user', 'u', { dependencies: ['t.a'] })]);
  const dependencies = () => state.instances.get('t.user').current.dependencies;
  move(state, 't.a[0]', 't.b[0]');
  assert.deepEqual(dependencies(), ['t.a', 't.b']);
  move(state, 't.a[1]', 't.b[1]');
  assert.deepEqual(dependencies(), ['t.b']);
});
