import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';

const MAIN = `
variable "zone" { default = "a" }
locals { name = "web-\${var.zone}" }
resource "terraform_data" "old" { input = 7 }
`;

function piped(engine, input, ...args) {
  const job = engine.start(['console', ...args]);
  job.child.stdin.end(input);
  return job.done;
}

test('console prints values and types as Terraform does', needsLab(), async (t) => {
  const { ordo, terraform, write } = folder(t, { 'main.tf': MAIN });
  await ordo('apply', '-auto-approve');
  write({ 'new.tf': 'resource "terraform_data" "new" {}' });
  const values =
    '[local.name, terraform_data.old.output, terraform_data.new.id, sensitive(1), toset(["a\\nb"]), tomap({ a = tostring(null) }), {}]';
  for (const input of [`1\n${values}\n`, `type(${values})`]) {
    const [ours, theirs] = await Promise.all([ordo, terraform].map((engine) => piped(engine, input, '-var', 'zone=b')));
    assert.deepEqual([ours.status, ours.stdout], [0, theirs.stdout], ours.stderr);
  }
});

test('console reads on while a bracket is open, and stops at exit or at an error', async (t) => {
  const { ordo } = folder(t, { 'main.tf': MAIN });
  assert.equal((await piped(ordo, 'upper(\r\nlocal.name\r\n)\r\n\r\nexit\r\n1\r\n')).stdout, '"WEB-A"\n');
  const { status, stdout, stderr } = await piped(ordo, 'local.nmae\n1\n');
  assert.deepEqual([status, stdout], [1, '']);
  assert.match(stderr, /mean\s+"name"/);
});
