import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { request } from './request.js';

async function serve(t, handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

test('plain HTTP goes to the proxy with both sets of credentials', async (t) => {
  const proxy = await serve(t, ({ url, headers }, response) => {
    const decoded = [headers.authorization, headers['proxy-authorization']].map((header) => atob(header.slice(6)));
    response.end([url, headers.host, ...decoded].join(' '));
  });
  const url = new URL('http://me:a%40b@far.example.test/x?y=1');
  const response = await request({ url, env: { HTTP_PROXY: `us:100%@${proxy}` }, idleMs: 60_000 });
  assert.equal(await text(response), 'http://far.example.test/x?y=1 far.example.test me:a@b us:100%');
});

test('a server that falls silent is given up, before its answer or within it', async (t) => {
  const host = await serve(t, ({ url }, response) => url === '/begun' && response.write('x'));
  for (const path of ['/', '/begun']) {
    await assert.rejects(request({ url: new URL(`http://${host}${path}`), env: {}, idleMs: 100 }).then(text), {
      code: 'ETIMEDOUT',
    });
  }
});
