import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectionOf } from './connection-string.js';

const read = (conn_str, env = {}) => {
  const { parameters, ...rest } = connectionOf({ conn_str }, { PGUSER: 'me', ...env });
  return { ...rest, password: parameters.get('password') };
};

for (const [text, env, expected] of [
  ['', {}, { host: 'localhost', port: 5432, database: 'me', sslmode: 'require' }],
  ['postgres://a%40b:p%2F%@[::1]:6/d?sslmode=disable', {}, { host: '::1', port: 6, user: 'a@b', password: 'p/%' }],
  ['postgresql:///d?host=/run/pg', {}, { host: '/run/pg', database: 'd', sslmode: 'disable' }],
  ["host = h password='it\\'s so' dbname=a\\ b", {}, { host: 'h', password: "it's so", database: 'a b' }],
  ['postgres://h/d', { PGHOST: 'other', PGPORT: '7', PGPASSWORD: 'x' }, { host: 'h', port: 7, password: 'x' }],
  ["search_path='a, b'", { PGOPTIONS: '-c x=1' }, { options: '-c x=1 -c search_path=a,\\ b' }],
]) {
  test(`reads ${JSON.stringify(text)}`, () => {
    const found = read(text, env);
    assert.deepEqual(found, { ...found, ...expected });
  });
}

for (const [text, message] of [
  ["password='hunter2", /must be a postgres:\/\/ URL/],
  ['postgres://u:hunter2/x@h/d', /percent-encode/],
  ['password=hunter2 service=x', /not support "service"/],
  ['host=a,b', /several hosts/],
  ['sslmode=allow', /"sslmode" must be/],
]) {
  test(`refuses ${text}`, () => {
    assert.throws(
      () => read(text),
      (caught) => message.test(caught.message) && !caught.message.includes('hunter2'),
    );
  });
}
