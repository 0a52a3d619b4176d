import assert from 'node:assert/strict';
import { test } from 'node:test';
import { textOf } from '../diag/index.js';
import {
  bodyVariables,
  content,
  keyword,
  mergeBodies,
  parseExpression,
  parseFile,
  parseJsonFile,
  partialContent,
  staticExpr,
  staticList,
  variablesOf,
} from './index.js';

const native = (text) => parseFile({ name: 'main.tf', text });
const json = (data) => parseJsonFile({ name: 'main.tf.json', text: JSON.stringify(data) });
const written = (variables) => variables.map((variable) => textOf(variable.range));
const headers = ({ blocks }) => blocks.map(({ type, labels }) => [type, ...labels].join(' '));

const spec = {
  arguments: ['name', 'size'],
  required: ['name'],
  blocks: { disk: ['kind'], dynamic: ['type'], tag: [] },
};

test('content reports every mistake, with the likely intent', () => {
  const body = native('nmae = 1\ntag = {}\nsize {}\ndisk {}\nconstructor {}\n');
  assert.throws(
    () => content(body, spec),
    ({ message }) => {
      for (const part of [
        /Missing kind for disk/,
        /mean "name"/,
        /write tag \{/,
        /write size =/,
        /"constructor"/,
        /"name" is required/,
      ]) {
        assert.match(message, part);
      }
      return true;
    },
  );
});

test('in JSON, the spec tells blocks from arguments', () => {
  const body = json({
    '//': '${no.no}',
    name: { a: 1 },
    disk: [{ ssd: [{}, {}] }, { hdd: {} }],
    tag: null,
    other: '${a.b}',
  });
  const found = partialContent(body, spec);
  assert.deepEqual([...found.arguments.keys()], ['name']);
  assert.deepEqual(headers(found), ['disk ssd', 'disk ssd', 'disk hdd']);
  assert.deepEqual(written(bodyVariables(found.rest)), ['a.b']);
  assert.throws(() => content(body, spec), /Extraneous JSON object property.*"other"/);
});

test('an override replaces arguments by name and blocks by type', () => {
  const base = native('name = old.name\nsize = old.size\ndisk a {}\ntag {\n x = old.tag\n}\n');
  for (const override of [
    native('size = new.size\ndynamic "tag" {\n for_each = new.tags\n content { x = tag.value }\n}\n'),
    json({ size: '${new.size}', dynamic: { tag: { for_each: '${new.tags}', content: { x: '${tag.value}' } } } }),
  ]) {
    const merged = mergeBodies(base, override);
    assert.deepEqual(headers(content(merged, spec)), ['disk a', 'dynamic tag']);
    assert.match(textOf(content(merged, spec).arguments.get('size').range), /new.size/);
    assert.deepEqual(written(bodyVariables(merged)), ['old.name', 'new.size', 'new.tags']);
  }
});

test('the variables of an expression are the free ones, with their literal steps', () => {
  for (const [text, expected] of [
    ['a.b[0]["c"].d[e.f].g', ['a.b[0]["c"].d', 'e.f']],
    ['a.b[*].c[d]', ['a.b', 'd']],
    ['{ a = b, (c) = true }', ['b', 'c']],
    ['[for k, v in v : [k, v, w] if k]', ['v', 'w']],
    ['"%{ for a in b }${a}${c}%{ endfor }${a}"', ['b', 'c', 'a']],
    ['convert(a, list(string))', ['a']],
  ]) {
    assert.deepEqual(written(variablesOf(parseExpression({ name: 'x', text }))), expected, text);
  }
});

test('the iterator of a dynamic block is bound in its content only', () => {
  const body = native(`dynamic "a" {
    for_each = a.outer
    iterator = it
    content {
      x = f(it.value, a.free)
      dynamic "b" {
        for_each = it.value
        content { y = provider::p::g(b.key, it.key) }
      }
    }
  }`);
  assert.deepEqual(written(bodyVariables(body)), ['a.outer', 'a.free']);
});

test('a JSON string can be read as syntax, with or without escapes', () => {
  const { expr } = content(json({ name: ['a.b', 'c["d"]', 'all'] }), spec).arguments.get('name');
  const [plain, escaped, word] = staticList(expr);
  assert.equal(textOf(staticExpr(plain).range), 'a.b');
  assert.equal(staticExpr(escaped).steps[0].key.value, 'd');
  assert.equal(staticExpr(escaped).range, escaped.range);
  assert.deepEqual([keyword(word), keyword(plain)], ['all', undefined]);
});
