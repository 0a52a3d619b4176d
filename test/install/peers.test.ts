import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder } from '../support/folder.js';
import { labTool, needsLab } from '../support/lab.js';

const LOCK = '.terraform.lock.hcl';
const FILES = {
  'main.tf': 'module "m" { source = "./m" }',
  'm/main.tf': 'resource "null_resource" "a" {}',
};

for (const name of ['terraform', 'tofu']) {
  test(`a folder that ${name} initialised works under ordo, and its lock file stays`, needsLab(), async (t) => {
    const project = folder(t, FILES);
    await project.tool([labTool(name)])('init');
    const theirs = project.read(LOCK);
    await project.ordo('apply', '-auto-approve');
    await project.ordo('init');
    assert.equal(project.read(LOCK), theirs);
    await project.tool([labTool(name)])('plan', '-detailed-exitcode');
  });
}

test('a folder that ordo initialised from a mirror suits both peers', needsLab(), async (t) => {
  const project = folder(t, FILES);
  await project.ordo('init');
  await project.tool([labTool('terraform')])('apply', '-auto-approve');
  await project.tofu('init');
  assert.match(project.read(LOCK), /registry\.opentofu\.org/);
  await project.ordo('plan', '-detailed-exitcode');
});
