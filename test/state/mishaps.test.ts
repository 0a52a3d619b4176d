// Slips of the user, and of a program that embeds ordo, that must cost no object.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openProject } from '../../dist/index.js';
import { ORDO } from '../support/folder.js';
import { labEnv } from '../support/lab.js';
import { project } from '../support/project.js';

const POSIX = { skip: process.platform === 'win32' };
const data = (name, more = '') => `resource "terraform_data" "${name}" {\n  ${more}\n}\n`;
const BACKEND = 'variable "env" {}\nterraform {\n  backend "local" { path = "${var.env}.tfstate" }\n}\n';

const broken = () => {
  throw new Error('a bug in the listener');
};
for (const [how, onEvent] of [
  ['throws', broken],
  ['rejects', async () => broken()],
]) {
  test(`an apply ends, and is saved, although its listener ${how}`, async (t) => {
    const { dir, objects } = project(t, {
      'main.tf':
        data('a', 'provisioner "local-exec" { command = "echo hello" }') + data('b', 'input = terraform_data.a.id'),
    });
    const warned = once(process, 'warning');
    const run = await openProject({ dir, env: labEnv, onEvent }).plan();
    assert.equal((await run.apply().finally(run.close)).status, 'complete');
    assert.deepEqual([objects('a').length, objects('a')[0].status, objects('b').length], [1, undefined, 1]);
    assert.match((await warned)[0].message, /a bug in the listener/);
  });
}

test('neither a backup nor a plan is written over the state or the configuration', async (t) => {
  const { apply, plan, api, write, read } = project(t, { 'main.tf': data('a') });
  await apply();
  write({ 'main.tf': data('a') + data('b') });
  const before = [read('terraform.tfstate'), read('main.tf')];
  await assert.rejects(plan({ backup: './terraform.tfstate' }), /cannot be the state file itself/);
  const run = await api.plan();
  t.after(run.close);
  for (const path of ['terraform.tfstate', './main.tf']) await assert.rejects(run.save(path), /would overwrite/);
  assert.deepEqual([read('terraform.tfstate'), read('main.tf')], before);
});

test('a backup that reaches the state through a link loses nothing', POSIX, async (t) => {
  const { apply, tryApply, api, write, dir } = project(t, { 'main.tf': data('a') });
  await apply();
  write({ 'main.tf': data('a') + data('b') });
  symlinkSync(dir, join(dir, 'here'));
  assert.equal((await tryApply({ backup: 'here/terraform.tfstate' })).status, 'failed');
  assert.deepEqual(await api.listState(), ['terraform_data.a', 'terraform_data.b']);
});

test('the first plan for one state cannot be applied to another', async (t) => {
  const { ordo, dir } = project(t, { 'main.tf': `terraform {\n  backend "local" {}\n}\n${data('a')}` });
  await ordo('init', '-backend-config=path=staging.tfstate');
  await ordo('plan', '-out=p');
  await ordo('init', '-reconfigure', '-backend-config=path=prod.tfstate');
  assert.match((await ordo.try('apply', 'p')).stderr, /made for staging\.tfstate, not for prod\.tfstate/);
  assert.ok(!existsSync(join(dir, 'prod.tfstate')));
});

test("state commands take the backend block's variables", async (t) => {
  const { ordo } = project(t, { 'main.tf': BACKEND + data('a'), 'prod.tfvars': 'env = "prod"' });
  await ordo('init', '-var=env=prod');
  await ordo('apply', '-auto-approve', '-var=env=prod');
  assert.equal((await ordo('state', 'list', '-var-file=prod.tfvars')).stdout, 'terraform_data.a\n');
  await ordo('taint', '-var=env=prod', 'terraform_data.a');
  await ordo('workspace', 'list', '-var=env=prod');
  assert.match((await ordo.try('state', 'rm', '-var=env=test', 'terraform_data.a')).stderr, /settings have changed/);
});

test('a variable file that is a pipe serves both the backend block and the plan', POSIX, async (t) => {
  const { ordo, tool, read } = project(t, { 'main.tf': BACKEND + data('a', 'input = var.env') });
  await ordo('init', '-var=env=prod');
  await tool(['sh', '-c', `echo 'env = "prod"' | "$@"`, 'sh', ...ORDO])(
    'apply',
    '-auto-approve',
    '-var-file=/dev/stdin',
  );
  assert.match(read('prod.tfstate'), /"value": "prod"/);
});
