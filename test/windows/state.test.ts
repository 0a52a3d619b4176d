import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, until } from '../support/folder.js';
import { root } from '../support/lab.js';
import { needsWine, WINDOWS_NODE, windowsNode, windowsPath } from '../support/wine.js';

/** `slow` stays in its provisioner, and the apply keeps its lock, for as long as the file `gate` exists. */
const FILES = {
  'main.tf': `
    resource "terraform_data" "first" { input = terraform.workspace }
    resource "terraform_data" "slow" {
      depends_on = [terraform_data.first]
      provisioner "local-exec" {
        interpreter = [${JSON.stringify(WINDOWS_NODE)}]
        command     = "wait.cjs"
      }
    }`,
  'wait.cjs': `
    const fs = require('fs');
    fs.writeFileSync('waiting', '');
    setInterval(() => fs.existsSync('gate') || process.exit(), 50);`,
};

function windows(t, files = {}) {
  const lab = folder(t, files);
  const node = (args, env = {}) => windowsNode(t, lab.dir, args, env);
  const start = (words, env = {}) => node([windowsPath(join(root, 'dist/ordo.js')), ...words.split(' ')], env);
  const ordo = async (words, env = {}) => {
    const { status, output } = await start(words, env).done;
    assert.equal(status, 0, `${words}: ${output}`);
    return output;
  };
  return { ...lab, node, start, ordo, has: (name) => existsSync(join(lab.dir, name)) };
}

test('Windows: a new workspace can be deleted', needsWine(), async (t) => {
  const { ordo, dir } = windows(t);
  await ordo('env new xxx');
  await ordo('env select default');
  assert.match(await ordo('env delete xxx'), /Deleted workspace "xxx"/);
  assert.deepEqual(readdirSync(join(dir, 'terraform.tfstate.d')), []);
});

test('Windows: the naive delete fails, so these tests would see that fault', needsWine(), async (t) => {
  // The flag opens the file as Go does, without letting it be deleted.
  const naive = `
    const fs = require('fs');
    fs.openSync('side/terraform.tfstate', fs.constants.O_RDWR | 0x10000000);
    fs.rmSync('side', { recursive: true });`;
  const { node, has } = windows(t, { 'naive.cjs': naive, 'side/terraform.tfstate': '' });
  const { status, output } = await node(['naive.cjs']).done;
  assert.equal(status, 1);
  assert.match(output, /EBUSY/);
  assert.ok(has('side/terraform.tfstate'));
});

test('Windows: an apply in a workspace shuts out others, who can wait for it', needsWine(), async (t) => {
  const { ordo, start, has, read, dir } = windows(t, { ...FILES, gate: '' });
  const side = { TF_WORKSPACE: 'side' };
  const holder = start('apply -auto-approve', side);
  await until(() => has('waiting'), 'the provisioner');
  const { ID } = JSON.parse(read('terraform.tfstate.d/side/.terraform.tfstate.lock.info'));
  const intruder = await start('workspace delete -force side').done;
  assert.equal(intruder.status, 1);
  assert.ok(intruder.output.includes(ID), intruder.output);
  assert.match(await ordo('state list', side), /terraform_data.first/);

  const waiter = start('plan -detailed-exitcode -lock-timeout=60s', side);
  await until(() => waiter.output().includes('Acquiring state lock'), 'the wait for the lock');
  rmSync(join(dir, 'gate'));
  for (const job of [holder, waiter]) assert.equal((await job.done).status, 0, job.output());
  assert.match(read('terraform.tfstate.d/side/terraform.tfstate'), /"value": "side"/);
  await ordo('workspace delete -force side');
  assert.ok(!has('terraform.tfstate.d/side'));
});

test('Windows: the run after a kill takes the lock and recovers', needsWine(), async (t) => {
  const { ordo, start, has, dir } = windows(t, { ...FILES, gate: '' });
  const doomed = start('apply -auto-approve');
  await until(() => has('waiting'), 'the provisioner');
  doomed.child.kill('SIGKILL');
  await doomed.done;
  rmSync(join(dir, 'gate'));
  assert.ok(has('terraform.tfstate.journal'));
  const output = await ordo('apply -auto-approve -lock-timeout=20s');
  assert.doesNotMatch(output, /terraform_data.first: Creating/);
  assert.match(output, /terraform_data.slow is tainted/);
  assert.ok(!has('terraform.tfstate.journal'));
});
