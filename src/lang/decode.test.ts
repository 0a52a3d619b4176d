import assert from 'node:assert/strict';
import { test } from 'node:test';
import { textOf } from '../diag/index.js';
import { parseFile, parseJsonFile } from '../hcl/index.js';
import { blockOf } from '../schema/index.js';
import {
  DYNAMIC,
  formatPath,
  getPath,
  listOf,
  markedPaths,
  NUMBER,
  objectOf,
  STRING,
  toNative,
  UNKNOWN,
} from '../value/index.js';
import { bind, builtinFunctions, decodeBody, functionScope, rangeAt } from './index.js';

const optional = (type) => ({ type, optional: true });
const sized = blockOf({ size: optional(NUMBER) });
const schema = blockOf(
  {
    name: { type: STRING, required: true },
    rule: optional(
      listOf(
        objectOf([
          ['port', NUMBER],
          ['note', STRING],
        ]),
      ),
    ),
  },
  {
    disk: { nesting: 'list', block: sized, maxItems: 3 },
    boot: { nesting: 'single', block: sized },
    pool: { nesting: 'set', block: sized },
    named: { nesting: 'map', block: sized },
    extra: { nesting: 'list', block: blockOf({ any: optional(DYNAMIC) }) },
  },
);
const scope = bind(
  functionScope(builtinFunctions({ dir: '.', pure: true })),
  new Map([
    ['later', { ...UNKNOWN, waits: 'later' }],
    ['other', { ...UNKNOWN, waits: 'other' }],
  ]),
);
const body = (text) => parseFile({ name: 'main.tf', text: `name = 1\n${text}` });
const decode = (text) => decodeBody(body(text), schema, scope);
const dynamic = (type, forEach, content) => `dynamic "${type}" {\nfor_each = ${forEach}\ncontent { ${content} }\n}\n`;

test('blocks of every nesting, written and generated', () => {
  for (const [text, name, expected] of [
    ['', 'name', '1'],
    ['', 'disk', []],
    ['', 'boot', null],
    ['', 'rule', null],
    ['rule = []', 'rule', []],
    ['rule { port = "80" }', 'rule', [{ note: null, port: 80 }]],
    [dynamic('rule', '[]', ''), 'rule', null],
    [dynamic('disk', '[]', ''), 'disk', []],
    [
      `disk { size = 1 }\n${dynamic('disk', '{ 2 = 0, 3 = 0 }', 'size = disk.key')}`,
      'disk',
      [{ size: 1 }, { size: 2 }, { size: 3 }],
    ],
    [dynamic('pool', '[2, 1, 2]', 'size = pool.value'), 'pool', [{ size: 1 }, { size: 2 }]],
    [dynamic('boot', '[5]', 'size = boot.value'), 'boot', { size: 5 }],
    [
      'named a { size = 1 }\ndynamic named {\nfor_each = ["b"]\niterator = i\nlabels = [i.value]\ncontent { size = i.key }\n}',
      'named',
      { a: { size: 1 }, b: { size: 0 } },
    ],
    ['extra { any = 1 }\nextra { any = "a" }', 'extra', [{ any: 1 }, { any: 'a' }]],
  ]) {
    assert.deepEqual(toNative(getPath(decode(text), [name])), expected, text);
  }
});

test('the JSON syntax decodes alike', () => {
  const data = {
    name: 1,
    disk: [{ size: 1 }],
    dynamic: { pool: { for_each: [2], content: { size: '${pool.value}' } } },
  };
  const decoded = decodeBody(parseJsonFile({ name: 'main.tf.json', text: JSON.stringify(data) }), schema, scope);
  assert.deepEqual(decoded, decode('disk { size = 1 }\npool { size = 2 }'));
});

test('blocks over an unknown are unknown, and wait for their content too', () => {
  const disks = getPath(decode(`disk {}\n${dynamic('disk', 'later', 'size = other')}`), ['disk']);
  assert.deepEqual(
    [disks.kind, disks.type.kind, [disks.waits].flat(9).sort()],
    ['unknown', 'list', ['later', 'other']],
  );
});

test('marks are kept, and spread from a for_each', () => {
  const value = decode(`pool { size = sensitive(1) }\n${dynamic('disk', 'sensitive([1])', 'size = 1')}`);
  assert.deepEqual(
    markedPaths(value).map(({ path }) => formatPath(path)),
    ['.disk[0].size', '.pool'],
  );
});

test('a nested block does not reveal what it takes from a sensitive for_each', () => {
  const inner = blockOf({ index: optional(NUMBER), secret: optional(NUMBER) });
  const outer = blockOf(
    {},
    { disk: { nesting: 'list', block: blockOf({}, { key: { nesting: 'list', block: inner } }) } },
  );
  const text = dynamic('disk', 'sensitive([7])', '\nkey {\n index = disk.key\n secret = disk.value\n}\n');
  const value = decodeBody(parseFile({ name: 'main.tf', text }), outer, scope);
  assert.deepEqual(
    markedPaths(value).map(({ path }) => formatPath(path)),
    ['.disk[0].key[0].secret'],
  );
});

test('mistakes are named', () => {
  for (const [text, expected] of [
    ['disk { sise = 1 }', /Unsupported argument.*mean "size"/],
    ['disk { size = "a" }\nboot { size = [] }', /Incorrect attribute value type.*\nIncorrect attribute value type/],
    ['boot {}\nboot {}', /Duplicate boot block/],
    ['named a {}\nnamed a {}', /Duplicate named block/],
    ['rule = []\nrule {}', /one form or the other/],
    [dynamic('disk', 'range(4)', ''), /Too many disk blocks/],
    [dynamic('disk', 'null', ''), /Invalid dynamic for_each value/],
    [dynamic('dsik', '[]', ''), /mean "disk"/],
    ['dynamic disk { for_each = [] }', /Missing dynamic content block/],
  ]) {
    assert.throws(() => decode(text), expected, text);
  }
  const needy = blockOf(
    { size: { type: NUMBER, required: true } },
    { disk: { nesting: 'list', block: sized, minItems: 1 } },
  );
  assert.throws(() => decodeBody(parseFile({ name: 'a', text: '' }), needy, scope), /"size" is required/);
  assert.throws(() => decodeBody(parseFile({ name: 'a', text: 'size = 1' }), needy, scope), /Insufficient disk blocks/);
});

test('a path leads to the nearest source', () => {
  const source = body(`rule = [{ port = 80 }]\nboot {}\ndisk { size = 10 }\n${dynamic('disk', 'later', 'size = 20')}`);
  for (const [path, expected] of [
    [['rule', { key: 0 }, 'port'], '80'],
    [['rule', { key: 0 }, 'note'], '{ port = 80 }'],
    [['boot', 'size'], 'boot'],
    [['disk', { key: 0 }, 'size'], '10'],
    [['disk', { key: 2 }, 'size'], '20'],
    [['pool'], ''],
  ]) {
    assert.equal(textOf(rangeAt(source, path)), expected);
  }
});
