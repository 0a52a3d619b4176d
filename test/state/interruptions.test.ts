import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startCloud, thing } from '../support/cloud.js';
import { folder, ORDO, until } from '../support/folder.js';
import { needsLab } from '../support/lab.js';

const STATE = 'terraform.tfstate';
const APPLY = ['apply', '-auto-approve'];
const CHAIN = thing('a') + thing('b', 'depends_on = [cloud_thing.a]') + thing('c', 'depends_on = [cloud_thing.b]');
const INTERRUPTED = /Warning: The create of cloud_thing.b was interrupted/;

/** An apply of a, b and c, in which the create of b has been made and is not answered until `release`. */
async function midway(t) {
  const cloud = await startCloud(t);
  const lab = folder(t, { 'main.tf': CHAIN }, cloud.env);
  let answer: () => void;
  cloud.beforeReply = (name) => name === 'b' && !answer && new Promise<void>((resolve) => (answer = resolve));
  const job = lab.ordo.start(APPLY);
  await until(() => answer, 'the create of b');
  const listed = async () => (await lab.ordo('state', 'list')).stdout.match(/(?<=\.)\w$/gm);
  const kill = (signal) => job.child.kill(signal) && job.done;
  return { ...lab, cloud, job, listed, kill, release: () => answer() };
}

for (const signal of ['SIGINT', 'SIGTERM']) {
  test(`one ${signal} lets the running step finish, and starts no other`, async (t) => {
    const { job, release, read, cloud, dir } = await midway(t);
    job.child.kill(signal);
    await until(() => job.stdout.includes('Interrupt received'));
    release();
    assert.equal((await job.done).status, 1);
    assert.deepEqual([read(STATE).match(/id-\d/g), cloud.objects.size], [['id-1', 'id-2'], 2]);
    assert.ok(!existsSync(join(dir, `${STATE}.journal`)));
  });
}

test('SIGTERM asks the provider to stop, and saves what it then returns', async (t) => {
  const { kill, release, cloud, listed } = await midway(t);
  cloud.onStop = release;
  assert.equal((await kill('SIGTERM')).status, 1);
  assert.deepEqual(await listed(), ['a', 'b']);
});

test('a second Ctrl-C exits at once, and the next runs name the step until an apply ends', async (t) => {
  const { job, kill, ordo, listed } = await midway(t);
  job.child.kill('SIGINT');
  await until(() => job.stdout.includes('Interrupt received'));
  assert.equal((await kill('SIGINT')).status, 1);
  assert.deepEqual(await listed(), ['a']);
  assert.match((await ordo('plan')).stdout, /ordo import 'cloud_thing.b' ID/);
  await ordo('taint', 'cloud_thing.a');
  assert.match((await ordo(...APPLY)).stdout, INTERRUPTED);
  assert.doesNotMatch((await ordo('plan', '-detailed-exitcode')).stdout, /interrupted/);
});

test('importing the interrupted object ends the warning', async (t) => {
  const { kill, ordo, cloud } = await midway(t);
  await kill('SIGKILL');
  await ordo('import', 'cloud_thing.b', 'id-2');
  assert.doesNotMatch((await ordo(...APPLY)).stdout, /interrupted/);
  assert.equal(cloud.objects.size, 3);
});

test('after a kill, readers see the journal, and a plan saved from it can be applied', async (t) => {
  const { kill, ordo, listed, dir } = await midway(t);
  await kill('SIGKILL');
  assert.equal(statSync(join(dir, `${STATE}.journal`)).mode & 0o777, 0o600);
  assert.match((await ordo('state', 'show', 'cloud_thing.a')).stdout, /"id-1"/);
  assert.match((await ordo('plan', '-lock=false', '-out=saved')).stdout, INTERRUPTED);
  await ordo('apply', 'saved');
  assert.deepEqual(await listed(), ['a', 'b', 'c']);
});

test('a peer that applies between the kill and the recovery makes ordo lose nothing', needsLab(), async (t) => {
  const { kill, ordo, terraform, cloud, read } = await midway(t);
  await kill('SIGKILL');
  await terraform(...APPLY, '-target=cloud_thing.a');
  const { stdout } = await ordo('plan');
  assert.match(stdout, INTERRUPTED);
  // The peer made a second a, unless a snapshot had stored the first.
  for (const [id, { name }] of cloud.objects) assert.ok(name === 'b' || (read(STATE) + stdout).includes(id), id);
});

test('the state is written while a step is still running', async (t) => {
  const { read } = await midway(t);
  await until(() => read(STATE).includes('id-1'), 'a snapshot');
});

test('an apply outlives the reader of its output', async (t) => {
  const { job, release, listed } = await midway(t);
  job.child.stdout.destroy();
  job.child.stderr.destroy();
  release();
  assert.equal((await job.done).status, 0);
  assert.deepEqual(await listed(), ['a', 'b', 'c']);
});

test('a provider that crashes leaves what finished saved, and its call named', needsLab(), async (t) => {
  const config = `
    resource "time_static" "a" {}
    resource "time_sleep" "b" {
      create_duration = "10m"
      depends_on      = [time_static.a]
    }`;
  const { ordo, read } = folder(t, { 'main.tf': config });
  await ordo('init');
  const job = ordo.start(APPLY);
  await until(() => job.stdout.includes('time_sleep.b: Creating') && read(`${STATE}.journal`).includes('time_sleep.b'));
  const children = execFileSync('pgrep', ['-P', String(job.child.pid)], { encoding: 'utf8' });
  for (const pid of children.trim().split('\n')) process.kill(Number(pid), 'SIGKILL');
  assert.equal((await job.done).status, 1);
  assert.match(job.stdout, /time_sleep.b may exist, although the state does not have it/);
  assert.match(read(STATE), /time_static/);
  assert.match((await ordo('plan')).stdout, /The create of time_sleep.b was interrupted/);
});

test('when the disk takes no more, the old state stays and the new object is named', async (t) => {
  const cloud = await startCloud(t);
  const { ordo, tool, read, write } = folder(t, { 'main.tf': thing('a') }, cloud.env);
  await ordo(...APPLY);
  const before = read(STATE);
  write({ 'main.tf': CHAIN.replace('name = "b"', `name = "b"\nnote = "${'x'.repeat(100_000)}"`) });
  const { status, stderr } = await tool(['bash', '-c', 'ulimit -f 64 && exec "$@"', 'bash', ...ORDO]).try(...APPLY);
  assert.equal(status, 1);
  assert.match(stderr, /cloud_thing.b \[id=id-2\]/);
  assert.deepEqual([read(STATE), cloud.objects.size], [before, 2]);
  assert.match((await ordo('plan')).stdout, INTERRUPTED);
});
