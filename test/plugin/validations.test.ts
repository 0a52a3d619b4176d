// Equal validation requests share one call, and nothing else does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineProvider } from '../../src/plugin/index.js';
import { blockOf } from '../../src/schema/index.js';
import { STRING, setPath, unknownValue } from '../../src/value/index.js';
import { folder } from '../support/folder.js';
import { serveInTest } from '../support/reattach.js';

const block = blockOf({
  id: { type: STRING, computed: true },
  size: { type: STRING, optional: true },
  after: { type: STRING, optional: true },
});

test('instances that share a validation each get its verdict, and it is the configured provider’s', async (t) => {
  let isConfigured = false;
  const asked = [];
  const provider = defineProvider(
    { managed: { shop_box: { version: 0, block } } },
    {
      async configure() {
        isConfigured = true;
        return { diagnostics: [] };
      },
      async validateResource(_mode, _type, config) {
        const { value: size } = config.entries.get('size');
        if (isConfigured && size) asked.push(size);
        return { diagnostics: isConfigured && size === 'huge' ? [{ severity: 'error', summary: 'Too big' }] : [] };
      },
      plan: async ({ proposed }) => ({
        value: setPath(proposed, ['id'], unknownValue(STRING)),
        requiresReplace: [],
        diagnostics: [],
      }),
    },
  );
  const boxes = (size) =>
    `resource "shop_box" "${size}" {\ncount = 2\nsize = "${size}"\nafter = shop_box.first.id\n}\n`;
  const files = { 'main.tf': `resource "shop_box" "first" {}\n${boxes('small')}${boxes('huge')}` };
  const { ordo } = folder(t, files, await serveInTest(t, provider, 'shop'));
  const { stdout, status } = await ordo.try('plan', '-json');
  const errors = stdout
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).diagnostic?.address ?? []);
  assert.equal(status, 1);
  assert.deepEqual(errors.sort(), ['shop_box.huge[0]', 'shop_box.huge[1]']);
  assert.deepEqual(asked.sort(), ['huge', 'small']);
});
