import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { folder } from '../support/folder.js';
import { scalingUp } from './fixtures.js';

describe('reviewing a plan', { concurrency: 2 }, () => {
  test('every form names the rule, both objects and the link, and none but JSON a secret', async (t) => {
    const { ordo, text } = await scalingUp(t, '-var=note=```\n@team \x1b[2J');
    const [markdown, explained, json, dot] = await Promise.all(
      ['show -markdown plan', 'explain terraform_data.primary plan', 'show -json plan', 'graph -plan=plan'].map(
        async (line) => (await ordo(...line.split(' '))).stdout,
      ),
    );
    for (const form of [text, markdown, explained, dot]) {
      assert.match(form, /rule replica_of, on \\?"db/);
      assert.match(form, /terraform_data\.replica\[1\]/);
      assert.ok(!form.includes('hunter2') && !form.includes('\x1b'));
    }
    assert.match(
      text,
      /1\. update terraform_data\.replica\[0\]\n +update terraform_data\.replica\[1\]\n +2\. update terraform_data\.primary/,
    );
    assert.match(markdown, /\n````diff\n.*@team.*\n````\n/s);
    assert.match(explained, /input\.cores: 2 -> 8 \(main\.tf:15\)\n.* local\.size .*\n.* var\.cores is 8\n/);
    const { steps, edges } = JSON.parse(json).ordo.schedule;
    assert.deepEqual(
      new Set(edges.filter(({ kind }) => kind === 'rule').map(({ to }) => steps[to].object)),
      new Set(['terraform_data.primary']),
    );
  });

  test('a plan shows the value that an object takes on the way', async (t) => {
    const { ordo } = folder(t, {
      'main.tf': `
variable "slots" {
  type    = list(number)
  default = [1, 2]
}
resource "terraform_data" "a" {
  count = 2
  input = { slot = var.slots[count.index] }
}`,
      'slots.ordo.hcl': `
claim "slot" {
  type = terraform_data
  key  = [self.input.slot]
  spare { input = { slot = [99] } }
}`,
    });
    await ordo('apply', '-auto-approve');
    const { stdout } = await ordo('apply', '-auto-approve', '-var=slots=[2,1]');
    assert.match(stdout, /# On the way \(spare\):\n +~ input = \{\n +~ slot = \d -> 99\n/);
    assert.match(stdout, /1\. update \S+ \(to step aside\)\n +2\. update \S+\n +3\. update /);
  });

  test('explain follows a replacement through a module, and passes over what stays', async (t) => {
    const { ordo } = folder(t, {
      'main.tf': `
variable "image" { default = "v1" }
variable "unrelated" { default = "x" }
module "app" {
  source   = "./app"
  settings = { image = var.image, other = var.unrelated }
}
resource "terraform_data" "key" { input = sensitive(var.image) }
resource "terraform_data" "steady" { input = var.unrelated }
resource "terraform_data" "dns" { input = "\${module.app.id}.\${terraform_data.steady.id}" }`,
      'app/main.tf': `
variable "settings" {}
resource "terraform_data" "server" { triggers_replace = var.settings.image }
output "id" { value = terraform_data.server.id }`,
    });
    await ordo('apply', '-auto-approve');
    const stdout = (await ordo('explain', '-var=image=v2', 'terraform_data.dns')).stdout.replace(/[\s│]+/g, ' ');
    assert.match(
      stdout,
      /module\.app\.id.*server must be replaced.*"v1" -> "v2".*forces replacement.*var\.image is "v2"/s,
    );
    assert.match(stdout, /after create module\.app\.terraform_data\.server: .*needs a value/);
    assert.doesNotMatch(stdout, /unrelated|steady/);
    assert.match(
      (await ordo('explain', '-var=image=v2', 'terraform_data.key')).stdout,
      /\(sensitive value\).*\n.* var\.image\n/,
    );
    assert.match((await ordo.try('explain', 'terraform_data.dsn')).stderr, /Did you mean\s"terraform_data\.dns"/);
  });
});
