// What a comparison with the peers cannot show; test/language compares the results themselves.
import assert from 'node:assert/strict';
import { constants, generateKeyPairSync, publicEncrypt } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { inflateRawSync } from 'node:zlib';
import { compareSync } from 'bcryptjs';
import fc from 'fast-check';
import { DiagnosticError } from '../../diag/index.js';
import { parseExpression } from '../../hcl/index.js';
import { EPHEMERAL, fromNative, STRING, toNative, unknownValue, type Value, withMarks } from '../../value/index.js';
import { bind, evaluate, functionScope } from '../index.js';
import { deflate } from './deflate.js';
import { builtinFunctions } from './index.js';

function run(text: string, names: Record<string, Value> = {}, options = {}) {
  const functions = builtinFunctions({ dir: tmpdir(), pure: false, ...options });
  return evaluate(
    parseExpression({ name: 'test.tf', text }),
    bind(functionScope(functions), new Map(Object.entries(names))),
  );
}

const awaited = (name: string) => ({ ...unknownValue(STRING), waits: name, origin: `${name}.id` });
const unknowns = { a: awaited('a'), b: awaited('b') };

test('an unknown that is only passed along stays what it was', () => {
  for (const text of [
    'lookup({ k = a, l = b }, "k", b)',
    'element([b, a], 3)',
    'merge({ k = b }, { k = a }).k',
    'flatten([[b], [[a]]])[1]',
    'tolist([a, b])[0]',
    'concat([b], [a])[1]',
    'one(slice(reverse([a, b]), 1, 2))',
    'values(zipmap(["k"], [a]))[0]',
    'coalescelist([], [a])[0]',
    'nonsensitive(sensitive(tostring(a)))',
  ]) {
    const { waits, origin } = run(text, unknowns);
    assert.deepEqual({ waits, origin }, { waits: 'a', origin: 'a.id' }, text);
  }
});

test('a computed unknown waits for every argument', () => {
  for (const text of [
    'join(a, [b])',
    'coalesce(a, b)',
    'formatlist("%s%s", [a], b)[0]',
    'sort([a, b])[0]',
    'lookup({}, a, b)',
  ]) {
    assert.deepEqual(run(text, unknowns).waits, ['a', 'b'], text);
  }
  assert.equal(run('upper(a)', unknowns).origin, undefined);
});

test('ephemeral values stay ephemeral, or become null', () => {
  const token = withMarks(fromNative('t'), EPHEMERAL);
  assert.equal(run('jsonencode({ a = [token] })', { token }).marks, EPHEMERAL);
  assert.equal(run('nonsensitive(sensitive(token))', { token }).marks, EPHEMERAL);
  const result = run('ephemeralasnull({ a = [token, 1] })', { token });
  assert.deepEqual([toNative(result), result.deepMarks], [{ a: [null, 1] }, 0]);
});

test('an error never shows a sensitive argument', () => {
  for (const text of [
    'tonumber(s)',
    'parseint(s, 2)',
    'lookup({}, s)',
    'file(s)',
    'cidrhost(s, 1)',
    'regex("(${s}", "")',
    'timeadd(s, "1s")',
    'yamldecode("*${s}")',
    'templatefile(s, {})',
    'templatestring("$${${s}}", {})',
    'templatestring("$${${s}()}", {})',
    'templatestring("$${{}[v]}", { v = s })',
    'templatestring("$${1 ${s}}", {})',
  ]) {
    assert.throws(
      () => run(text, { s: run('sensitive("hunter2")') }),
      (caught) => caught instanceof DiagnosticError && !caught.message.includes('hunter2'),
      text,
    );
  }
});

test('runaway sizes are refused', () => {
  const laughs = Array.from({ length: 40 }, (_, i) => `k${i + 1}: &k${i + 1} [*k${i}, *k${i}]`).join('\n');
  const names = {
    laughs: fromNative(`k0: &k0 x\n${laughs}`),
    deep: fromNative('['.repeat(20_000) + ']'.repeat(20_000)),
    loop: fromNative('${templatestring(t, { t = t })}'),
  };
  for (const [text, message] of [
    ['range(1e12)', /at most 1024/],
    ['setproduct(range(1000), range(1000), range(1000))', /more than 1000000/],
    ['format("%99999999999d", 1)', /more than 1000000/],
    ['indent(1e12, "a\\nb")', /256 MiB/],
    ['replace(format("%999999s", ""), " ", format("%999999s", ""))', /256 MiB/],
    ['yamldecode(laughs)', /more than 5000000 elements/],
    ['yamldecode(deep)', /nested more than/],
    ['jsondecode(deep)', /nested more than/],
    ['templatestring(loop, { t = loop })', /include itself/],
  ] as const) {
    assert.throws(
      () => run(text, names),
      (caught) => caught instanceof DiagnosticError && message.test(caught.message),
      text,
    );
  }
});

test('yamldecode refuses a character that versions of YAML read differently, and names its line', () => {
  const decode = (text) => toNative(run('yamldecode(text)', { text: fromNative(text) }));
  assert.deepEqual(decode('a: "x\u2028z" # \u2028\nb: "x \\u2028"'), { a: 'x\u2028z', b: 'x \u2028' });
  assert.throws(() => decode('a: |\n  x\u2028  z\n'), /on line 2, U\+2028/);
  assert.throws(() => decode('a: "x\u0085z"'), /on line 1, U\+0085/);
});

test('functions that vary are unknown while planning', () => {
  const text = '[uuid(), timestamp(), bcrypt("x", 4), core::plantimestamp()]';
  const planTimestamp = '2024-01-01T00:00:00Z';
  assert.deepEqual(toNative(run(text, {}, { pure: true, planTimestamp })), [
    undefined,
    undefined,
    undefined,
    planTimestamp,
  ]);
  const [uuid, time, hash] = toNative(run(text));
  assert.match(uuid, /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
  assert.match(time, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  assert.ok(hash.startsWith('$2a$04$') && compareSync('x', hash));
});

test('paths start from the given folders', () => {
  const home = join(tmpdir(), 'home');
  assert.deepEqual(toNative(run('[pathexpand("~/a/"), abspath("b")]', {}, { home })), [
    join(home, 'a'),
    join(tmpdir(), 'b').replaceAll('\\', '/'),
  ]);
  assert.throws(() => run('pathexpand("~")'), /set HOME/);
});

test('rsadecrypt reads PKCS #1, PKCS #8 and OpenSSH keys', () => {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const secret = fromNative(
    publicEncrypt({ key: publicKey, padding: constants.RSA_PKCS1_PADDING }, Buffer.from('é')).toString('base64'),
  );
  const fields = (...parts) =>
    Buffer.concat(
      parts.flatMap((part) => [Buffer.from(part.length.toString(16).padStart(8, '0'), 'hex'), Buffer.from(part)]),
    );
  const numbers = ['n', 'e', 'd', 'qi', 'p', 'q'].map((name) =>
    Buffer.from(privateKey.export({ format: 'jwk' })[name], 'base64url'),
  );
  const openSsh = Buffer.concat([
    Buffer.from('openssh-key-v1\0'),
    fields('none', 'none', ''),
    Buffer.from([0, 0, 0, 1]),
    fields('', Buffer.concat([Buffer.alloc(8), fields('ssh-rsa', ...numbers)])),
  ]);
  const pems = ['pkcs1', 'pkcs8'].map((type) => privateKey.export({ type, format: 'pem' }));
  for (const pem of [
    ...pems,
    ['BEGIN', 'END'].map((edge) => `-----${edge} OPENSSH PRIVATE KEY-----`).join(`\n${openSsh.toString('base64')}\n`),
  ]) {
    assert.equal(toNative(run('rsadecrypt(secret, key)', { secret, key: fromNative(pem) })), 'é');
  }
  assert.throws(() => run('rsadecrypt("AAAA", key)', { key: fromNative(pems[0]) }), /does not decrypt/);
});

test('zlib reads back what deflate writes', () => {
  const pieces = fc.array(fc.tuple(fc.uint8Array({ maxLength: 300, size: 'max' }), fc.nat(40)));
  fc.assert(
    fc.property(pieces, (runs) => {
      const bytes = Buffer.concat(runs.flatMap(([piece, times]) => Array(times).fill(piece)));
      assert.deepEqual(inflateRawSync(deflate(bytes)), bytes);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a long text is counted in whole characters', () => {
  assert.equal(
    toNative(run('length(text)', { text: fromNative(`${'a👨‍👩‍👧🇩🇪'.repeat(2000)}x${'\u0323'.repeat(900)}`) })),
    6001,
  );
});
