import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project } from '../support/project.js';

const declare = (names) =>
  names
    .map((name) => `variable "${name}" { default = "default" }\noutput "${name}" { value = var.${name} }\n`)
    .join('');
const assign = (names, value) => names.map((name) => `${name} = "${value}"\n`).join('');

test('each source of variables wins over the ones before it', async (t) => {
  const names = [...'abcdefg'];
  const env = Object.fromEntries(names.slice(1).map((name) => [`TF_VAR_${name}`, 'environment']));
  const files = {
    'main.tf': declare(names),
    'terraform.tfvars': assign(names.slice(2), 'tfvars'),
    'a.auto.tfvars': assign(names.slice(3), 'auto'),
    'b.auto.tfvars.json': JSON.stringify({ e: 'later auto', f: 'later auto' }),
    'named.tfvars': assign(['f', 'g'], 'file'),
  };
  const { apply, outputs } = project(t, files, env);
  await apply({ variables: [{ name: 'f', text: 'flag' }, { file: 'named.tfvars' }, { name: 'g', text: 'flag' }] });
  assert.deepEqual(Object.values(outputs()), [
    'default',
    'environment',
    'tfvars',
    'auto',
    'later auto',
    'file',
    'flag',
  ]);
});

test('text is parsed only for a variable whose type asks for it', async (t) => {
  const { apply, outputs } = project(t, {
    'main.tf': `
      variable "plain" {}
      variable "typed" { type = list(object({ port = number, open = optional(bool, true) })) }
      variable "filled" {
        default  = "default"
        nullable = false
      }
      output "all" { value = [var.plain, var.typed, var.filled] }`,
  });
  await apply({
    variables: [
      { name: 'plain', text: '[1]' },
      { name: 'typed', text: '[{port="80"}]' },
      { name: 'filled', value: null },
    ],
  });
  assert.deepEqual(outputs().all, ['[1]', [{ open: true, port: 80 }], 'default']);
});

test('a missing value is asked for, and an undeclared one is reported', async (t) => {
  const { apply, plan, outputs, events } = project(t, {
    'main.tf': 'variable "a" {}\noutput "a" { value = var.a }',
    'terraform.tfvars': 'b = 1',
  });
  await apply({ askVariable: async ({ name }) => `asked for ${name}` });
  assert.equal(outputs().a, 'asked for a');
  assert.match(events.find(({ type }) => type === 'warning').diagnostic.detail, /terraform.tfvars sets "b"/);
  await assert.rejects(plan({ vars: { c: 1 } }), /no variable "c"/);
});

test('a secret is not shown when it fails its validation, or cannot be parsed', async (t) => {
  const { ordo } = project(t, {
    'main.tf': `
      variable "keys" {
        type      = list(string)
        sensitive = true
        validation {
          condition     = length(var.keys) > 1
          error_message = "Too few in \${var.keys[0]}."
        }
      }`,
  });
  for (const value of ['["hunter2"]', '["hunter2"', '{ hunter2 = "hunter2" }']) {
    const { status, stdout, stderr } = await ordo.try('plan', `-var=keys=${value}`);
    assert.equal(status, 1);
    assert.doesNotMatch(stdout + stderr, /hunter2/);
  }
});

test('variables and locals may choose the source of a module', async (t) => {
  const { apply, outputs } = project(t, {
    'main.tf':
      'variable "which" {}\nlocals { source = "./${var.which}" }\nmodule "m" { source = local.source }\noutput "a" { value = module.m.name }',
    'blue/main.tf': 'output "name" { value = path.module }',
  });
  await apply({ vars: { which: 'blue' } });
  assert.equal(outputs().a, 'blue');
});

test('JSON, override and .tofu files make one module', async (t) => {
  const { apply, objects, outputs } = project(t, {
    'a.tf.json': JSON.stringify({
      locals: { n: 1 },
      resource: {
        terraform_data: {
          a: { input: '${local.n + 1}', triggers_replace: 'kept', lifecycle: { create_before_destroy: true } },
        },
      },
    }),
    'a_override.tf': 'locals { n = 5 }\nresource "terraform_data" "a" {\nlifecycle { prevent_destroy = false }\n}',
    'b.tf': 'output "from" { value = "tf" }',
    'b.tofu': 'output "from" { value = "tofu" }',
  });
  await apply();
  const [{ attributes, create_before_destroy }] = objects('a');
  assert.deepEqual(
    [attributes.input.value, attributes.triggers_replace.value, create_before_destroy],
    [6, 'kept', true],
  );
  assert.equal(outputs().from, 'tofu');
});

test('keys such as __proto__ are ordinary keys', async (t) => {
  const { apply, objects, actions } = project(t, {
    'main.tf':
      'variable "__proto__" {}\nresource "terraform_data" "constructor" {\nfor_each = var.__proto__\ninput = { (each.key) = each.value }\n}',
    'terraform.tfvars.json': '{"__proto__": {"__proto__": 1, "toString": 2}}',
  });
  await apply();
  assert.deepEqual(
    objects('constructor').map(({ index_key }) => index_key),
    ['__proto__', 'toString'],
  );
  assert.deepEqual(await actions(), {});
});

test('a chain of 10,000 references does not overflow the stack', async (t) => {
  const chain = Array.from({ length: 10_000 }, (_, i) => `v${i + 1} = local.v${i}`)
    .reverse()
    .join('\n');
  const { apply, outputs, objects } = project(t, {
    'main.tf': `resource "terraform_data" "first" { input = "x" }
      locals {\nv0 = terraform_data.first.output\n${chain}\n}
      resource "terraform_data" "last" { input = local.v10000 }
      output "end" { value = terraform_data.last.output }`,
  });
  await apply();
  assert.equal(outputs().end, 'x');
  assert.deepEqual(objects('last')[0].dependencies, ['terraform_data.first']);
});
