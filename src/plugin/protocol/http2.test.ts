// The client against Node's own HTTP/2 server.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http2';
import { connect } from 'node:net';
import { test } from 'node:test';
import { decodeHeaders, encodeHeaders } from './hpack.js';
import { Http2Client } from './http2.js';

async function clientOf(t, onStream, options = {}) {
  const server = createServer(options).on('stream', (stream, headers) =>
    onStream(
      stream.on('error', () => {}),
      headers,
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new Http2Client(connect(server.address().port, '127.0.0.1'));
  t.after(() => {
    client.close();
    server.close();
  });
  return (body, path = '/') =>
    new Promise((resolve) => {
      const chunks = [];
      client.request(
        encodeHeaders({ ':method': 'POST', ':scheme': 'http', ':path': path, ':authority': 'localhost' }),
        body,
        {
          data: (chunk) => chunks.push(chunk),
          end: (headers, cause) =>
            resolve({ body: Buffer.concat(chunks), headers: headers && decodeHeaders(headers), cause }),
        },
      );
    });
}

function echo(stream) {
  stream.respond();
  stream.pipe(stream);
}

test('bodies of any size come through narrow windows, padding and few streams', async (t) => {
  const request = await clientOf(t, echo, {
    settings: { initialWindowSize: 5000, maxConcurrentStreams: 2 },
    paddingStrategy: 1,
  });
  await request(Buffer.of(1));
  const bodies = [0, 1, 16_384, 16_385, 65_536, 1_000_000].map((size) => randomBytes(size));
  const replies = await Promise.all(bodies.map((body) => request(body)));
  for (const [i, { body }] of replies.entries()) assert.ok(body.equals(bodies[i]));
});

test('every printable character is read back, in a block that takes several frames', async (t) => {
  const printable = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 126 - i));
  const message = `${printable}${'eat '.repeat(9000)}.`;
  const request = await clientOf(t, (stream, headers) =>
    stream.respond({ 'grpc-message': message, 'x-path': headers[':path'] }, { endStream: true }),
  );
  for (const length of [1, 126, 127, 128, 254, 255, 256, 3000]) {
    const path = '/'.padEnd(length, 'p');
    const { headers } = await request(Buffer.of(1), path);
    assert.deepEqual([headers.get('grpc-message'), headers.get('x-path')], [message, path]);
  }
});

test('a reset ends one call, and a lost connection all of them', async (t) => {
  const request = await clientOf(t, (stream, { ':path': path }) => {
    if (path === '/reset') stream.close(2);
    if (path === '/drop') stream.session.destroy();
  });
  const waiting = request(Buffer.of(1));
  assert.match((await request(Buffer.of(1), '/reset')).cause, /reset with code 2/);
  await request(Buffer.of(1), '/drop');
  assert.ok((await waiting).cause);
  assert.ok((await request(Buffer.of(1))).cause);
});

test('a server that is leaving still answers the open call, and a new one fails rather than waits', async (t) => {
  let finish: () => void;
  const request = await clientOf(t, (stream, { ':path': path }) => {
    if (path === '/slow') finish = () => echo(stream);
    else {
      stream.session.goaway();
      stream.session.ping(() => echo(stream));
    }
  });
  const slow = request(Buffer.of(7), '/slow');
  await request(Buffer.of(1));
  assert.match((await request(Buffer.of(1))).cause, /shutting down/);
  finish();
  assert.deepEqual([...(await slow).body], [7]);
});

test('a ping is answered although nothing else is sent', async (t) => {
  const request = await clientOf(t, (stream) => stream.session.ping(() => echo(stream)));
  assert.deepEqual([...(await request(Buffer.of(7))).body], [7]);
});
