import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectionFrom } from './settings.js';

const connect = (fly_http_endpoint, fly_api_token = 'secret', env = {}) =>
  connectionFrom({ fly_http_endpoint, fly_api_token }, env);

test('an endpoint is HTTPS unless it is loopback', () => {
  for (const [endpoint, base] of [
    [null, 'https://api.machines.dev'],
    ['api.machines.dev', 'https://api.machines.dev'],
    ['https://fly.example/v1/', 'https://fly.example'],
    ['127.0.0.1:4280', 'http://127.0.0.1:4280'],
    ['localhost:443', 'http://localhost:443'],
    ['http://[::1]:4280/', 'http://[::1]:4280'],
    ['127.0.0.1.example:4280', 'https://127.0.0.1.example:4280'],
  ]) {
    assert.equal(connect(endpoint).base, base);
  }
  for (const endpoint of ['http://fly.example', 'http://127.0.0.1.example', 'http://localhost.example']) {
    assert.throws(() => connect(endpoint), /clear text/);
  }
  for (const endpoint of ['ftp://fly.example', 'http://', 'a b', 'https://user:secret@fly.example']) {
    assert.throws(
      () => connect(endpoint),
      ({ message }) => /Invalid Fly.io endpoint/.test(message) && !/secret/.test(message),
    );
  }
});

test('a plain request never goes through a proxy', () => {
  const env = { HTTP_PROXY: 'http://proxy.example' };
  assert.deepEqual([connect('localhost:1', 't', env).env, connect('fly.example', 't', env).env], [{}, env]);
});

test('a token is sent in the form that its kind needs', () => {
  for (const [token, header] of [
    ['abc\n', 'Bearer abc'],
    ['Bearer abc', 'Bearer abc'],
    ['FlyV1 fm2_a,fm2_b', 'FlyV1 fm2_a,fm2_b'],
    ['fm1r_a, fo1_b,fm1a_c', 'FlyV1 fm1r_a,fm1a_c'],
  ]) {
    assert.equal(connect(null, token).authorization, header);
  }
  assert.throws(() => connect(null, null), /Set FLY_API_TOKEN/);
  assert.throws(
    () => connect(null, 'sec\nret'),
    ({ message }) => /Invalid Fly.io token/.test(message) && !/sec/.test(message),
  );
});

test('the environment fills in what is unset, but not what is unknown', () => {
  const env = { FLY_API_TOKEN: 'env', FLY_HTTP_ENDPOINT: 'localhost:1' };
  const { base, authorization } = connect(null, null, env);
  assert.deepEqual([base, authorization], ['http://localhost:1', 'Bearer env']);
  assert.equal(connectionFrom({ fly_api_token: null, fly_http_endpoint: undefined }, env), undefined);
  assert.equal(connectionFrom({ fly_api_token: undefined, fly_http_endpoint: null }, env), undefined);
});
