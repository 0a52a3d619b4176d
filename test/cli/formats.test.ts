// What programs read must be what Terraform gives them, on real providers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';

const FILES = {
  'main.tf': `
terraform {
  required_providers {
    tls = { source = "hashicorp/tls", version = "~> 4.0" }
  }
}
provider "tls" {
  alias = "keys"
  proxy { from_env = false }
}
variable "v" {
  type        = number
  default     = 1
  description = "The generation."
  validation {
    condition     = var.v > 0
    error_message = "It starts at 1."
  }
}
resource "tls_private_key" "k" {
  provider  = tls.keys
  algorithm = "ED25519"
}
resource "tls_cert_request" "r" {
  private_key_pem = tls_private_key.k.private_key_pem
  dns_names       = ["a", "b\${var.v}"]
  subject { common_name = "c" }
}
resource "local_file" "f" {
  filename = "f.txt"
  content  = "one\\ntwo\\n"
}
data "local_file" "d" { filename = local_file.f.filename }
resource "terraform_data" "a" {
  count = 3 - var.v
  input = {
    policy = jsonencode({ Action = ["a", "b\${var.v}"], Effect = "Allow" })
    text   = "one\\n\${var.v}\\n"
    big    = 12345678901234567890
  }
}
module "m" {
  source   = "./m"
  for_each = toset(["k"])
  in       = tls_cert_request.r.id
}
output "o" { value = { id = module.m["k"].out, set = toset([1]), none = tostring(null), text = "a\\nb" } }
output "key" {
  value     = tls_private_key.k.private_key_pem
  sensitive = true
}`,
  'm/main.tf': `
variable "in" { type = string }
resource "terraform_data" "n" { triggers_replace = var.in }
output "out" { value = terraform_data.n.id }`,
};

const sorted = (items) => items.map((item) => JSON.stringify(item)).sort();

test('plans, states, outputs, graphs, schemas and events read as in Terraform', needsLab(), async (t) => {
  const { ordo, terraform, write } = folder(t, FILES);
  await terraform('init');
  await ordo('init');
  await terraform('apply', '-auto-approve');
  const both = async (line) =>
    (await Promise.all([ordo, terraform].map((tool) => tool(...line.split(' '))))).map(({ stdout }) => stdout);

  for (const line of ['output -no-color', 'output -json', 'graph', 'show -no-color']) {
    const [ours, theirs] = (await both(line)).map((text) => text.replace(/\n+/g, '\n'));
    assert.equal(ours, theirs, line);
  }
  const [state, theirState] = (await both('show -json')).map((text) => JSON.parse(text));
  assert.deepEqual(state, theirState);
  const tls = 'registry.terraform.io/hashicorp/tls';
  const [schema, theirSchema] = (await both('providers schema -json')).map(
    (text) => JSON.parse(text).provider_schemas[tls],
  );
  assert.deepEqual(schema, theirSchema);

  write({ 'f.txt': 'edited by hand' });
  const runs = [];
  for (const [tool, file] of [
    [ordo, 'ours'],
    [terraform, 'theirs'],
  ]) {
    const stream = (await tool('plan', '-json', '-var=v=2', `-out=${file}`)).stdout;
    const text = (await tool('show', '-no-color', file)).stdout;
    runs.push({
      plan: JSON.parse((await tool('show', '-json', file)).stdout),
      events: stream
        .trim()
        .split('\n')
        .slice(1)
        .map((line) => JSON.parse(line)),
      diff: text
        .slice(text.indexOf('the following actions:'), text.indexOf('Plan: '))
        .replace(/^ {2}# \(.*outside ordo.*\n/gm, ''),
    });
  }
  const [ours, theirs] = runs;
  assert.equal(ours.diff, theirs.diff);
  for (const key of Object.keys(theirs.plan).filter((each) => !['timestamp', 'relevant_attributes'].includes(each))) {
    assert.deepEqual(ours.plan[key], theirs.plan[key], key);
  }
  assert.deepEqual(sorted(ours.plan.relevant_attributes), sorted(theirs.plan.relevant_attributes));
  assert.match((await ordo('explain', 'data.local_file.d', 'ours')).stdout, /will be read during apply/);
  assert.match((await ordo('explain', 'local_file.f', 'ours')).stdout, /deleted outside ordo/);
  const facts = ({ events }) =>
    sorted(events.map(({ type, hook, change, changes, outputs }) => [type, hook, change, changes, outputs]));
  assert.deepEqual(facts(ours), facts(theirs));
});
