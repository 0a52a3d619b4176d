// A mistake in a test file must not keep a project from being planned.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsLab } from '../support/lab.js';
import { project } from '../support/project.js';

const MAIN = { 'main.tf': 'resource "terraform_data" "a" {}', 'setup/main.tf': 'output "o" { value = 1 }' };
const SETUP = 'run "setup" {\nmodule { source = "./setup" }\n}\n';
const run = (body) => `${SETUP}run "r" {\n${body}\n}\n`;
const warningsIn = (events) => events.filter(({ type }) => type === 'warning').map((each) => each.diagnostic.summary);

const PASSED_OVER = [
  ['Invalid `expect_failures` reference', run('expect_failures = [local.v]')],
  ['Duplicate run block', `${run('')}run "r" {}`],
  ['Missing provider definition for terraform.x', run('providers = { terraform = terraform.x }')],
  ['Invalid override target', run('override_data { target = terraform_data.a }')],
  ['Invalid "override_during" keyword', `${SETUP}mock_provider "terraform" { override_during = never }`],
];

for (const [summary, text] of PASSED_OVER) {
  test(`init and get warn, and validate and test fail: ${summary}`, async (t) => {
    const { api, events, read, apply, ordo } = project(t, { ...MAIN, 'a.tftest.hcl': text });
    await api.init();
    await api.getModules();
    assert.deepEqual(warningsIn(events), [summary, summary]);
    assert.match(read('.terraform/modules/modules.json'), /test\.a\.setup/);
    await apply();
    assert.deepEqual(
      (await api.validate()).map((each) => [each.severity, each.summary]),
      [['error', summary]],
    );
    const { status, stderr } = await ordo.try('test');
    assert.equal(status, 1);
    assert.ok(stderr.includes(summary));
  });
}

test('a file that cannot be read stops init only if both peers read it', async (t) => {
  for (const text of ['run "r" {', 'nope {}']) {
    await assert.rejects(project(t, { ...MAIN, 'a.tftest.hcl': text }).api.init());
    for (const name of ['a.tofutest.hcl', 'a.ordotest.hcl']) {
      const { api, events } = project(t, { ...MAIN, [name]: text });
      await api.init();
      assert.equal(warningsIn(events).length, 1);
      assert.equal((await api.validate())[0].severity, 'error');
    }
  }
});

test('a provider that only a test file names need not exist, unless it is locked', needsLab(), async (t) => {
  const { api, events, read, write, apply } = project(t, {
    'main.tf': 'resource "null_resource" "a" {}',
    'a.tftest.hcl': 'mock_provider "nope" {}\nrun "r" {}',
  });
  await api.init();
  assert.deepEqual(warningsIn(events).slice(-1), ['Failed to query available provider packages']);
  await apply();
  const entry = 'provider "registry.terraform.io/hashicorp/nope" {\nversion = "1.0.0"\n}\n';
  write({ '.terraform.lock.hcl': read('.terraform.lock.hcl') + entry });
  await assert.rejects(api.init(), /hashicorp\/nope/);
});
