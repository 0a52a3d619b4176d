import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { until } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import {
  FAR_HOST,
  failure,
  LOCK,
  needsOpenssl,
  requiring,
  sha256,
  sign,
  signingKey,
  startRegistry,
  zipOf,
} from './registry.js';

function assertNothingInstalled({ dir }) {
  const providers = join(dir, '.terraform/providers');
  assert.deepEqual(existsSync(providers) ? readdirSync(providers) : [], []);
  assert.ok(!existsSync(join(dir, LOCK)));
}

function cutShort(bytes, response) {
  response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, 50), () => response.destroy());
}

describe('installing from a registry', needsOpenssl(), () => {
  test('tofu and ordo write the same lock file, also on an upgrade', needsLab(), async (t) => {
    const registry = await startRegistry(t);
    for (const version of ['1.2.0', '1.10.0', '2.0.0', '1.11.0-beta']) await registry.addProvider('acme/own', version);
    await registry.addProvider('hashicorp/plain', '0.1.0');
    await registry.addProvider('acme-labs/other', '3.0.0');
    const own = `${registry.host}/acme/own`;
    const files = {
      ...requiring({ [own]: '< 3, ~>1.2', 'acme-labs/other': '3.0.0' }),
      'more.tf': 'resource "plain_thing" "a" {}\nmodule "m" { source = "./m" }',
      'm/main.tf': requiring({ [own]: '>= 1, != 1.3.0' })['main.tf'],
    };
    const [ours, theirs] = [registry.project(files), registry.project(files)];
    const [{ stdout }] = await Promise.all([ours.ordo('init'), theirs.tofu('init')]);
    assert.equal(ours.read(LOCK), theirs.read(LOCK));
    assert.match(stdout, /Installed .*acme\/own v1\.10\.0 \(signed, key ID [\dA-F]{16}\)/);

    await registry.addProvider('acme/own', '1.12.0');
    registry.requests.length = 0;
    await ours.ordo('init');
    assert.deepEqual(registry.requests, [], 'what is locked and installed needs no network');
    await Promise.all([ours.ordo('init', '-upgrade'), theirs.tofu('init', '-upgrade')]);
    assert.match(ours.read(LOCK), /"1\.12\.0"/);
    assert.equal(ours.read(LOCK), theirs.read(LOCK));
  });

  const faults = {
    'a tampered archive': [
      /does not match the checksum/,
      (routes, { zip }) => routes.set(zip, zipOf({ 'terraform-provider-a': 'other' })),
    ],
    'a tampered archive that the registry stands by': [
      /not in the author's list/,
      (routes, { zip, meta }) => {
        meta.shasum = sha256(routes.set(zip, zipOf({ 'terraform-provider-a': 'other' })).get(zip));
      },
    ],
    'tampered checksums': [
      /signature .* is not valid/,
      (routes, { sums }) => routes.set(sums, `${routes.get(sums)}\n`),
    ],
    "a stranger's signature": [
      /signature .* is not valid .*none of the keys/,
      async (routes, { sums, signature }) => routes.set(signature, await sign(routes.get(sums), await signingKey())),
    ],
    'a signature that is none': [
      /signature .* is not valid/,
      (routes, { signature }) => routes.set(signature, '<html>'),
    ],
    'a private registry without keys': [/lists no key/, (_, { meta }) => Object.assign(meta, { signing_keys: null })],
    'a cut download': [
      /failed 2 times: the connection was cut/,
      (routes, { zip }) => {
        const bytes = routes.get(zip);
        routes.set(zip, (_, response) => cutShort(bytes, response));
      },
    ],
    'a protocol that is too old': [/protocol 4\.0/, (_, { meta }) => Object.assign(meta, { protocols: ['4.0'] })],
    'a login page': [/is not JSON/, (routes) => routes.set('/providers/acme/a/versions', '<html>')],
    'an unknown provider': [/not found in the registry/, (routes) => routes.delete('/providers/acme/a/versions')],
    'a redirect to plain HTTP': [
      /not encrypted/,
      (routes, { sums }) =>
        routes.set(sums, (_, response) => response.writeHead(302, { location: 'http://127.0.0.1:1/' }).end()),
    ],
  };
  for (const [name, [message, spoil]] of Object.entries(faults)) {
    test(`${name} is a clear error and installs nothing`, async (t) => {
      const registry = await startRegistry(t);
      await spoil(registry.routes, await registry.addProvider('acme/a', '1.0.0'));
      const env = { TF_PROVIDER_DOWNLOAD_RETRY: '1' };
      const project = registry.project(requiring({ [`${registry.host}/acme/a`]: '' }), { env });
      assert.match(await failure(project.ordo, 'init'), message);
      assertNothingInstalled(project);
    });
  }

  test('a release that was replaced after it was locked stops everything', async (t) => {
    const registry = await startRegistry(t);
    await registry.addProvider('acme/a', '1.0.0');
    const project = registry.project(requiring({ 'acme/a': '' }));
    await project.ordo('init');
    const locked = project.read(LOCK);
    rmSync(join(project.dir, '.terraform'), { recursive: true });
    await registry.addProvider('acme/a', '1.0.0', { build: 'again' });
    for (const flags of [[], ['-upgrade']]) {
      assert.match(
        await failure(project.ordo, 'init', ...flags),
        /does not match any of the checksums in \.terraform\.lock/,
      );
    }
    assert.equal(project.read(LOCK), locked);
    assert.deepEqual(readdirSync(join(project.dir, '.terraform/providers')), []);
  });

  test('an interrupted download leaves nothing', { skip: process.platform === 'win32' }, async (t) => {
    const registry = await startRegistry(t);
    const { zip } = await registry.addProvider('acme/a', '1.0.0');
    registry.routes.set(zip, (_, response) => response.write('PK'));
    const project = registry.project(requiring({ 'acme/a': '' }));
    const job = project.ordo.start(['init']);
    await until(() => registry.downloads().length > 0);
    job.child.kill('SIGINT');
    assert.match((await job.done).stderr, /interrupted/);
    assertNothingInstalled(project);
  });

  test('passing faults are retried, and providers download side by side', async (t) => {
    const registry = await startRegistry(t);
    const { routes } = registry;
    const waiting = [];
    for (const name of ['acme/a', 'acme/b']) {
      const { zip, sums } = await registry.addProvider(name, '1.0.0');
      const [bytes, text] = [routes.get(zip), routes.get(sums)];
      routes.set(sums, (_, response) => routes.set(sums, text) && response.writeHead(503).end());
      routes.set(zip, (_, response) => {
        routes.set(zip, bytes);
        if (waiting.push(() => cutShort(bytes, response)) === 2) for (const answer of waiting) answer();
      });
    }
    const { stdout } = await registry.project(requiring({ 'acme/a': '', 'acme/b': '' })).ordo('init');
    assert.equal(stdout.match(/- Installed /g).length, 2);
    assert.equal(registry.downloads().length, 4);
  });

  test("OpenTofu's registry may lack a key or have an expired one, unless that is forbidden", async (t) => {
    const registry = await startRegistry(t);
    const signedAt = new Date('2020-01-01');
    const key = await signingKey({ date: signedAt, keyExpirationTime: 86_400 });
    await registry.addProvider('acme/old', '1.0.0', { key, signedAt });
    (await registry.addProvider('acme/bare', '1.0.0')).meta.signing_keys = {};
    const files = requiring({ 'acme/old': '', 'acme/bare': '' });
    const { stdout } = await registry.project(files).ordo('init');
    assert.match(stdout, /acme\/old .*which has expired/);
    assert.match(stdout, /acme\/bare .*not signed/);
    const env = { OPENTOFU_ENFORCE_GPG_VALIDATION: 'true', OPENTOFU_ENFORCE_GPG_EXPIRATION: 'true' };
    assert.match(await failure(registry.project(files, { env }).ordo, 'init'), /lists no key.*has expired/);
  });

  test('a token goes to the registry, and not to downloads or to where a redirect leads', async (t) => {
    const [registry, elsewhere] = [await startRegistry(t), await startRegistry(t)];
    await registry.addProvider('acme/a', '1.0.0');
    const versions = '/providers/acme/a/versions';
    elsewhere.routes.set('/list', registry.routes.get(versions));
    registry.routes.set(versions, ({ headers }, response) => {
      response
        .writeHead(headers.authorization === 'Bearer right' ? 307 : 401, { location: `${elsewhere.url}/list` })
        .end();
    });
    const files = requiring({ [`${FAR_HOST}/acme/a`]: '' });
    const settings = (token) =>
      `${registry.hostBlock(FAR_HOST, 'providers')}credentials "${FAR_HOST}" { token = "${token}" }`;
    const refused = await failure(registry.project(files, { settings: settings('stale') }).ordo, 'init');
    assert.match(refused, /status 401\. Check your credentials/);
    assert.doesNotMatch(refused, /stale/);
    await registry.project(files, { settings: settings('right') }).ordo('init');
    await registry
      .project(files, { settings: settings('stale'), env: { TF_TOKEN_registry_example_test: 'right' } })
      .ordo('init');
    const others = [...elsewhere.requests, ...registry.requests.filter(({ path }) => path.startsWith('/files'))];
    assert.deepEqual([...new Set(others.map(({ authorization }) => authorization))], [undefined]);
  });

  test('HTTPS_PROXY carries the requests, and an unknown authority is refused', async (t) => {
    const registry = await startRegistry(t);
    await registry.addProvider('acme/a', '1.0.0');
    const tunnels = new Set();
    const proxy = createServer().on('connect', ({ url, headers }, client) => {
      tunnels.add(`${url} ${headers['proxy-authorization']}`);
      const server = connect(registry.port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
      client
        .on('error', () => {})
        .pipe(server.on('error', () => {}))
        .pipe(client);
    });
    await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    t.after(() => proxy.close());
    const files = requiring({ [`${FAR_HOST}/acme/a`]: '' });
    const env = { HTTPS_PROXY: `http://me:secret@127.0.0.1:${proxy.address().port}` };
    await registry.project(files, { env }).ordo('init');
    assert.deepEqual([...tunnels], [`${FAR_HOST}:443 Basic ${btoa('me:secret')}`]);
    const wary = registry.project(files, { env: { ...env, SSL_CERT_FILE: '' } });
    assert.match(await failure(wary.ordo, 'init'), /self.signed certificate.*SSL_CERT_FILE/);
  });
});
