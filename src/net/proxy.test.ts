import assert from 'node:assert/strict';
import { test } from 'node:test';
import { proxyFor } from './proxy.js';

for (const [NO_PROXY, proxied, direct] of [
  ['', ['a.test'], ['localhost', '127.0.0.2', '[::1]']],
  ['*', [], ['a.test']],
  ['x.test, A.test', ['ba.test'], ['a.test', 'b.a.test']],
  ['.a.test,*.b.test', ['a.test', 'b.test'], ['x.a.test', 'x.b.test']],
  ['a.test:8443', ['a.test'], ['a.test:8443']],
  ['192.0.2.0/25,2001:db8::1', ['192.0.2.200', 'a.test'], ['192.0.2.1', '[2001:db8::1]']],
]) {
  test(`NO_PROXY=${NO_PROXY}`, () => {
    const env = { https_proxy: 'proxy.test:3128', NO_PROXY };
    const through = [...proxied, ...direct].filter(
      (host) => proxyFor(new URL(`https://${host}`), env) === 'http://proxy.test:3128',
    );
    assert.deepEqual(through, proxied);
  });
}
