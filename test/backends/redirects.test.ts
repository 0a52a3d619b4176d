// A store that redirects to another server must not get credentials, a key or a state sent there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project } from '../support/project.js';
import { serve } from './network.js';
import { failure } from './support.js';

const KEY = Buffer.alloc(32, 1).toString('base64');

const BACKENDS = {
  gcs: (url) =>
    `bucket = "b"\n access_token = "hunter"\n encryption_key = "${KEY}"\n storage_custom_endpoint = "${url}"`,
  s3: (url) =>
    `bucket = "b"\n key = "k"\n region = "us-east-1"\n access_key = "a"\n secret_key = "hunter"\n use_path_style = true\n endpoints = { s3 = "${url}" }`,
  kubernetes: (url) => `secret_suffix = "s"\n host = "${url}"\n token = "hunter"`,
};

for (const [type, settings] of Object.entries(BACKENDS)) {
  test(`${type} follows no redirect to another server`, async (t) => {
    const elsewhere = await serve(() => [404]);
    const store = await serve(({ path }) => [307, '', { location: elsewhere.url + path }]);
    for (const server of [elsewhere, store]) t.after(server.stop);
    const { api } = project(t, { 'main.tf': `terraform {\n backend "${type}" {\n${settings(store.url)}\n}\n}` });
    const refusal = await failure(api.init()).catch(String);
    assert.deepEqual(
      elsewhere.seen.map(({ headers }) => headers.authorization),
      [],
    );
    assert.ok(store.seen.length > 0);
    assert.doesNotMatch(refusal, /it succeeded|hunter/);
  });
}
