// The bytecode that the command keeps between runs.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { userCacheDir } from '../../src/base/user-dirs.js';
import { folder } from '../support/folder.js';

test("asking for a plan's help does not decide what is kept for plans", async (t) => {
  const { dir: home } = folder(t, {});
  const env = { HOME: home, XDG_CACHE_HOME: home, LOCALAPPDATA: home };
  const { ordo } = folder(t, { 'main.tf': 'resource "terraform_data" "a" {}' }, env);
  const uses = () => readdirSync(join(userCacheDir(env), 'code')).map((name) => name.split('-').at(-1));
  await ordo('plan', '-help');
  assert.deepEqual(uses(), ['other']);
  await ordo('plan');
  assert.deepEqual(uses().sort(), ['other', 'plan']);
});
