// Every command with an encrypted state, and every way from one key to another.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openProject } from '../../dist/index.js';
import { block, failure } from '../backends/support.js';
import { startCloud, thing } from '../support/cloud.js';
import { labEnv } from '../support/lab.js';
import { project } from '../support/project.js';
import {
  ADDRESS,
  assertNothingReadable,
  codeIn,
  encryption,
  MAIN,
  METHODS,
  reveals,
  SECRET,
  STATE,
  target,
  using,
  writtenIn,
} from './support.js';

async function applied(t, ...methods) {
  const here = project(t, { 'main.tf': MAIN, ...using(...methods) });
  await here.apply();
  return here;
}

const warningIn = ({ events }, summary) =>
  events.find((each) => each.diagnostic?.summary === summary)?.diagnostic.detail;

async function savePlan({ api }, name, options = {}) {
  const run = await api.plan(options);
  await run.save(name).finally(run.close);
}

async function applySaved({ api }, name, options = {}) {
  const run = await api.loadPlan(name, options);
  assert.equal((await run.apply().finally(run.close)).status, 'complete');
}

test('the search for secrets finds them in a state, a backup and a plan that are not encrypted', async (t) => {
  const here = await applied(t);
  await here.api.taint(ADDRESS);
  await savePlan(here, 'saved');
  assert.deepEqual(
    [...writtenIn(here.dir).values()].map((bytes) => reveals(bytes)),
    [true, true, true],
  );
});

test('each command reads the state, and leaves nothing readable', async (t) => {
  const here = await applied(t, 'new');
  const { api, dir } = here;
  assert.deepEqual(Object.keys(here.state()), ['serial', 'lineage', 'meta', 'encrypted_data', 'encryption_version']);
  assert.equal(await codeIn(here), SECRET);
  assert.deepEqual(await api.listState({ state: STATE }), [ADDRESS]);
  assert.equal((await api.inspectState({ path: STATE })).objects.length, 1);
  await api.rules();
  await api.taint(ADDRESS);
  await savePlan(here, 'saved');
  assert.equal((await api.readPlan('saved')).plan.changes.length, 1);
  assertNothingReadable(dir);
  await applySaved(here, 'saved');
  await api.discardPlan('saved');
  assert.ok(!writtenIn(dir).has('saved'));

  const pulled = await api.pullState();
  assert.ok(pulled.includes(SECRET));
  await api.moveState(ADDRESS, ADDRESS, { stateOut: 'other.tfstate' });
  assert.deepEqual(await api.listState({ state: 'other.tfstate' }), [ADDRESS]);
  await api.pushState({ bytes: Buffer.from(pulled) }, { force: true });
  await here.apply({ replace: [ADDRESS], stateOut: 'out.tfstate' });
  await api.newWorkspace('copy', { state: STATE });
  assert.equal(await codeIn(here), SECRET);
  await api.selectWorkspace('default');
  assert.match(await failure(api.deleteWorkspace('copy')), /not empty/);

  here.write({ 'backend.tf': block('local', { path: 'out.tfstate' }) });
  await api.init({ forceCopy: true });
  assert.ok([...writtenIn(dir).keys()].some((name) => name.includes('overwritten.default')));
  assert.equal(await codeIn(here), SECRET);
  assertNothingReadable(dir);
});

test('turning it on, changing the key and turning it off each take one apply, which also converts the backup', async (t) => {
  const here = await applied(t);
  const backup = async () => (await here.api.inspectState({ path: `${STATE}.backup` })).objects.length;
  for (const [from, to] of [
    ['none', 'old'],
    ['old', 'new'],
    ['new', 'none'],
  ]) {
    here.write(using(to, from));
    const { serial } = here.state();
    // The command must not skip an apply that has no changes.
    await (from === 'none' ? here.ordo('apply', '-auto-approve') : here.apply());
    await here.apply();
    assert.equal(here.state().serial, serial + 1);
    here.write(to === 'none' ? using() : using(to));
    assert.deepEqual([await codeIn(here), await backup()], [SECRET, 1]);
    if (to !== 'none') assertNothingReadable(here.dir);
  }
  assert.ok(here.events.some(({ diagnostic }) => diagnostic?.summary === 'Unencrypted method configured'));
});

test('backups from before the encryption are named for as long as they are there', async (t) => {
  const here = await applied(t);
  await here.api.removeState([ADDRESS]);
  here.write(using('new', 'none'));
  await here.apply();
  here.write(using('new'));
  await here.plan();
  const { detail } = here.events.find(({ diagnostic }) => /Unencrypted copies/.test(diagnostic?.summary)).diagnostic;
  const [, ...names] = detail.split('\n  ');
  assert.match(names.join(), /^terraform.tfstate.\d+.backup$/);
  rmSync(join(here.dir, names[0]));
  assertNothingReadable(here.dir);
});

test('a wrong key, no configuration and a missing fallback are named, and change nothing', async (t) => {
  for (const [written, read, message] of [
    [['old'], ['new'], /Decryption failed.*\n {2}method.aes_gcm.new: the key or passphrase is wrong/],
    [['old'], ['none'], /Decryption failed/],
    [['old'], [], /Encrypted (state|plan) with no encryption configured/],
    [[], ['new', 'old'], /Unencrypted data is not accepted/],
  ]) {
    const here = await applied(t, ...written);
    const { api } = here;
    await savePlan(here, 'saved');
    const before = writtenIn(here.dir);
    here.write(using(...read));
    for (const command of [
      () => here.apply(),
      () => api.outputs({ state: STATE }),
      () => api.inspectState({ path: STATE }),
      () => api.pushState({ bytes: Buffer.from('{"version":4}') }, { force: true }),
      () => api.loadPlan('saved'),
      () => api.init(),
    ]) {
      assert.match(await failure(command()), message);
    }
    assert.deepEqual(writtenIn(here.dir), before);
  }
});

test('an encrypted state may be saved anew by an editor, but not changed', async (t) => {
  const here = await applied(t, 'new');
  const stored = here.state();
  const text = `\ufeff${JSON.stringify(stored, null, 2).replaceAll('\n', '\r\n')}`;
  for (const encoding of ['utf8', 'utf16le']) {
    here.write({ [STATE]: Buffer.from(text, encoding) });
    assert.equal(await codeIn(here), SECRET);
  }
  for (const [content, message] of [
    [JSON.stringify({ ...stored, serial: 99 }), /"serial" and "lineage" .* have been edited/],
    [JSON.stringify({ ...stored, encrypted_data: stored.encrypted_data.slice(4) }), /data is damaged/],
    [JSON.stringify({ ...stored, encryption_version: 'v9' }), /Unsupported encryption format/],
    [JSON.stringify(stored).slice(0, 200), /Damaged state file/],
  ]) {
    here.write({ [STATE]: content });
    assert.match(await failure(codeIn(here)), message);
  }
});

test('the backup of a damaged, unencrypted state is encrypted', async (t) => {
  const here = await applied(t);
  const whole = here.read(STATE);
  here.write({ [STATE]: whole.slice(0, -20), ...using('new') });
  await here.api.pushState({ bytes: Buffer.from(whole) }, { force: true });
  assert.equal(writtenIn(here.dir).size, 2);
  assertNothingReadable(here.dir);
});

test('a pulled state stays unencrypted while it is edited by name', async (t) => {
  const here = await applied(t, 'new');
  const { api, write, read } = here;
  write({ pulled: await api.pullState() });
  await api.moveState(ADDRESS, ADDRESS, { state: 'pulled', stateOut: 'split' });
  assert.deepEqual(
    ['pulled', 'split'].map((name) => JSON.parse(read(name)).resources.length),
    [0, 1],
  );
  assert.ok(warningIn(here, 'pulled stays unencrypted'));

  write(encryption(`${METHODS}state {\n method = method.aes_gcm.new\n enforced = true\n}`));
  const before = writtenIn(here.dir);
  assert.match(await failure(api.moveState(ADDRESS, ADDRESS, { stateOut: 'pulled' })), /"enforced"/);
  assert.match(await failure(api.removeState([ADDRESS], { state: 'split' })), /"enforced"/);
  assert.deepEqual(writtenIn(here.dir), before);
});

test('a check that cannot decrypt the state says so', async (t) => {
  const here = await applied(t, 'old');
  await savePlan(here, 'saved');
  here.write({ 'plan.json': (await here.ordo('show', '-json', 'saved')).stdout, ...using('new') });
  const { stdout, stderr } = await here.ordo('check', 'plan.json');
  assert.match(stdout + stderr, /goes on without the state\s+Decryption failed/);
});

test('with no block of its own, a plan is encrypted as the state is, and each command reads it', async (t) => {
  const method = 'method "aes_gcm" "new" { keys = { encryption_key = local.key, decryption_key = local.key } }\n';
  const here = project(t, {
    'main.tf': `${MAIN}variable "byte" { type = number }\nlocals { key = [for i in range(16) : var.byte] }`,
    ...encryption(method + target('state', 'new')),
  });
  const variables = [{ name: 'byte', value: 7 }];
  await savePlan(here, 'saved', { variables });
  assertNothingReadable(here.dir);
  for (const [command, ...rest] of [
    ['show', 'saved'],
    ['explain', ADDRESS, 'saved'],
    ['graph', '-plan=saved'],
  ])
    assert.match((await here.ordo(command, '-var=byte=7', ...rest)).stdout, /classified/, command);
  const wrong = { variables: [{ name: 'byte', value: 8 }] };
  assert.match(await failure(here.api.loadPlan('saved', wrong)), /no method of the "state" block can read it/);
  await applySaved(here, 'saved', { variables });
  assertNothingReadable(here.dir);
});

test('a plan is in the clear only if its block says so, and an older one does not store the state so', async (t) => {
  const here = project(t, { 'main.tf': MAIN });
  await savePlan(here, 'saved');
  here.write(encryption(METHODS + target('state', 'new')));
  assert.match(await failure(here.api.loadPlan('saved')), /Unencrypted data is not accepted/);
  here.write(encryption(METHODS + target('state', 'new') + target('plan', 'none')));
  await applySaved(here, 'saved');
  await savePlan(here, 'saved');
  assert.deepEqual(
    [STATE, 'saved'].map((name) => reveals(writtenIn(here.dir).get(name))),
    [false, true],
  );
});

test('a saved plan is applied with an ephemeral variable as its key', async (t) => {
  const method = 'method "aes_gcm" "new" { keys = { encryption_key = local.key, decryption_key = local.key } }\n';
  const here = project(t, {
    'main.tf': `${MAIN}variable "byte" {\n type = number\n ephemeral = true\n sensitive = true\n}\nlocals { key = [for i in range(16) : var.byte] }`,
    ...encryption(method + target('state', 'new') + target('plan', 'new')),
  });
  await savePlan(here, 'saved', { askVariable: async () => '7' });
  assert.match(await failure(here.api.loadPlan('saved')), /No value for required variable/);
  await applySaved(here, 'saved', { variables: [{ name: 'byte', value: 7 }] });
  assert.equal((await here.ordo('output', '-raw', '-var=byte=7', 'code')).stdout, SECRET);
  assertNothingReadable(here.dir);
});

test('each workspace may have its own key', async (t) => {
  const key = '[for i in range(16) : length(terraform.workspace)]';
  const method = `method "aes_gcm" "new" { keys = { encryption_key = ${key}, decryption_key = ${key} } }\n`;
  const here = project(t, { 'main.tf': MAIN, ...encryption(method + target('state', 'new')) });
  await here.apply();
  await here.api.newWorkspace('dev', { state: STATE });
  assert.match(await failure(here.api.inspectState({ path: STATE })), /Decryption failed/);
  here.write({ 'backend.tf': block('local', { path: 'moved', workspace_dir: 'all' }) });
  await here.api.init({ forceCopy: true });
  assert.equal(await codeIn(here), SECRET);
});

test('TF_ENCRYPTION works alone, in HCL or JSON, and completes a block that only enforces', async (t) => {
  const here = project(t, { 'main.tf': MAIN });
  const withEnv = (text) => ({ api: openProject({ dir: here.dir, env: { ...labEnv, TF_ENCRYPTION: text } }) });
  const hcl = METHODS + target('state', 'new');
  const run = await withEnv(hcl).api.plan({});
  await run.apply().finally(run.close);
  assertNothingReadable(here.dir);
  const key = Array(32).fill(2);
  const json = {
    method: { aes_gcm: { m: { keys: { encryption_key: key, decryption_key: key } } } },
    state: { method: 'method.aes_gcm.m' },
  };
  here.write(encryption('state { enforced = true }'));
  for (const text of [JSON.stringify(json), `\ufeff${hcl.replaceAll('\n', '\r\n')}`]) {
    assert.equal(await codeIn(withEnv(text)), SECRET);
  }
  assert.match(await failure(codeIn(here)), /"state" block needs a "method", here or in TF_ENCRYPTION/);
  assert.match(
    await failure(codeIn(withEnv(METHODS + target('state', 'new', 'none')))),
    /Unencrypted method is forbidden/,
  );
  await here.api.init({ backend: false });
  assert.deepEqual(await here.api.validate(), []);
});

test('a passphrase that has lost its quotes, or stands alone in TF_ENCRYPTION, is in no message', async (t) => {
  const { dir } = project(t, { 'main.tf': MAIN });
  const rest = 'method aes_gcm m { keys = key_provider.pbkdf2.k }\nstate { method = method.aes_gcm.m }';
  const unquoted = (text) => `key_provider pbkdf2 k { passphrase = ${text} }\n${rest}`;
  for (const text of [unquoted('correct-horse'), unquoted('correct.horse.battery'), 'correct-horse', 'horse=1']) {
    const message = await failure(openProject({ dir, env: { ...labEnv, TF_ENCRYPTION: text } }).plan({}));
    assert.match(message, /^(?!.*horse).*\*\*\*/s);
  }
});

test('terraform_remote_state takes the method that has its name, or else the default', async (t) => {
  const [old, fresh] = [await applied(t, 'old'), await applied(t, 'new')];
  const reading = (name, { dir }, more = '') =>
    `data "terraform_remote_state" "${name}" {\n${more}\n backend = "local"\n config = { path = ${JSON.stringify(join(dir, STATE))} }\n}\n`;
  const named = (name) => target(`remote_state_data_source "${name}"`, 'old');
  const here = project(t, {
    'main.tf': `${reading('a', old)}${reading('b', fresh)}module "m" { source = "./m" }\noutput "all" { value = [data.terraform_remote_state.a.outputs.code, data.terraform_remote_state.b.outputs.code, module.m.code] }`,
    'm/main.tf': `${reading('c', old, 'count = 1')}output "code" { value = data.terraform_remote_state.c[0].outputs.code }`,
  });
  assert.match(await failure(here.plan()), /no encryption configured/);
  here.write(
    encryption(`${METHODS}remote_state_data_sources {\n${target('default', 'new')}${named('a')}${named('m.c[0]')}}`),
  );
  await here.apply();
  assert.deepEqual(here.outputs().all, [SECRET, SECRET, SECRET]);
});

test('what a test cannot destroy is saved encrypted, and a test needs no key', async (t) => {
  const cloud = await startCloud(t);
  cloud.refusal = (_name, action) => (action === 'delete' ? 'in use' : undefined);
  const files = { 'main.tf': thing('classified'), 'a.tftest.hcl': 'run "make" {}', ...using('new') };
  const here = project(t, files, cloud.env);
  await here.api.test();
  assert.equal((await here.api.inspectState({ path: 'errored_test.tfstate' })).objects.length, 1);
  assertNothingReadable(here.dir);

  rmSync(join(here.dir, 'errored_test.tfstate'));
  here.write(encryption('state { enforced = true }'));
  await here.api.test();
  assert.deepEqual([cloud.objects.size, writtenIn(here.dir).size], [2, 0]);
  assert.match(warningIn(here, 'Cannot save the state of a test'), /by hand:\n {2}\S+classified \[id=.+\]/);
});
