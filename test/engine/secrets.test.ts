import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { project } from '../support/project.js';

const VARIABLES = 'variable "password" { sensitive = true }\nvariable "size" { default = 1 }';

for (const [name, content] of [
  ['terraform.tfvars', 'password = "hunter2\n'],
  ['terraform.tfvars', 'password = "hunter2\\q"'],
  ['terraform.tfvars', 'password = "hunter2"\npassword = "hunter2"'],
  ['terraform.tfvars', 'password = <<END\nhunter2=\n'],
  ['terraform.tfvars', 'size = big # hunter2\npassword = "hunter2"'],
  ['terraform.tfvars', Buffer.from('password = "hunter2é"', 'latin1')],
  ['terraform.tfvars.json', '{"password":"hunter2",}'],
  ['terraform.tfvars.json', Buffer.from('{"password":"hunter2é"}', 'latin1')],
]) {
  test(`a mistake in ${name} is placed without its secret: ${JSON.stringify(String(content))}`, async (t) => {
    const caught = await project(t, { 'main.tf': VARIABLES, [name]: content })
      .plan()
      .then(assert.fail, (error) => error);
    assert.equal(caught.diagnostics[0].range.file.name, name);
    assert.doesNotMatch(inspect(caught, { depth: null }), /hunter/);
  });
}

test('the quoted line keeps its shape, and is whole if no variable is secret', async (t) => {
  const { ordo, write } = project(t, { 'main.tf': VARIABLES, 'terraform.tfvars': 'password = "hunter2\n' });
  assert.match((await ordo.try('plan')).stderr, /1: password = "\*{7}$/m);
  write({ 'main.tf': 'variable "password" {}' });
  assert.match((await ordo.try('plan')).stderr, /1: password = "hunter2$/m);
});

test('a mistake in a -backend-config file does not show its credentials', async (t) => {
  const { ordo } = project(t, { 'main.tf': 'terraform {\n  backend "http" {}\n}', 'b.hcl': 'pasword = "hunter2"' });
  const { stderr } = await ordo.try('init', '-backend-config=b.hcl');
  assert.match(stderr, /b\.hcl line 1.*"pasword" is not expected/s);
  assert.doesNotMatch(stderr, /hunter/);
});
