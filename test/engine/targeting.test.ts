import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project } from '../support/project.js';

const FILES = {
  'main.tf': `
    resource "terraform_data" "base" {}
    module "app" {
      source   = "./app"
      for_each = toset(["a", "b"])
      base     = terraform_data.base.id
    }
    resource "terraform_data" "alone" {}
    output "base" { value = terraform_data.base.id }
    output "alone" { value = terraform_data.alone.id }`,
  'app/main.tf': `
    variable "base" {}
    resource "terraform_data" "db" { input = var.base }
    resource "terraform_data" "web" { input = terraform_data.db.id }`,
};
const inApp = (key, ...names) => names.map((name) => `module.app["${key}"].terraform_data.${name}`);

test('a target brings what it needs, and the outputs that rest on that alone', async (t) => {
  const { apply, api, outputs } = project(t, FILES);
  await apply({ targets: ['module.app["a"]'] });
  assert.deepEqual(await api.listState(), ['terraform_data.base', ...inApp('a', 'db', 'web')]);
  assert.deepEqual(Object.keys(outputs()), ['base']);
});

test('an exclusion takes what depends on it out too', async (t) => {
  const { actions } = project(t, FILES);
  assert.deepEqual(Object.keys(await actions({ excludes: ['terraform_data.base'] })), ['terraform_data.alone']);
  assert.deepEqual(Object.keys(await actions({ excludes: ['module.app["a"]', 'terraform_data.alone'] })), [
    'terraform_data.base',
    ...inApp('b', 'db', 'web'),
  ]);
});

test('a targeted destroy takes dependents, but not those of another module instance', async (t) => {
  const { apply, actions } = project(t, FILES);
  await apply();
  assert.deepEqual(Object.keys(await actions({ mode: 'destroy', targets: inApp('a', 'db') })), inApp('a', 'db', 'web'));
  assert.deepEqual(Object.keys(await actions({ mode: 'destroy', excludes: inApp('a', 'web') })), [
    'terraform_data.alone',
    ...inApp('b', 'db', 'web'),
  ]);
});
