import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder } from '../../../test/support/folder.js';
import { bearerFor } from '../remote/credentials.js';
import { loadCliConfig } from './load.js';

function load(t, files, env = { TF_CLI_CONFIG_FILE: 'rc' }) {
  const { dir } = folder(t, files);
  const context = { dir, dataDir: dir, env: { HOME: dir, ...env } };
  return { ...context, config: loadCliConfig(context) };
}

const unix = { skip: process.platform === 'win32' };

test('the usual files are merged, in either syntax', unix, (t) => {
  const { dir, config } = load(
    t,
    {
      'cache/x': '',
      '.terraformrc':
        '\ufeff// note\r\nplugin_cache_dir = "$HOME/cache" /* a */ disable_checkpoint = true\r\ncredentials "A.test:443" { token = "a" }',
      '.terraform.d/credentials.tfrc.json': '{"credentials": {"b.test": {"token": "b"}}}',
    },
    {},
  );
  assert.equal(config.pluginCacheDir, join(dir, 'cache'));
  assert.deepEqual(
    [...config.tokens],
    [
      ['a.test', 'a'],
      ['b.test', 'b'],
    ],
  );
});

test('installation methods keep their order in JSON too', (t) => {
  const json = {
    provider_installation: [{ direct: [{ exclude: ['a/*'] }] }, { filesystem_mirror: [{ path: 'x' }, { path: 'y' }] }],
  };
  const kinds = load(t, { rc: JSON.stringify(json) }).config.installation.methods.map(({ kind }) => kind);
  assert.deepEqual(kinds, ['direct', 'filesystem_mirror', 'filesystem_mirror']);
});

for (const [text, message] of [
  ['\ncredentials "a" { token = "secret }', /line 2: .*quote is not closed/],
  ['credentials "a" { token = "secret"', /found the end of the file/],
  ['plugin_cache_dir = "C:\\Users"', /each backslash twice/],
  ['provider_installation { filesystem_miror {} }', /Did you mean "filesystem_mirror"/],
  ['provider_installation { filesystem_mirror {} }', /needs "path"/],
  ['provider_installation { network_mirror { url = "http://a" } }', /https/],
  ['provider_installation { direct { include = ["aws"] } }', /no provider pattern/],
  ['a = ['.padEnd(1e5, '['), /expected a value/],
  ['a {'.repeat(1e4), /too deeply/],
]) {
  test(`a mistake is named: ${message.source}`, (t) => {
    assert.throws(
      () => load(t, { rc: text }),
      (caught) => message.test(caught.message) && !caught.message.includes('secret'),
    );
  });
}

test('a credentials helper is asked for the hosts that nothing else covers', unix, async (t) => {
  const session = load(
    t,
    {
      rc: 'credentials_helper "own" { args = ["-x"] }',
      '.terraform.d/plugins/terraform-credentials-own_v1.0.0': '#!/bin/sh\necho "{\\"token\\": \\"$*\\"}"',
    },
    { TF_CLI_CONFIG_FILE: 'rc', TF_TOKEN_my__host_test: 'set' },
  );
  chmodSync(join(session.dir, '.terraform.d/plugins/terraform-credentials-own_v1.0.0'), 0o755);
  assert.equal(await bearerFor(session, 'my-host.test'), 'Bearer set');
  assert.equal(await bearerFor(session, 'other.test'), 'Bearer -x get other.test');
});
