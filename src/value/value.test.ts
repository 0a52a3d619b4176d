import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as v from './index.js';

const { DYNAMIC, NUMBER, SENSITIVE, STRING, convert, fromNative, listOf, mapOf, setOf, toNative } = v;
const object = (attributes, optional?: string[]) => v.objectOf(Object.entries(attributes), new Set(optional));
const awaited = (name: string, type = STRING) => ({ ...v.unknownValue(type), waits: name, origin: `${name}.id` });

test('conversion', () => {
  for (const [native, type, expected] of [
    [[1, 'a', true], listOf(DYNAMIC), ['1', 'a', 'true']],
    [['10', 9, 9], setOf(NUMBER), [9, 10]],
    [{ a: [1], b: ['x', 'y'] }, mapOf(DYNAMIC), { a: ['1'], b: ['x', 'y'] }],
    [{ a: 1, extra: 2 }, object({ a: STRING, b: NUMBER }, ['b']), { a: '1', b: null }],
    [[{}, { a: [1] }], listOf(object({ a: DYNAMIC }, ['a'])), undefined],
    [[{ n: 9 }, { n: 10 }, { n: 100 }], setOf(DYNAMIC), [{ n: 100 }, { n: 10 }, { n: 9 }]],
    [['😀', null, '～', 'e\u0301', 'é'], setOf(STRING), ['é', '～', '😀', null]],
  ] as const) {
    if (expected) assert.deepEqual(toNative(convert(fromNative(native), type)), expected);
    else assert.throws(() => convert(fromNative(native), type), v.ValueError);
  }
});

test('a failed conversion says where, and never shows the value', () => {
  assert.throws(() => fromNative({ a: ['1', 'secret'] }, object({ a: listOf(NUMBER) })), {
    message: 'a number is required',
    path: ['a', { key: 1 }],
  });
  assert.throws(() => convert(fromNative([{}]), listOf(object({ a: STRING }))), /element 0: attribute "a" is required/);
});

test('optional attributes leave no trace in the type of a result', () => {
  const type = listOf(object({ a: object({ b: STRING }, ['b']) }, ['a']));
  for (const native of [null, [], [{}], [{ a: {} }]])
    assert.ok(v.typesEqual(convert(fromNative(native), type).type, v.withoutOptional(type)));
});

test('conversion keeps marks, waits and origin', () => {
  const [first] = v.childrenOf(convert(v.tupleValue([v.withMarks(awaited('a', DYNAMIC), SENSITIVE)]), listOf(STRING)));
  assert.deepEqual([first.type, first.marks, first.waits, first.origin], [STRING, SENSITIVE, 'a', 'a.id']);
  const list = convert(v.setValue([awaited('a'), awaited('b')]), listOf(STRING));
  assert.deepEqual([list.kind, v.waitsOf(list)], ['unknown', ['a', 'b']]);
});

test('only unknowns that wait for nothing inherit waits', () => {
  const result = v.inheritWaits(v.tupleValue([v.UNKNOWN, awaited('own')]), [
    v.tupleValue([awaited('a'), v.TRUE]),
    awaited('a'),
  ]);
  assert.deepEqual(v.childrenOf(result).map(v.waitsOf), ['a', 'own']);
});

test('refinements can settle an equality', () => {
  const prefixed = v.unknownValue(STRING, { notNull: true, prefix: 'a-' });
  assert.deepEqual(
    [null, 'b', 1, 'a-1'].map((other) => toNative(v.equals(prefixed, fromNative(other)))),
    [false, false, false, undefined],
  );
});

test('marks come off and go back by path, and stop at a set', () => {
  const plain = fromNative({ list: ['a', 'b'], set: ['c'] }, object({ list: listOf(STRING), set: setOf(STRING) }));
  const at = (...path) => ({ path, marks: SENSITIVE });
  const marked = v.applyMarks(plain, [at('list', { key: 1 }), at('set', { key: 'c' }), at('missing')]);
  assert.deepEqual(v.markedPaths(marked), [at('list', { key: 1 }), at('set')]);
  assert.ok(v.sameValue(marked, plain));
  assert.deepEqual(v.unmarkDeep(marked), plain);
});

test('paths read and write', () => {
  const value = v.withMarks(fromNative(JSON.parse('{"__proto__": [{"a": 1}]}')), SENSITIVE);
  const path = ['__proto__', { key: 0 }, { key: 'b' }];
  assert.equal(v.formatPath(path), '.__proto__[0]["b"]');
  assert.equal(v.getPath(value, path), undefined);
  assert.deepEqual(v.getPath(v.setPath(value, path, v.TRUE), path), v.withMarks(v.TRUE, SENSITIVE));
  assert.equal(v.getPath(awaited('a', mapOf(STRING)), [{ key: 'k' }]).origin, 'a.id["k"]');
});

test('a value survives a structured clone', () => {
  const value = fromNative({ a: [0.1, 'x'] });
  assert.ok(v.sameValue(structuredClone(value), value));
});
