// OpenTofu keeps a root output's `deprecated` in the state, for those who read it with terraform_remote_state.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsLab } from '../support/lab.js';
import { project } from '../support/project.js';

const output = (message) => ({
  'main.tf': `output "o" {\nvalue = 1\n${message ? `deprecated = "${message}"` : ''}\n}`,
});

test('the message is stored, shown, changed and removed', async (t) => {
  const { write, plan, apply, state, ordo } = project(t, output());
  await apply();
  for (const message of ['old', 'older', undefined]) {
    write(output(message));
    assert.equal((await plan()).outputs[0].action, 'update');
    assert.match((await ordo('plan', '-no-color')).stdout, /# o keeps its value/);
    await apply();
    assert.equal(state().outputs.o.deprecated, message);
    assert.equal((await plan()).outputs[0].action, 'no-op');
    assert.equal(JSON.parse((await ordo('output', '-json')).stdout).o.deprecated, message);
    assert.equal(JSON.parse((await ordo('show', '-json')).stdout).values.outputs.o.deprecated, message);
  }
});

test('OpenTofu and ordo agree on it, and Terraform reads such a state', needsLab(), async (t) => {
  const { write, apply, state, ordo, tofu, terraform } = project(t, output('old'));
  await apply();
  await tofu('plan', '-detailed-exitcode');
  assert.equal(JSON.parse((await terraform('output', '-json')).stdout).o.value, 1);
  write(output('older'));
  await tofu('apply', '-auto-approve');
  await ordo('plan', '-detailed-exitcode');
  write({ 'more.tf': 'resource "terraform_data" "a" {}' });
  await ordo('import', 'terraform_data.a', 'x');
  assert.equal(state().outputs.o.deprecated, 'older');
});
