import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { blockToJson, proposedNew } from '../../src/schema/index.js';
import {
  STRING,
  sameValue,
  setPath,
  stringifyJson,
  stringValue,
  toNative,
  unknownValue,
} from '../../src/value/index.js';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { accepted, change, configOf, configure, labPlugin, start, stored } from './support.js';

const lab = needsLab();

test('protocol 5: the life of a resource', lab, async (t) => {
  const provider = start(t, labPlugin('hashicorp/random'));
  await configure(provider);
  const type = 'random_integer';
  const created = await change(provider, type, { min: -5, max: -5, keepers: { big: 'x'.repeat(5_000_000) } });
  assert.equal(toNative(created.planned.value).result, undefined);
  assert.equal(toNative(created.value).result, -5);

  const upgraded = accepted(await provider.upgradeState(type, await stored(provider, type, created.value)));
  assert.ok(sameValue(accepted(await provider.read(type, upgraded)).value, created.value));

  const { block } = (await provider.schema()).resource('managed', type);
  const config = setPath(
    configOf(block, { min: -5, max: -5 }),
    ['seed'],
    unknownValue(STRING, { notNull: true, prefix: 'a-' }),
  );
  const plan = await provider.plan({
    type,
    prior: created,
    config,
    proposed: proposedNew(block, created.value, config),
  });
  assert.deepEqual(plan.requiresReplace.toSorted(), [['keepers'], ['seed']]);

  assert.equal((await change(provider, type, null, created)).value.kind, 'null');
  const { objects } = accepted(await provider.import(type, { id: '3,1,9' }));
  assert.equal(toNative(objects[0].value).max, 9);
});

test('protocol 5: refusals, ephemeral resources and functions', lab, async (t) => {
  const random = start(t, labPlugin('hashicorp/random'));
  const { block } = (await random.schema()).resource('ephemeral', 'random_password');
  const { diagnostics } = await random.validateResource('ephemeral', 'random_password', configOf(block, { length: 0 }));
  assert.deepEqual([diagnostics[0].severity, diagnostics[0].path], ['error', ['length']]);
  const opened = accepted(await random.openEphemeral('random_password', configOf(block, { length: 9 })));
  assert.equal(toNative(opened.value).result.length, 9);
  accepted(await random.closeEphemeral('random_password', opened.private));

  const time = start(t, labPlugin('hashicorp/time'));
  assert.equal(toNative(await time.callFunction('rfc3339_parse', [stringValue('2024-02-29T00:00:00Z')])).year_day, 60);
  await assert.rejects(
    time.callFunction('rfc3339_parse', [stringValue('soon')]),
    /Invalid value for "timestamp" parameter/,
  );
});

test('protocol 6: the life of a resource', lab, async (t) => {
  const objects = new Map();
  const api = createServer(async (request, response) => {
    const body = await text(request);
    const path = request.method === 'POST' ? `${request.url}/${JSON.parse(body).id}` : request.url;
    if (request.method === 'DELETE') objects.delete(path);
    else if (request.method !== 'GET') objects.set(path, body);
    response.writeHead(objects.has(path) || request.method === 'DELETE' ? 200 : 404).end(objects.get(path) ?? '{}');
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  t.after(() => api.close().closeAllConnections());
  const provider = start(t, labPlugin('mastercard/restapi'));
  await configure(provider, { uri: `http://127.0.0.1:${api.address().port}`, write_returns_object: true });

  const type = 'restapi_object';
  const created = await change(provider, type, { path: '/pets', data: '{"id":"1","name":"Rex"}' });
  assert.equal(toNative(created.value).id, '1');
  const read = accepted(await provider.read(type, created));
  const updated = await change(provider, type, { path: '/pets', data: '{"id":"1","name":"Bo"}' }, read);
  assert.equal(JSON.parse(objects.get('/pets/1')).name, 'Bo');
  await change(provider, type, null, updated);
  assert.equal(objects.size, 0);
});

test('schemas read as OpenTofu reads them, on both protocols', lab, async (t) => {
  const sources = ['hashicorp/tls', 'mastercard/restapi', 'cyrilgdn/postgresql'];
  const required = sources.map((source) => `${source.split('/')[1]} = { source = "${source}" }`).join('\n');
  const place = folder(t, { 'main.tf': `terraform {\nrequired_providers {\n${required}\n}\n}\n` });
  await place.tofu('init');
  const { provider_schemas: all } = JSON.parse((await place.tofu('providers', 'schema', '-json')).stdout);
  const json = (block) => JSON.parse(stringifyJson(blockToJson(block)));
  for (const source of sources) {
    const [ours, theirs] = [await start(t, labPlugin(source)).schema(), all[`registry.opentofu.org/${source}`]];
    assert.deepEqual(json(ours.config), theirs.provider.block);
    for (const [mode, table] of [
      ['managed', theirs.resource_schemas],
      ['data', theirs.data_source_schemas],
    ]) {
      const entries = [...ours.resourceTypes(mode)].map((type) => [type, ours.resource(mode, type)]);
      assert.deepEqual(
        Object.fromEntries(entries.map(([type, { version, block }]) => [type, { version, block: json(block) }])),
        table,
      );
    }
  }
});
