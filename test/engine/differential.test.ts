// ordo against OpenTofu, with real providers: the same plans, and a state that the peer has no wish to change.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { assertOrder, sameAsPeer } from '../support/peer.js';

const lab = needsLab();

async function initialised(t, files) {
  const project = folder(t, files, { TF_DISABLE_PLUGIN_TLS: '1' });
  await project.tofu('init');
  await project.ordo('init');
  return project;
}

test('a site through its life: modules, replacement, drift, targeting and destroy', lab, async (t) => {
  const project = await initialised(t, {
    'main.tf': `
      variable "pages" {
        type    = map(object({ title = string, copies = optional(number, 1) }))
        default = { home = { title = "Home", copies = 2 }, about = { title = "About" } }
      }
      variable "release" { default = "1" }
      resource "random_id" "build" {
        byte_length = 3
        keepers     = { release = var.release }
      }
      module "page" {
        source   = "./page"
        for_each = var.pages
        name     = each.key
        text     = "\${each.value.title} \${random_id.build.hex}"
        copies   = each.value.copies
      }
      data "local_file" "home" { filename = module.page["home"].files[0] }
      resource "terraform_data" "index" { input = { home = data.local_file.home.content, pages = keys(module.page) } }
      output "index" { value = terraform_data.index.output }`,
    'page/main.tf': `
      variable "name" {}
      variable "text" {}
      variable "copies" {}
      resource "local_file" "copy" {
        count    = var.copies
        filename = "site/\${var.name}-\${count.index}.txt"
        content  = var.text
      }
      output "files" { value = [for file in local_file.copy : file.id == "" ? "" : file.filename] }`,
  });
  const copy = 'module.page["home"].local_file.copy[0]';
  assertOrder(
    await sameAsPeer(project),
    'create random_id.build',
    `create ${copy}`,
    'read data.local_file.home',
    'create terraform_data.index',
  );
  const replaced = await sameAsPeer(project, '-var=release=2');
  assertOrder(replaced, `delete ${copy}`, 'delete random_id.build', 'create random_id.build', `create ${copy}`);

  rmSync(join(project.dir, 'site/about-0.txt'));
  await sameAsPeer(project, '-var=release=2', '-target=module.page["about"]');
  assert.match(project.read('site/about-0.txt'), /^About /);
  await sameAsPeer(project, '-var=release=2', '-var=pages={home={title="Home"}}');
  assertOrder(
    await sameAsPeer(project, '-destroy'),
    'delete terraform_data.index',
    `delete ${copy}`,
    'delete random_id.build',
  );
  assert.deepEqual(JSON.parse(project.read('terraform.tfstate')).resources, []);
});

test('lifecycle settings and refactoring, on a state that the peer began', lab, async (t) => {
  const common = `
    variable "n" { default = 1 }
    resource "terraform_data" "base" { triggers_replace = var.n }
    resource "terraform_data" "front" {
      triggers_replace = terraform_data.base.id
      lifecycle { create_before_destroy = true }
    }
    resource "null_resource" "tagged" {
      triggers = { owner = "a\${var.n}", kind = "x" }
      lifecycle { ignore_changes = [triggers["owner"]] }
    }
    resource "null_resource" "follower" {
      lifecycle { replace_triggered_by = [terraform_data.base.id] }
    }`;
  const project = await initialised(t, { 'main.tf': `${common}\nresource "random_pet" "old" { count = 2 }` });
  await project.tofu('apply', '-auto-approve');
  const log = await sameAsPeer(project, '-var=n=2');
  assertOrder(
    log,
    'create terraform_data.base',
    'create terraform_data.front',
    'delete terraform_data.front',
    'delete terraform_data.base',
  );

  project.write({
    'main.tf': `${common}
      resource "random_pet" "new" { for_each = toset(["first"]) }
      moved {
        from = random_pet.old[0]
        to   = random_pet.new["first"]
      }
      resource "random_integer" "adopted" {
        min = 1
        max = 9
      }
      import {
        to = random_integer.adopted
        id = "4,1,9"
      }`,
  });
  assert.match(await sameAsPeer(project, '-var=n=2'), /1 imported, 0 added, 0 changed, 1 destroyed/);
});
