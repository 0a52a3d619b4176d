import assert from 'node:assert/strict';
import { test } from 'node:test';
import { emptyValue } from '../../src/schema/index.js';
import { fromNative, toNative } from '../../src/value/index.js';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { accepted, change, configOf, script, shellWords, start, stored } from './support.js';

const notes = (place) => script(place, 'terraform-provider-notes', `exec ${shellWords('notes-plugin.ts')}`);

const CONFIG = `
terraform {
  required_providers {
    notes = { source = "example.com/test/notes" }
  }
}
data "notes_token" "t" {}
ephemeral "notes_token" "t" {}
resource "notes_note" "a" {
  text  = provider::notes::join("a", data.notes_token.t.value)
  extra = [0.1, 18446744073709551616, { x = null }]
  tags  = { a = { value = "b" } }
}
output "note" { value = notes_note.a }
`;

for (const peer of ['tofu', 'terraform']) {
  test(`${peer} runs a provider that is written in TypeScript`, needsLab(), async (t) => {
    const place = folder(t, { 'main.tf': CONFIG }, { TF_CLI_CONFIG_FILE: 'cli.tfrc' });
    notes(place);
    place.write({
      'cli.tfrc': `provider_installation {\n dev_overrides { "example.com/test/notes" = "${place.dir}" }\n}\n`,
    });
    await place[peer]('apply', '-auto-approve');
    const state = place.read('terraform.tfstate');
    const { id, tags } = JSON.parse(state).outputs.note.value;
    assert.deepEqual([id, tags], ['a+read-id', { a: { value: 'b' } }]);
    assert.match(state, /\[\s*0\.1,\s*18446744073709551616,/);
  });
}

test('every call makes the trip between our client and our server, over TCP', async (t) => {
  const place = folder(t);
  const provider = start(t, { ...notes(place), dir: place.dir, env: { NOTES_NETWORK: 'tcp' } });
  const schema = await provider.schema();
  const type = 'notes_note';
  const { block, identity } = schema.resource('managed', type);

  const created = await change(provider, type, { text: 'a', extra: [1, 'x'] });
  assert.deepEqual([toNative(created.identity), Buffer.from(created.private).toString()], [{ id: 'a-id' }, 'planned']);
  assert.deepEqual(await provider.read(type, created), {
    diagnostics: [],
    value: created.value,
    private: created.private,
    identity: created.identity,
  });
  assert.deepEqual(
    toNative((await provider.upgradeIdentity(type, { version: identity.version, json: '{"id":"b"}' })).value),
    { id: 'b' },
  );
  assert.equal(toNative((await provider.import(type, { identity: fromNative({ id: 'c' }) })).objects[0].value).id, 'c');
  const source = await stored(provider, type, created.value);
  const moved = await provider.moveState({ sourceProvider: 'a/b/c', sourceType: type, source, type: 'notes_memo' });
  assert.deepEqual(toNative(moved.value), toNative(created.value));

  const refused = await provider.validateResource('managed', type, configOf(block, { tags: { a: { value: '' } } }));
  assert.deepEqual(refused.diagnostics[0].path, ['tags', { key: 'a' }, 'value']);
  assert.match((await provider.upgradeState(type, { version: 0, json: '[' })).diagnostics[0].summary, /Invalid state/);
  await assert.rejects(provider.callFunction('join', []), /No words/);
  await assert.rejects(change(provider, type, { text: 'bug' }), /ApplyResourceChange .* failed: 100% a bug/);

  const opened = await provider.openEphemeral(
    'notes_token',
    emptyValue(schema.resource('ephemeral', 'notes_token').block),
  );
  assert.equal(opened.renewAt.getTime(), 4e12 + 5);
  assert.equal(accepted(await provider.renewEphemeral('notes_token', opened.private)).private.length, 2);

  const waiting = change(provider, type, { text: 'wait' });
  await provider.stop();
  assert.equal(toNative((await waiting).value).id, 'wait-id');
});
