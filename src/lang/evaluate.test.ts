import assert from 'node:assert/strict';
import { test } from 'node:test';
import { textOf } from '../diag/index.js';
import { justArguments, parseExpression, parseJsonFile } from '../hcl/index.js';
import {
  BOOL,
  convert,
  describeType,
  fromNative,
  listOf,
  objectOf,
  STRING,
  stringValue,
  toNative,
  UNKNOWN,
  unknownValue,
  waitsOf,
} from '../value/index.js';
import { applyDefaults, bind, builtinFunctions, constant, evaluate, functionScope, typeConstraint } from './index.js';

const parse = (text) => parseExpression({ name: 'test', text });
const functions = functionScope(builtinFunctions({ dir: '.', pure: false }));
const from = (address, unknown) => ({ ...unknown, waits: address, origin: address });
const scope = bind(
  functions,
  new Map([
    ['nothing', fromNative(null)],
    ['server', fromNative({ name: 'web', disks: [{ size: 1 }, { size: 2 }] })],
    ['text', from('text', unknownValue(STRING))],
    ['flag', from('flag', unknownValue(BOOL))],
    ['anything', from('anything', UNKNOWN)],
    ['vpc', from('vpc', unknownValue(objectOf([['ids', listOf(STRING)]])))],
  ]),
);
const run = (text) => evaluate(parse(text), scope);

function failure(text) {
  try {
    run(text);
  } catch ({ diagnostics: [{ summary, detail, range }] }) {
    return `${textOf(range)} | ${summary}: ${detail}`;
  }
  assert.fail(`${text} did not fail`);
}

test('known results', () => {
  for (const [text, expected, type] of [
    ['1 + 2 * 3 - 4 / 2 % 3', 5],
    ['10 - 2 - 3', 5],
    ['-"1" < 0 == !false', true],
    ['0.1 + 0.2 <= 0.3', true],
    ['tolist([1]) == [1]', false],
    ['true ? 1 : "a"', '1'],
    ['true ? 1 : "a${nothing.x}"', '1'],
    ['true ? 1 : upper(nothing.x)', 1],
    ['false ? ["a"] : []', [], 'list of string'],
    ['nothing != null && nothing.x', false],
    ['nothing.x || true', true],
    ['flag && false', false],
    ['null && true', false],
    ['(flag ? 1 : 2) < 3', true],
    ['"a-${text}" == "b"', false],
    ['"${text}x" != null', true],
    ['length(flag ? tolist([1]) : tolist([2]))', 1],
    ['server.disks[*].size', [1, 2]],
    ['server.disks.*.size[1]', 2],
    ['[server][*].disks[*].size', [[1, 2]]],
    ['server[*].name', ['web']],
    ['nothing[*].x', []],
    ['toset(["b", "a"])[*]', ['a', 'b'], 'list of string'],
    ['server["disks"]["1"].size', 2],
    ['[for k, v in toset(["a"]) : k]', ['a']],
    ['[for i, v in ["a", "b"] : i if v != "a"]', [1]],
    ['{ for v in [1, 2, 3] : v % 2 => v... }', { 0: [2], 1: [1, 3] }],
    ['{ __proto__ = 1 }.__proto__', 1],
    ['"${[1]}"', [1]],
    ['"%{ if false }a%{ else }${1}%{ endif }%{ for k, v in { b = true } }${k}${v}%{ endfor }"', '1btrue'],
    ['max(1, [3, 2]...)', 3],
    ['try(server.x, nothing.y, 1, nothing.z)', 1],
    ['[can(server.x), core::can(server.name)]', [false, true]],
    ['convert({}, object({ a = optional(string, 1) }))', { a: '1' }],
  ]) {
    const value = run(text);
    assert.deepEqual(toNative(value), expected, text);
    if (type) assert.equal(describeType(value.type), type, text);
  }
});

test('an unknown remembers what it waits for, and its origin while it is only passed along', () => {
  for (const [text, waits, origin] of [
    ['vpc.ids[0]', ['vpc'], 'vpc.ids[0]'],
    ['([for x in [{ a = "${text}" }] : x][*].a)[0]', ['text'], 'text'],
    ['true ? text : anything', ['text'], 'text'],
    ['try(vpc.ids[0], text)', ['text', 'vpc'], 'vpc.ids[0]'],
    ['"a${text}"', ['text']],
    ['upper(text)', ['text']],
    ['!flag', ['flag']],
    ['anything + length(text)', ['anything', 'text']],
    ['flag ? text : "a"', ['flag', 'text']],
    ['vpc.ids[*]', ['vpc']],
    ['anything[*][text]', ['anything', 'text']],
    ['{ a = anything }[text]', ['anything', 'text']],
    ['{ (text) = flag }', ['flag', 'text']],
    ['[for x in vpc.ids : "${x}${text}"]', ['text', 'vpc']],
    ['[for x in [1] : text if flag]', ['flag', 'text']],
    ['"%{ for x in [1] }${text}%{ endfor }"', ['text']],
    ['concat([text], anything...)', ['anything', 'text']],
    ['can(anything.a)', ['anything']],
  ]) {
    const value = run(text);
    assert.equal(value.kind, 'unknown', text);
    assert.deepEqual([...new Set([waitsOf(value)].flat(9))].sort(), waits, text);
    assert.equal(value.origin, origin, text);
  }
});

test('a result is sensitive where the peers make it so', () => {
  for (const [text, sensitive] of [
    ['true ? "a" : sensitive("b")', true],
    ['sensitive(false) && true', true],
    ['sensitive(server).name', true],
    ['[1][sensitive(0)]', true],
    ['{ (sensitive("a")) = 1 }', true],
    ['[for x in sensitive([]) : x]', true],
    ['[for x in [1] : x if sensitive(false)]', true],
    ['sensitive(server.disks)[*].size', true],
    ['"%{ for x in [sensitive(1)] }${x}%{ endfor }"', true],
    ['max(sensitive([1])...)', true],
    ['[sensitive(1), 2][1]', false],
    ['can(sensitive(1))', false],
  ]) {
    assert.equal(run(text).marks !== 0, sensitive, text);
  }
});

test('an error points at the part that is wrong', () => {
  for (const [text, expected] of [
    ['1 + sever.name', /^sever.name \| Unknown variable.*mean "server"/],
    ['upper(server.nmae)', /^\.nmae \| Unsupported attribute.*mean "name"/],
    ['server.disks.size', /^\.size \|.*\[\*\]\.size/],
    ['server.disks[1 + 1]', /^1 \+ 1 \| Invalid index.*last is 1/],
    ['vpc["x"]', /Invalid index/],
    ['toset([1])[0]', /^\[0\] \| Invalid index.*tolist/],
    ['uper("a")', /^uper \| Call to unknown function.*mean "upper"/],
    ['upper()', /Not enough function arguments/],
    ['max(1, [])', /^\[\] \| Invalid function argument/],
    ['max("a"...)', /^"a" \| Invalid expanding/],
    ['1 + "a"', /^"a" \| Invalid operand/],
    ['true || "a"', /^"a" \| Invalid operand/],
    ['nothing.x && flag', /^\.x \| Attempt to get attribute from null/],
    ['null + 1', /^null \| Operation failed/],
    ['0 / 0', /^0 \/ 0 \| Operation failed/],
    ['1 ? 2 : 3', /^1 \| Incorrect condition type/],
    ['true ? { a = [] } : { a = 1 }', /Inconsistent conditional.*tuple at \.a.*number/],
    ['"a${nothing}"', /^nothing \| Invalid template interpolation/],
    ['{ server.name = 1 }', /^server.name \| Ambiguous attribute key/],
    ['{ for x in [1, 1] : x => x }', /^x \| Duplicate object key.*"1"/],
    ['[for x in [] : x if nothing.x]', /^\.x \|/],
    ['[for x in "a" : x]', /^"a" \| Iteration over non-iterable/],
    ['try(server.a, server.b)', /Every argument of try failed:\n.*"a".*\n.*"b"/],
  ]) {
    assert.match(failure(text), expected, text);
  }
});

test('an error never quotes a secret', () => {
  for (const text of [
    'server[sensitive("hunter2")]',
    'sensitive({ hunter2 = 1 }).hunter',
    '{ for x in [1, 2] : sensitive("hunter2") => x }',
    '{ for x in sensitive(["hunter2", "hunter2"]) : x => 1 }',
    '[for x in sensitive(["hunter2"]) : tonumber(x)]',
    'try([for x in sensitive(["hunter2"]) : server[x]])',
    'convert(sensitive({ hunter2 = "a" }), map(number))',
    'true ? sensitive({ hunter2 = [] }) : { a = 1 }',
  ]) {
    assert.doesNotMatch(failure(text).split(' | ')[1], /hunter2/, text);
  }
});

test('try lets through an exception that is no diagnostic', () => {
  const suspending = { ...scope, resolve: () => assert.fail('not ready') };
  assert.throws(() => evaluate(parse('try(a, 1)'), suspending), /not ready/);
});

test('a JSON string is a template, but plain text in a constant', () => {
  const { expr } = justArguments(parseJsonFile({ name: 'a.json', text: '{"a": {"${server.name}": "${1 + 1}"}}' })).get(
    'a',
  );
  assert.deepEqual(toNative(evaluate(expr, scope)), { web: 2 });
  assert.deepEqual(toNative(constant(expr)), { '${server.name}': '${1 + 1}' });
  assert.throws(() => constant(parse('a')), /Variables not allowed/);
  assert.throws(() => constant(parse('try(1)')), /Function calls not allowed/);
});

test('a costly part is computed once for the same inputs, and again for others', () => {
  let calls = 0;
  const counted = { call: ([value]) => ++calls && value };
  const counting = functionScope({ get: () => counted, names: () => [] });
  const numbers = (start) => fromNative(Array.from({ length: 100 }, (_, i) => ({ n: start + i })));
  const lists = [numbers(0), numbers(1000)];
  const callsFor = (text) => {
    const expr = parse(text);
    calls = 0;
    for (let i = 0; i < 100; i++) {
      const names = new Map([
        ['all', lists[i % 2]],
        ['i', fromNative(i)],
        ['key', stringValue('n')],
      ]);
      assert.equal(toNative(evaluate(expr, bind(counting, names))), (i % 2) * 1000 + i);
    }
    return calls;
  };
  assert.ok(callsFor('[for x in all : pure(x[key])][i]') <= 300);
  assert.ok(callsFor('(all[*][pure(key)])[i]') <= 300);
  assert.ok(callsFor('pure(all)[i].n') <= 3);
  assert.equal(callsFor('[for x in all : uuid(x.n)][i]'), 10_000);
});

test('a large arm of a conditional is converted once for each type of the other', () => {
  const large = bind(scope, new Map([['all', fromNative(Array.from({ length: 100 }, (_, i) => i))]]));
  const [first, second, other] = ['true ? all : []', '1 > 0 ? all : []', 'true ? all : ["a"]'].map((text) =>
    evaluate(parse(text), large),
  );
  assert.equal(first, second);
  assert.deepEqual([describeType(first.type), describeType(other.type)], ['list of number', 'list of string']);
});

test('defaults fill optional attributes at every depth', () => {
  const { type, defaults } = typeConstraint(
    parse('map(object({ a = optional(number, 1), b = optional(list(object({ c = optional(bool, true) })), [{}]) }))'),
  );
  const value = convert(applyDefaults(run('{ x = {}, y = { a = null, b = [{ c = false }, {}] } }'), defaults), type);
  assert.deepEqual(toNative(value), { x: { a: 1, b: [{ c: true }] }, y: { a: 1, b: [{ c: false }, { c: true }] } });
});

test('a wrong type constraint says what is expected', () => {
  for (const [text, expected] of [
    ['"string"', /no quotes/],
    ['list(strng)', /mean "string"/],
    ['set', /set\(string\)/],
    ['list(optional(string))', /attributes of an object/],
    ['object({ a = optional(number, "x") })', /Invalid default value/],
    ['object({ a = bool, a = bool })', /declared twice/],
  ]) {
    assert.throws(() => typeConstraint(parse(text)), expected, text);
  }
});
