// Corners in which Terraform's answer is not the obvious one, and which real modules reach.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsLab } from '../support/lab.js';
import { assertOrder } from '../support/peer.js';
import { project } from '../support/project.js';

const data = (name, body = '') => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const call = (name, source, body = '') => `module "${name}" {\nsource = "./${source}"\n${body}\n}\n`;
const reader = (name, body = '', path = '"other.json"') =>
  `data "terraform_remote_state" "${name}" {\nbackend = "local"\nconfig = { path = ${path} }\n${body}\n}\n`;
const OTHER = { 'other.json': '{"version":4,"serial":1,"lineage":"x","outputs":{},"resources":[]}' };
const VERSION = 'variable "v" { default = 1 }\n';

test('depends_on defers a read through locals and variables, but only as far as the output that it names', async (t) => {
  const { actions } = project(t, {
    ...OTHER,
    'main.tf': [
      data('first'),
      'locals { id = terraform_data.first.id }\n',
      reader('through_local', 'depends_on = [local.id]'),
      call('given', 'given', 'after = terraform_data.first.id'),
      call('late', 'path', 'depends_on = [terraform_data.first]'),
      reader('whole_call', '', 'values(module.late)[0]'),
      reader('one_output', '', 'module.late.path'),
      reader('named_output', 'depends_on = [module.given.fixed]'),
    ].join(''),
    'given/main.tf': `variable "after" {}\noutput "fixed" { value = 1 }\n${reader('d', 'depends_on = [var.after]')}`,
    'path/main.tf': 'output "path" { value = "other.json" }',
  });
  assert.deepEqual(await actions(), {
    'terraform_data.first': 'create',
    'data.terraform_remote_state.through_local': 'read',
    'data.terraform_remote_state.whole_call': 'read',
    'module.given.data.terraform_remote_state.d': 'read',
  });
});

test('a known value from the module beside it still orders the steps', async (t) => {
  const { ordo } = project(t, {
    'main.tf': [
      call('first', 'm', 'given = 0\nmade = 1'),
      call('second', 'm', 'given = module.first.passed\nmade = 1\ncount = 1'),
      call('absent', 'm', 'given = module.second[0].passed\nmade = 0'),
      call('last', 'm', 'given = module.absent.passed\nmade = 1'),
    ].join(''),
    'm/main.tf': `variable "given" {}\nvariable "made" {}\n${data('r', 'count = var.made\ninput = var.given')}
      output "passed" { value = try(terraform_data.r[0].input, 0) }`,
  });
  const { stdout } = await ordo('apply', '-auto-approve');
  assertOrder(stdout, ...['first', 'second[0]', 'last'].map((name) => `create module.${name}.terraform_data.r[0]`));
});

test('a resource may depend on one output of a module that also depends on it', async (t) => {
  const { apply } = project(t, {
    'main.tf': data('a', 'depends_on = [module.m.fixed]') + call('m', 'm', 'id = terraform_data.a.id'),
    'm/main.tf': `variable "id" {}\noutput "fixed" { value = 1 }\n${data('b', 'input = var.id')}`,
  });
  assert.equal((await apply()).counts.added, 2);
});

test('a false condition on an unchanged object stops what depends on it', async (t) => {
  const guard =
    'lifecycle {\nprecondition {\ncondition = terraform_data.a.output != 2\nerror_message = "Not two."\n}\n}';
  const { apply, tryApply, objects } = project(t, {
    'main.tf': [
      VERSION,
      data('a', 'input = var.v'),
      data('guard', guard),
      data('guarded', 'input = var.v\ndepends_on = [terraform_data.guard]'),
    ].join(''),
  });
  await apply();
  const { diagnostics } = await tryApply({ vars: { v: 2 } });
  assert.deepEqual(
    diagnostics.map(({ detail }) => detail),
    ['Not two.'],
  );
  assert.equal(objects('guarded')[0].attributes.input.value, 1);
  await apply({ vars: { v: 3 } });
  assert.equal(objects('guarded')[0].attributes.input.value, 3);
});

test('ignore_changes tells maps from objects, and takes a quoted path', async (t) => {
  const pair = '{ a = var.v, b = var.v }';
  const cases = [
    ['map_key', `tomap(${pair})`, 'input["a"]', { a: 1, b: 2 }],
    ['map_dot', `tomap(${pair})`, 'input.a', { a: 2, b: 2 }],
    ['object_dot', pair, 'input.a', { a: 1, b: 2 }],
    ['object_key', pair, 'input["a"]', { a: 1, b: 1 }],
    ['quoted', '[var.v, var.v]', '"input[0]"', [1, 2]],
  ];
  const blocks = cases.map(([name, input, path]) =>
    data(name, `input = ${input}\nlifecycle { ignore_changes = [${path}] }`),
  );
  const { apply, objects } = project(t, { 'main.tf': VERSION + blocks.join('') });
  await apply();
  await apply({ vars: { v: 2 } });
  for (const [name, , , expected] of cases) assert.deepEqual(objects(name)[0].attributes.input.value, expected, name);
});

test('an ignored value stays as sensitive as it was', async (t) => {
  const { apply, actions, write } = project(t, {
    'main.tf': data('secret', 'input = sensitive("old")') + data('open', 'input = "old"'),
  });
  await apply();
  const ignoring = '\nlifecycle { ignore_changes = [input] }';
  write({
    'main.tf': data('secret', `input = "new"${ignoring}`) + data('open', `input = sensitive("new")${ignoring}`),
  });
  assert.deepEqual(await actions(), {});
});

test('create_before_destroy does not spread from a resource that targeting leaves out', async (t) => {
  const { apply, plan } = project(t, {
    'main.tf': data('a') + data('b', 'input = terraform_data.a.id\nlifecycle { create_before_destroy = true }'),
  });
  await apply();
  const replace = ['terraform_data.a'];
  assert.equal((await plan({ replace })).changes[0].createFirst, true);
  assert.equal((await plan({ replace, targets: replace })).changes[0].createFirst, false);
});

test('the instances of a module are a list or a map if no output lacks a type', async (t) => {
  const { apply, state } = project(t, {
    'main.tf': [
      call('a', 'typed', 'count = 1'),
      call('b', 'typed', 'for_each = {}'),
      call('c', 'untyped', 'count = 1'),
      'output "all" { value = [module.a, module.b, module.c] }',
    ].join(''),
    'typed/main.tf': 'output "o" {\nvalue = 1\ntype = string\n}',
    'untyped/main.tf': 'output "o" { value = 1 }',
  });
  await apply();
  assert.deepEqual(
    state().outputs.all.type[1].map(([kind]) => kind),
    ['list', 'map', 'tuple'],
  );
});

test('a new count implies no move for a resource that a moved block names', async (t) => {
  const { apply, actions, write } = project(t, { 'main.tf': data('a') });
  const renamed = (to) => ({ 'main.tf': `${data('b', 'count = 1')}moved {\nfrom = terraform_data.a\nto = ${to}\n}` });
  await apply();
  write(renamed('terraform_data.b'));
  assert.deepEqual(await actions(), { 'terraform_data.b': 'delete', 'terraform_data.b[0]': 'create' });
  write(renamed('terraform_data.b[0]'));
  assert.deepEqual(await actions(), {});
  write({ 'main.tf': `${data('a', 'count = 1')}moved {\nfrom = terraform_data.older\nto = terraform_data.a\n}` });
  assert.deepEqual(await actions(), { 'terraform_data.a': 'delete', 'terraform_data.a[0]': 'create' });
});

test('a read in a check that fails while planning is tried again in the apply', async (t) => {
  const assertion = 'assert {\ncondition = data.terraform_remote_state.d.outputs != null\nerror_message = "None."\n}';
  const { plan } = project(t, { 'main.tf': `check "there" {\n${reader('d')}${assertion}\n}` });
  const { changes, warnings } = await plan();
  assert.deepEqual(
    changes.map(({ action, reason }) => [action, reason]),
    [['read', 'read_because_check_nested']],
  );
  assert.equal(warnings.length, 1);
});

test('a targeted apply warns that it is partial', async (t) => {
  const { apply } = project(t, { 'main.tf': data('a') + data('b') });
  const { diagnostics } = await apply({ targets: ['terraform_data.a'] });
  assert.deepEqual(
    diagnostics.map(({ summary }) => summary),
    ['Applied changes may be incomplete'],
  );
});

test('the null provider can be named and passed, though null is a keyword', needsLab(), async (t) => {
  const { ordo, apply, state } = project(t, {
    'main.tf': `
      provider "null" { alias = "other" }
      resource "null_resource" "plain" { provider = null }
      ${call('m', 'm', 'providers = { null = null.other }')}`,
    'm/main.tf': 'resource "null_resource" "passed" {}',
  });
  await ordo('init');
  await apply();
  assert.deepEqual(Object.fromEntries(state().resources.map(({ name, provider }) => [name, provider.split(']')[1]])), {
    plain: '',
    passed: '.other',
  });
});

test('a destroy plan reports no drift', needsLab(), async (t) => {
  const { ordo, apply, plan, write } = project(t, {
    'main.tf': 'resource "local_file" "f" {\nfilename = "f.txt"\ncontent = "a"\n}',
  });
  await ordo('init');
  await apply();
  write({ 'f.txt': 'changed' });
  assert.equal((await plan()).drift.length, 1);
  assert.equal((await plan({ mode: 'destroy' })).drift.length, 0);
});
