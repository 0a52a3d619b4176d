import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { simulate } from '../../dist/index.js';
import { folder, until } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { project } from '../support/project.js';
import { holds, messagesIn } from './support.js';

const LOGGED = `
  variable "name" {}
  variable "on_create" { default = "true" }
  variable "on_destroy" { default = "true" }
  resource "terraform_data" "x" {
    input = { name = var.name, command = var.on_destroy }
    lifecycle { prevent_destroy = true }
    provisioner "local-exec" { command = var.on_create }
    provisioner "local-exec" {
      when    = destroy
      command = "echo \${self.input.name} >> destroyed && \${self.input.command}"
    }
  }
  resource "terraform_data" "later" { input = terraform_data.x.id }`;

const run = (name, key, more = '') =>
  `run "${name}" {\nstate_key = "${key}"\nvariables {\nname = "${key}"\n${more}\n}\n}\n`;
const WAIT = 'on_create = "touch started; while [ -e started ] && [ ! -e go ]; do sleep 0.05; done"';

test('prints the lines of the peers, and a JUnit report', async (t) => {
  const { ordo, read, dir } = folder(t, {
    'main.tf':
      'variable "secret" {\nsensitive = true\ndefault = "hunter22"\n}\nresource "terraform_data" "x" { input = "<a>" }',
    'checks/a.tftest.hcl': 'hidden by its twin',
    'checks/a.tofutest.hcl': `run "good" {}\nrun "bad" {\n${holds('terraform_data.x.input == var.secret')}\n}`,
    'checks/b.tftest.hcl': 'run "planned" { command = plan }',
  });
  const { stdout, stderr, status } = await ordo.try('test', '-test-directory=checks', '-junit-xml=report.xml');
  assert.equal(status, 1);
  assert.deepEqual(stdout.split('\n'), [
    'checks/a.tofutest.hcl... in progress',
    '  run "good"... pass',
    '  run "bad"... fail',
    'checks/a.tofutest.hcl... tearing down',
    'checks/a.tofutest.hcl... fail',
    'checks/b.tftest.hcl... in progress',
    '  run "planned"... pass',
    'checks/b.tftest.hcl... tearing down',
    'checks/b.tftest.hcl... pass',
    '',
    'Failure! 2 passed, 1 failed.',
    '',
  ]);
  assert.match(stderr, /Test assertion failed.*terraform_data.x.input is "<a>"/s);
  const report = read('report.xml');
  assert.match(report, /tests="2" skipped="0" failures="1" errors="0".*<failure message="It does not hold.">/s);
  assert.doesNotMatch(report, /<a>/);
  assert.doesNotMatch(stderr + report, /hunter22/);
  assert.ok(!existsSync(join(dir, 'terraform.tfstate')));

  const one = await ordo('test', '-test-directory=checks', '-filter=./checks/b.tftest.hcl', '-verbose');
  assert.match(one.stdout, /terraform_data.x will be created.*Success! 1 passed, 0 failed\.\n$/s);
  const json = messagesIn((await ordo.try('test', '-test-directory=checks', '-verbose', '-json')).stdout);
  assert.equal(json.find(({ test_state }) => test_state).test_state.root_module.resources[0].values.input, '<a>');
  assert.deepEqual(json.find(({ test_plan }) => test_plan).test_plan.resource_changes[0].change.actions, ['create']);
  assert.deepEqual(json.at(-1).test_summary, { status: 'fail', passed: 2, failed: 1, errored: 0, skipped: 0 });
});

test('destroys in reverse order of the last applies, and saves what it cannot destroy', async (t) => {
  const { ordo, read } = folder(t, {
    'main.tf': LOGGED,
    'errored_test.tfstate': 'earlier',
    'a.tftest.hcl': run('one', 'a') + run('two', 'b', 'on_destroy = "false"') + run('three', 'c') + run('four', 'a'),
  });
  const { stdout, status } = await ordo.try('test');
  assert.equal(status, 1);
  assert.equal(read('destroyed'), 'a\nc\nb\n');
  assert.match(
    stdout,
    /after executing a.tftest.hcl\/two.*\n {2}- terraform_data.x\nTheir state is in errored_test_2.tfstate/,
  );
  assert.equal(read('errored_test.tfstate'), 'earlier');
  assert.equal((await ordo('state', 'list', '-state=errored_test_2.tfstate')).stdout, 'terraform_data.x\n');
});

async function interrupted(t) {
  const scratch = folder(t, { 'main.tf': LOGGED, 'a.tftest.hcl': run('slow', 'a', WAIT) + run('next', 'b') });
  const job = scratch.ordo.start(['test']);
  await until(() => existsSync(join(scratch.dir, 'started')));
  job.child.kill('SIGINT');
  await until(() => job.stdout.includes('Interrupt received'));
  return { ...scratch, job };
}

test('an interrupt skips the rest and cleans up', async (t) => {
  const { job, write, read } = await interrupted(t);
  write({ go: '' });
  const { status, stdout, stderr } = await job.done;
  assert.equal(status, 1);
  assert.match(stdout, /"slow"... fail.*"next"... skip.*Failure!/s);
  assert.match(stderr, /Test interrupted/);
  assert.equal(read('destroyed'), 'a\n');
});

test('a second interrupt names and saves what exists', async (t) => {
  const { job, write, read } = await interrupted(t);
  job.child.kill('SIGINT');
  await until(() => job.stderr.includes('errored_test.tfstate'));
  write({ go: '' });
  assert.equal((await job.done).status, 1);
  assert.match(job.stderr, /cleaned up manually:\n {2}- terraform_data.x\n/);
  assert.equal(JSON.parse(read('errored_test.tfstate')).resources[0].name, 'x');
});

test('the next test names the objects of one that was killed, but not of one that runs or has ended', async (t) => {
  const { ordo, dir, write } = folder(t, {
    'main.tf': LOGGED,
    'a.tftest.hcl': run('quick', 'a') + run('slow', 'b', WAIT),
    'b.tftest.hcl': run('other', 'c'),
  });
  const job = ordo.start(['test', '-filter=a.tftest.hcl']);
  await until(() => existsSync(join(dir, 'started')));
  const next = async () => (await ordo('test', '-filter=b.tftest.hcl')).stdout;
  assert.doesNotMatch(await next(), /killed/);
  job.child.kill('SIGKILL');
  write({ go: '' });
  await job.done;
  const said = await next();
  assert.match(said, /earlier test was killed.*terraform_data\.later \[id=[\da-f-]+\]/s);
  assert.deepEqual([said.match(/terraform_data\.x \[id=/g).length, said.match(/was killed/g).length], [2, 1]);
  assert.equal(readdirSync(join(dir, '.terraform')).length, 1);
});

test('rules apply, to mocked objects too', async (t) => {
  const { api } = project(t, {
    'main.tf': 'variable "size" {}\nresource "terraform_data" "disk" { input = var.size }',
    'rules.ordo.hcl':
      'change "grow" {\ntype = terraform_data\ncondition = after.input >= before.input\nerror_message = "No shrinking."\n}',
    'a.tftest.hcl': `mock_provider "terraform" {}\n${[2, 3, 1].map((size) => `run "to${size}" {\nvariables { size = ${size} }\n}\n`).join('')}`,
  });
  const [{ runs }] = (await api.test()).files;
  assert.deepEqual(
    runs.map(({ status }) => status),
    ['pass', 'pass', 'error'],
  );
  assert.match(runs[2].diagnostics[0].detail, /No shrinking/);
});

test("a file's provider block replaces the module's, and can use earlier runs", async (t) => {
  const cloud = await simulate('fly', { lagMs: 0 });
  t.after(() => cloud.close());
  const { FLY_API_TOKEN, ...withoutToken } = cloud.env;
  const files = {
    'main.tf': `
      terraform {
        required_providers {
          fly = { source = "fly-apps/fly" }
        }
      }
      provider "fly" { would_be_refused = 1 }
      resource "fly_app" "a" { name = "tested" }`,
    'setup/main.tf': `output "token" { value = "${FLY_API_TOKEN}" }`,
    'a.tftest.hcl':
      'provider "fly" { fly_api_token = run.setup.token }\nrun "setup" {\nmodule { source = "./setup" }\n}\nrun "use" {}',
  };
  const { api } = project(t, files, withoutToken);
  assert.equal((await api.test()).status, 'pass');
});

test('values that are made up in the plan hold in the apply', async (t) => {
  const { api } = project(t, {
    'main.tf':
      'resource "terraform_data" "x" {}\nresource "terraform_data" "y" { count = length(terraform_data.x.id) }',
    'a.tftest.hcl': `mock_provider "terraform" { override_during = plan }\nrun "r" {\n${holds('length(terraform_data.y) == 8')}\n}`,
  });
  assert.equal((await api.test()).status, 'pass');
});

test('validate refuses mistakes in test files, unless told not to', async (t) => {
  const cases = [
    ['run "a" {}\nrun "a" {}', /Duplicate run block/],
    [`run "a" {\n${holds('true')}\n}`, /refers to nothing/],
    ['run "a" { command = destroy }', /apply or plan/],
    ['run "a" { skip_cleanup = true }', /does not support skip_cleanup/],
    ['run "a" {\nbackend "local" {}\n}', /does not support a backend block/],
    ['mock_provider "a" { for_each = {} }', /Alias required/],
    ['run "a" { providers = { a = a.b } }', /Missing provider definition for a.b/],
    ['run "a" { expect_failures = [local.x] }', /can be expected to fail/],
    ['override_data { target = a_b.c }', /Use override_resource/],
    ['mock_provider "a" { source = "./absent" }', /absent cannot be read/],
    ['run "a" {\nmodule { source = "./broken" }\n}', /undeclared input variable/],
    ['run "a" {\nmodule { source = "a/b/c" }\n}', /Module not installed/],
  ];
  const { api, write } = project(t, { 'main.tf': '', 'broken/main.tf': 'output "o" { value = var.x }' });
  for (const [text, expected] of cases) {
    write({ 'tests/a.tftest.hcl': text });
    const [{ summary, detail, range }] = await api.validate();
    assert.match(`${summary}: ${detail}`, expected);
    assert.ok(range, text);
    assert.deepEqual(await api.validate({ tests: false }), []);
  }
  await assert.rejects(api.test({ testDirectory: '../elsewhere' }), /Invalid testing directory/);
});

test('init installs the providers and modules that only tests name', needsLab(), async (t) => {
  const { ordo, tool, read, write, dir } = folder(t, {
    'main.tf': '',
    'origin/main.tf': 'module "inner" { source = "./inner" }',
    'origin/inner/main.tf': 'resource "random_id" "r" { byte_length = 1 }',
  });
  const git = tool(['git', '-C', 'origin', '-c', 'user.name=a', '-c', 'user.email=a@example.com']);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'a']]) await git(...args);
  write({
    'tests/a.tftest.hcl': `mock_provider "local" {}\nrun "r" {\nmodule { source = "git::file://${dir}/origin" }\n}`,
  });
  await ordo('init');
  assert.match(read('.terraform.lock.hcl'), /hashicorp\/local.*hashicorp\/random/s);
  const keys = JSON.parse(read('.terraform/modules/modules.json')).Modules.map(({ Key }) => Key);
  assert.deepEqual(keys.sort(), ['', 'test.tests.a.r', 'test.tests.a.r.inner']);
  assert.match((await ordo('test')).stdout, /1 passed/);
});

test('a template can call the functions of its module’s providers', async (t) => {
  const { apply, outputs } = project(t, {
    'list.tftpl': '${provider::terraform::encode_expr([x])}!',
    'main.tf': `
      terraform {
        required_providers {
          terraform = { source = "terraform.io/builtin/terraform" }
        }
      }
      locals { text = file("list.tftpl") }
      output "both" { value = [templatefile("list.tftpl", { x = 1 }), templatestring(local.text, { x = 2 })] }`,
  });
  await apply();
  assert.deepEqual(outputs().both, ['[1]!', '[2]!']);
});
