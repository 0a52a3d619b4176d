import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { folder, until } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { stateText } from '../support/states.js';

const INFO = '.terraform.tfstate.lock.info';
const NAMES = ['a', 'b', 'c', 'd'];
const CONFIG = { 'main.tf': NAMES.map((name) => `resource "terraform_data" "${name}" {}\n`).join('') };
const SIDE = { TF_WORKSPACE: 'side' };
const only = (name) => `-target=terraform_data.${name}`;
const listed = async (tool) => (await tool('state', 'list')).stdout.match(/(?<=\.)\w$/gm);

/** An apply holds the lock while it waits for approval. */
async function hold(tool, name, env = {}) {
  const job = tool.start(['apply', '-no-color', only(name)], env);
  await until(() => job.stdout.includes('Enter a value'), 'the request for approval');
  const answer = (word) => {
    job.child.stdin.end(`${word}\n`);
    return job.done;
  };
  return Object.assign(job, { answer });
}

async function queue(tool, name, env = {}) {
  const job = tool.start(['apply', '-no-color', '-auto-approve', '-lock-timeout=60s', only(name)], env);
  await until(() => job.stdout.includes('Acquiring state lock'), 'the wait for the lock');
  return job;
}

for (const [first, second] of [
  ['ordo', 'terraform'],
  ['terraform', 'ordo'],
  ['ordo', 'tofu'],
  ['tofu', 'ordo'],
]) {
  test(`${first} shuts out ${second}, which names it, and can wait for it`, needsLab(), async (t) => {
    const lab = folder(t, CONFIG);
    const holder = await hold(lab[first], 'a');
    const intruder = await lab[second].try('apply', '-no-color', '-auto-approve');
    const { ID, Who } = JSON.parse(lab.read(INFO));
    assert.equal(intruder.status, 1);
    for (const fact of ['Error acquiring the state lock', ID, Who])
      assert.ok(intruder.stderr.includes(fact), intruder.stderr);
    const waiter = await queue(lab[second], 'b');
    assert.equal((await holder.answer('yes')).status, 0);
    assert.equal((await waiter.done).status, 0, waiter.stderr);
    assert.deepEqual(await listed(lab[first]), ['a', 'b']);
  });
}

test('applies that queue behind a cancelled first apply lose nothing', async (t) => {
  const { ordo } = folder(t, CONFIG);
  const holder = await hold(ordo, 'a');
  const waiters = await Promise.all(['b', 'c', 'd'].map((name) => queue(ordo, name)));
  await holder.answer('no');
  for (const waiter of waiters) assert.equal((await waiter.done).status, 0, waiter.stderr);
  assert.deepEqual(await listed(ordo), ['b', 'c', 'd']);
});

test('a peer that waited for a workspace that is deleted stops before it acts', needsLab(), async (t) => {
  const { ordo, terraform } = folder(t, { ...CONFIG, 'terraform.tfstate.d/side/terraform.tfstate': stateText([]) });
  const holder = await hold(ordo, 'a', SIDE);
  assert.match((await ordo.try('workspace', 'delete', '-force', 'side')).stderr, /Error acquiring the state lock/);
  const waiter = await queue(terraform, 'b', SIDE);
  waiter.child.kill('SIGSTOP');
  await holder.answer('no');
  await ordo('workspace', 'delete', 'side');
  waiter.child.kill('SIGCONT');
  assert.equal((await waiter.done).status, 1);
  assert.doesNotMatch(waiter.stdout, /Creating/);
});

test('a lock can be timed out on, cancelled and bypassed, and dies with its holder', async (t) => {
  const { ordo, read, dir } = folder(t, CONFIG);
  const holder = await hold(ordo, 'a');
  const { ID } = JSON.parse(read(INFO));
  assert.match((await ordo.try('plan', '-lock-timeout=100ms')).stderr, /Error acquiring the state lock/);
  const waiter = await queue(ordo, 'b');
  waiter.child.kill('SIGINT');
  assert.match((await waiter.done).stderr, /cancelled/);
  await ordo('plan', '-lock=false');
  assert.match((await ordo.try('force-unlock', '-force', ID)).stderr, /running process/);
  holder.child.kill('SIGKILL');
  await holder.done;
  assert.equal((await ordo.try('force-unlock', '-force', 'another')).status, 1);
  await ordo('force-unlock', '-force', ID);
  await ordo('plan');
  assert.deepEqual(
    readdirSync(dir).filter((name) => name.includes('tfstate')),
    [],
  );
});
