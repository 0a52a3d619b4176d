import assert from 'node:assert/strict';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { instance, stateText } from '../support/states.js';

const STATE = 'terraform.tfstate';
const [A0, A1, B, C] = ['terraform_data.a[0]', 'terraform_data.a[1]', 'terraform_data.b', 'module.m.terraform_data.c'];
const FOUR = stateText([A0, A1, B, C], { serial: 3 });
const lines = (job) => job.stdout.trim().split('\n');

async function refused(pending, pattern) {
  const job = await pending;
  assert.equal(job.status, 1, job.stdout);
  assert.match(job.stderr.replace(/\s+/g, ' '), pattern);
}

test('state commands print and store what Terraform does', needsLab(), async (t) => {
  const [ours, theirs] = [folder(t, { [STATE]: FOUR }), folder(t, { [STATE]: FOUR })];
  for (const words of [
    'state list',
    'state list terraform_data.a module.m',
    `state list -id=${B}`,
    'state mv -dry-run terraform_data.a terraform_data.z',
    `state mv ${A1} terraform_data.a[7]`,
    'state mv module.m module.n[0]',
    `taint ${B}`,
    `untaint ${B}`,
    `taint ${A0}`,
    `state rm -dry-run ${B}`,
    `state rm ${B}`,
    'state pull',
  ]) {
    const args = words.split(' ');
    const [got, wanted] = await Promise.all([ours.ordo(...args), theirs.terraform(...args)]);
    const plain = (job) => job.stdout.replace(/\p{Cc}\[\d+m/gu, '').trim();
    assert.equal(plain(got), plain(wanted), words);
  }
  assert.equal(ours.read(STATE), theirs.read(STATE));
});

test('each edit keeps a backup of its own, for the owner only', async (t) => {
  const { ordo, dir, read } = folder(t, { [STATE]: FOUR });
  await ordo('state', 'rm', A0);
  await ordo('state', 'replace-provider', '-auto-approve', 'terraform.io/builtin/terraform', 'acme/other');
  const backups = readdirSync(dir)
    .filter((name) => /\.\d+\.backup$/.test(name))
    .sort();
  assert.deepEqual(
    backups.map((name) => JSON.parse(read(name)).serial),
    [3, 4],
  );
  assert.equal(statSync(join(dir, backups[0])).mode & 0o777, 0o600);
  assert.match(read(STATE), /registry.terraform.io\/acme\/other/);
  assert.doesNotMatch(read(STATE), /builtin/);
});

test('state mv moves into another file, and -state-out leaves the input alone', async (t) => {
  const { ordo, read } = folder(t, { [STATE]: FOUR });
  await ordo('taint', '-state-out=tainted.tfstate', B);
  assert.equal(read(STATE), FOUR);
  assert.match(read('tainted.tfstate'), /"serial": 4,\s+"lineage": "first".*"tainted"/s);
  await ordo('state', 'mv', '-state-out=other.tfstate', 'module.m', 'module.m');
  assert.deepEqual(lines(await ordo('state', 'list', '-state=other.tfstate')), [C]);
  assert.deepEqual(lines(await ordo('state', 'list')), [A0, A1, B]);
});

test('state push checks lineage and serial, unless forced', async (t) => {
  const { ordo, read } = folder(t, {
    [STATE]: FOUR,
    foreign: stateText([B], { lineage: 'other', serial: 9 }),
    older: stateText([B], { serial: 2 }),
    rival: stateText([B], { serial: 3 }),
    newer: stateText([B], { serial: 4 }),
    empty: '',
  });
  await refused(ordo.try('state', 'push', 'foreign'), /unrelated state/);
  await refused(ordo.try('state', 'push', 'older'), /newer state/);
  await refused(ordo.try('state', 'push', 'rival'), /same serial/);
  await refused(ordo.try('state', 'push', '-force', 'empty'), /is empty/);
  assert.equal(read(STATE), FOUR);
  await ordo('state', 'push', 'newer');
  assert.equal(read(STATE), read('newer'));
  const forced = ordo.start(['state', 'push', '-force', '-']);
  forced.child.stdin.end(read('foreign'));
  await forced.done;
  assert.equal(read(STATE), read('foreign'));
});

test('a damaged state is left alone, and the message names the backup', async (t) => {
  const { ordo, read, write } = folder(t, { [`${STATE}.backup`]: FOUR });
  for (const [content, cause] of [
    ['', 'is empty'],
    [FOUR.slice(0, 300), 'truncated'],
    [`<<<<<<< a\n${FOUR}=======\n>>>>>>> b\n`, 'merge conflict'],
  ]) {
    write({ [STATE]: content });
    await refused(ordo.try('taint', B), new RegExp(`${cause}.*terraform.tfstate.backup`));
    assert.deepEqual([read(STATE), read(`${STATE}.backup`)], [content, FOUR]);
  }
  await ordo('state', 'push', '-force', `${STATE}.backup`);
  assert.equal(read(STATE), FOUR);
  const alone = folder(t, { [STATE]: '' });
  await refused(alone.ordo.try('taint', B), /is empty.*no terraform.tfstate.backup/);
});

test('fields that ordo does not know survive an apply', async (t) => {
  const unknownFields = new Map([['later', '{"a":1}']]);
  const text = stateText([instance(B, 'b', { unknownFields })], { unknownFields });
  const { ordo, read } = folder(t, { [STATE]: text, 'main.tf': 'resource "terraform_data" "b" { input = 1 }' });
  await ordo('apply', '-auto-approve');
  const json = JSON.parse(read(STATE));
  assert.deepEqual([json.serial > 1, json.later, json.resources[0].instances[0].later], [true, { a: 1 }, { a: 1 }]);
  assert.match(
    (await ordo('state', 'show', B)).stdout,
    /^# terraform_data.b:\nresource "terraform_data" "b" \{\n\s+id\s+= "b"/,
  );
  await refused(ordo.try('state', 'show', A0), /No instance found/);
});

test('workspaces keep their states apart, in the layout of the peers', needsLab(), async (t) => {
  const config = 'resource "terraform_data" "b" { input = terraform.workspace }';
  const { ordo, tofu, dir, read } = folder(t, { 'main.tf': config });
  await ordo('workspace', 'new', 'side');
  await ordo('apply', '-auto-approve');
  assert.match(read(`terraform.tfstate.d/side/${STATE}`), /"value": "side"/);
  assert.equal(read('.terraform/environment'), 'side');
  assert.equal((await ordo('env', 'list')).stdout, '  default\n* side\n\n');
  await tofu('workspace', 'select', 'side');
  await tofu('plan', '-detailed-exitcode');
  await refused(ordo.try('workspace', 'new', 'side'), /already exists/);
  await refused(ordo.try('workspace', 'new', 'Side'), /differ only in case/);
  await refused(ordo.try('workspace', 'delete', 'side'), /active workspace/);
  await refused(ordo.try('workspace', 'delete', 'default'), /default workspace/);
  await refused(ordo.try('workspace', 'select', 'sid'), /doesn't exist.*Did you mean "side"/);
  await refused(ordo.start(['workspace', 'select', 'default'], { TF_WORKSPACE: 'side' }).done, /TF_WORKSPACE/);
  await ordo('workspace', 'new', `-state=terraform.tfstate.d/side/${STATE}`, 'copy');
  assert.deepEqual(lines(await ordo('state', 'list')), [B]);
  await refused(ordo.try('workspace', 'delete', 'side'), /not empty.*terraform_data.b/);
  await ordo('workspace', 'delete', '-force', 'side');
  await ordo('workspace', 'select', '-or-create', 'third');
  assert.deepEqual(readdirSync(join(dir, 'terraform.tfstate.d')), ['copy', 'third']);
  assert.ok(!existsSync(join(dir, STATE)));
});

test('a name that is a path, or that Windows cannot store, makes no workspace', async (t) => {
  const { ordo, dir } = folder(t);
  for (const name of ['..', '../x', 'a\\b', 'a b', 'NUL.txt', 'a:b', 'a.']) {
    await refused(ordo.try('workspace', 'new', name), /Invalid workspace name/);
  }
  await refused(ordo.try('workspace', 'delete', '-force', '..'), /Invalid workspace name/);
  await refused(ordo.start(['state', 'list'], { TF_WORKSPACE: '../x' }).done, /Invalid workspace name/);
  assert.deepEqual(readdirSync(dir), []);
});

test('the local backend block places the states, and Terraform accepts what init recorded', needsLab(), async (t) => {
  const block = (path) => `terraform {\n backend "local" {\n path = "${path}"\n workspace_dir = "spaces"\n }\n}`;
  const files = { 'main.tf': block('a/b.tfstate'), 'a/b.tfstate': FOUR };
  const { ordo, terraform, dir, write } = folder(t, files, { TF_DATA_DIR: '.terraform' });
  await refused(ordo.try('state', 'list'), /Backend initialization required/);
  await ordo('init');
  assert.deepEqual(lines(await ordo('state', 'list')), lines(await terraform('state', 'list')));
  await ordo('workspace', 'new', 'side');
  assert.ok(existsSync(join(dir, 'spaces/side')));
  write({ 'main.tf': block('elsewhere') });
  await refused(ordo.try('state', 'list'), /settings have changed/);
});
