import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  applyMarks,
  DYNAMIC,
  formatPath,
  fromNative,
  NOT_NULL,
  NUMBER,
  nullValue,
  SENSITIVE,
  STRING,
  setOf,
  stringValue,
  toNative,
  transform,
  unknownValue,
} from '../value/index.js';
import {
  attributeAt,
  blockOf,
  compatibilityProblems,
  configFromState,
  emptyValue,
  impliedType,
  nestedType,
  normalizeBlocks,
  nullWriteOnly,
  plannedData,
  planProblems,
  proposedNew,
  sensitivePaths,
} from './index.js';

const optional = { type: STRING, optional: true };
const computed = { type: STRING, computed: true };
const member = blockOf({ name: optional, id: computed });
const login = blockOf({
  user: optional,
  token: { ...optional, sensitive: true },
  pin: { ...optional, writeOnly: true },
});
const block = blockOf(
  {
    id: computed,
    name: optional,
    zone: { ...optional, computed: true },
    password: { ...optional, sensitive: true },
    ports: { type: setOf(NUMBER), optional: true },
    owner: {
      type: nestedType('single', impliedType(member)),
      nested: { nesting: 'single', block: member },
      optional: true,
      computed: true,
    },
  },
  {
    disk: { nesting: 'list', block: member },
    rule: { nesting: 'set', block: member },
    peer: { nesting: 'map', block: member },
    login: { nesting: 'list', block: login },
    guest: { nesting: 'set', block: login },
  },
);
const none = nullValue(impliedType(block));

/** "?" stands for an unknown. */
function object(attributes) {
  const value = fromNative({ ...toNative(emptyValue(block)), ...attributes }, impliedType(block));
  return transform(value, (inner) => (inner.kind === 'string' && inner.value === '?' ? unknownValue(STRING) : inner));
}

const same = (actual, attributes) => assert.deepEqual(toNative(actual), toNative(object(attributes)));

test('blocks with a dynamic attribute make a tuple, not a list', () => {
  const loose = blockOf({}, { item: { nesting: 'list', block: blockOf({ any: { type: DYNAMIC } }) } });
  assert.equal(impliedType(loose).attributes.get('item').kind, 'dynamic');
  assert.equal(emptyValue(loose).entries.get('item').kind, 'tuple');
});

for (const [name, prior, config, proposed] of [
  ['unset computed attributes keep their values', { id: '1', zone: 'a', name: 'x' }, {}, { id: '1', zone: 'a' }],
  [
    'configured values win, unknown ones too',
    { zone: 'a', name: 'x' },
    { zone: '?', name: 'y' },
    { zone: '?', name: 'y' },
  ],
  [
    'lists pair by index',
    { disk: [{ name: 'a', id: '1' }] },
    { disk: [{ name: 'b' }, { name: 'a' }] },
    { disk: [{ name: 'b', id: '1' }, { name: 'a' }] },
  ],
  ['maps pair by key', { peer: { a: { id: '1' } } }, { peer: { a: {}, b: {} } }, { peer: { a: { id: '1' }, b: {} } }],
  [
    'sets pair by what is configured',
    {
      rule: [
        { name: 'a', id: '1' },
        { name: 'b', id: '2' },
      ],
    },
    { rule: [{ name: 'b' }, { name: 'c' }] },
    { rule: [{ name: 'b', id: '2' }, { name: 'c' }] },
  ],
  ['a nested attribute that the provider filled stays', { owner: { id: '1' } }, {}, { owner: { id: '1' } }],
  ['one that the user removed goes', { owner: { id: '1', name: 'me' } }, {}, {}],
]) {
  test(`proposed state: ${name}`, () => same(proposedNew(block, object(prior), object(config)), proposed));
}

test('a create proposes the configuration, and a deferred read leaves what is computed unknown', () => {
  const config = { name: 'x', disk: [{ name: 'a' }], owner: {} };
  same(proposedNew(block, none, object(config)), config);
  same(plannedData(block, object(config)), {
    name: 'x',
    id: '?',
    zone: '?',
    disk: [{ name: 'a', id: '?' }],
    owner: { id: '?' },
  });
});

test('flagged attributes are found and cleared at any depth', () => {
  const value = object({ id: '1', zone: 'a', login: [{ pin: '1' }], guest: [{ pin: '2' }], disk: [{ id: '2' }] });
  assert.deepEqual(sensitivePaths(block, value).map(formatPath), ['.guest', '.login[0].token', '.password']);
  same(configFromState(block, nullWriteOnly(block, value)), { zone: 'a', login: [{}], guest: [{}], disk: [{}] });
  assert.equal(attributeAt(block, ['login', { key: 0 }, 'pin']).writeOnly, true);
  assert.equal(attributeAt(block, ['peer', { key: 'name' }, 'id']), computed);
  assert.equal(attributeAt(block, ['login']), undefined);
});

test('null blocks from the old SDK become empty', () =>
  same(normalizeBlocks(block, object({ disk: null, rule: null })), {}));

for (const [prior, config, planned, problem] of [
  [{}, { name: 'a' }, { name: 'a', id: '?', zone: 'z' }],
  [{ name: 'A' }, { name: 'a' }, { name: 'A' }],
  [{}, { login: [{ pin: '1' }] }, { login: [{}] }],
  [{}, { name: 'a' }, { name: 'b' }, '.name: is configured as "a", but planned as "b"'],
  [{}, {}, { name: 'b' }, '.name: is not computed, but planned as "b"'],
  [
    {},
    { password: 'a' },
    { password: 'b' },
    '.password: is configured as a sensitive value, but planned as a sensitive value',
  ],
  [{}, { disk: [{}] }, {}, '.disk: has 1 configured elements, but 0 planned'],
  [{}, { peer: { a: {} } }, { peer: { b: {} } }, '.peer["b"]: is planned, but not configured'],
  [
    {},
    { owner: { name: 'a' } },
    { owner: { name: '?' } },
    '.owner.name: is configured as "a", but planned as an unknown value',
  ],
]) {
  test(`planning ${JSON.stringify(config)} as ${JSON.stringify(planned)}`, () => {
    assert.deepEqual(planProblems(block, object(prior), object(config), object(planned)), problem ? [problem] : []);
  });
}

for (const [planned, actual, problem] of [
  [
    { id: '?', rule: [{ id: '?' }, { id: '?' }] },
    { id: '1', rule: [{ id: '1' }] },
  ],
  [{ name: 'a' }, { name: 'b' }, '.name: was "a", but now "b"'],
  [{ name: 'a' }, { name: '?' }, '.name: was "a", but now an unknown value'],
  [{ ports: [1, 2] }, { ports: [1, 3] }, '.ports: has lost the element 2'],
  [{ disk: [] }, { disk: [{}] }, '.disk: had 0 elements, but now 1'],
  [{ guest: [{ token: 'a' }] }, { guest: [{ token: 'b' }] }, '.guest: has lost the element a sensitive value'],
]) {
  test(`${JSON.stringify(planned)} turning out as ${JSON.stringify(actual)}`, () => {
    assert.deepEqual(compatibilityProblems(block, object(planned), object(actual)), problem ? [problem] : []);
  });
}

test('a result must keep to the refinements of the plan', () => {
  const planned = transform(object({ id: '?' }), (v) => (v.kind === 'unknown' ? unknownValue(STRING, NOT_NULL) : v));
  assert.deepEqual(compatibilityProblems(block, planned, object({})), [
    '.id: is now null, which the plan had ruled out',
  ]);
});

test('what is marked on one side is not quoted from the other', () => {
  const config = applyMarks(object({ name: 'secret' }), [{ path: ['name'], marks: SENSITIVE }]);
  const answer = transform(object({ name: 'secret' }), (v) => (v.kind === 'string' ? stringValue('SECRET') : v));
  const problems = [...planProblems(block, none, config, answer), ...compatibilityProblems(block, config, answer)];
  assert.equal(problems.length, 2);
  assert.doesNotMatch(problems.join(), /secret/i);
});
