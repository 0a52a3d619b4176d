// A block that names itself is judged by its instances, as in both peers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project } from '../support/project.js';

const A = 'terraform_data.a';
const block = (...lines) => `resource "terraform_data" "a" {\n${lines.join('\n')}\n}\n`;
const trigger = `lifecycle { replace_triggered_by = [${A}[0]] }`;
const remote = (...lines) => `data "terraform_remote_state" "a" {\n${lines.join('\n')}\n}\n`;
const inputs = (objects) => objects('a').map(({ attributes }) => attributes.input?.value);

const ACCEPTED = [
  ['count = 0', block('count = 0', `input = [${A}[0].id, ${A}[*].id, ${A}[count.index]]`), []],
  ['an empty for_each', block('for_each = {}', `input = ${A}[each.key].id`), []],
  ['enabled = false', block(`input = ${A}.id`, 'lifecycle { enabled = false }'), []],
  ['a trigger and no instance', block('count = 0', trigger), []],
  ['a data source with no instance', remote('count = 0', 'backend = data.terraform_remote_state.a[0].backend'), []],
  ['a missing index in try', block('count = 1', `input = try(${A}[1].id, "x")`), ['x']],
  ['a missing key in can', block('for_each = { k = 1 }', `input = can(${A}["other"])`), [false]],
  ['a missing index in a branch not taken', block('count = 1', `input = count.index > 0 ? ${A}[1].id : "x"`), ['x']],
  ['depends_on and one instance', block('input = 1', `depends_on = [${A}]`), [1]],
  ['depends_on for the first instance', block('count = 3', 'input = count.index', `depends_on = [${A}[0]]`), [0, 1, 2]],
];

for (const [name, text, expected] of ACCEPTED) {
  test(`a block may name itself with ${name}`, async (t) => {
    const { api, apply, actions, objects } = project(t, { 'main.tf': `${text}output "o" { value = 1 }` });
    assert.deepEqual(await api.validate(), []);
    await apply();
    assert.deepEqual(inputs(objects), expected);
    assert.ok(objects('a').every(({ dependencies = [] }) => dependencies.length === 0));
    assert.deepEqual(await actions(), {});
    await apply({ mode: 'destroy' });
    assert.deepEqual(objects('a'), []);
  });
}

const REFUSED = [
  [
    'its own instance, even in try',
    block('count = 1', `input = try(${A}[0].id, "x")`),
    /a\[0\] may not refer to itself/,
  ],
  ['a sibling', block('count = 2', `input = count.index > 0 ? ${A}[0].id : "x"`), /may not refer to itself/],
  ['a computed key', block('count = 1', `input = try(${A}[count.index + 1].id, "x")`), /may not refer to itself/],
  ['its own index as a string', block('count = 1', `input = try(${A}["0"].id, "x")`), /may not refer to itself/],
  ['a missing index and two instances', block('count = 2', `input = try(${A}[5].id, "x")`), /several instances/],
  ['a missing index outside try', block('count = 1', `input = ${A}[1].id`), /a\[1\] does not exist/],
  ['a missing attribute and no instance', block('count = 0', `input = ${A}[0].nope`), /named "nope"/],
  ['count', block(`count = length(${A})`), /may not refer to itself/],
  ['a local', `${block('count = 0', 'input = local.l')}locals { l = ${A}[0].id }`, /Cycle/],
  ['a trigger', block('count = 1', trigger), /its own replacement/],
  ['depends_on for a missing instance', block('count = 2', `depends_on = [${A}[5]]`), /Cycle: the instances/],
  ['depends_on for all instances', block('count = 2', `depends_on = [${A}]`), /Cycle: the instances/],
  [
    'depends_on between reads',
    remote('count = 2', 'backend = "local"', 'depends_on = [data.terraform_remote_state.a[0]]'),
    /cannot wait for each other/,
  ],
];

for (const [name, text, pattern] of REFUSED) {
  test(`a block may not name itself by ${name}`, async (t) => {
    await assert.rejects(project(t, { 'main.tf': text }).plan(), ({ message, diagnostics }) => {
      assert.match(message, pattern);
      return diagnostics.every(({ range }) => range);
    });
  });
}

test('each instance of a module is judged by itself, in JSON too', async (t) => {
  const a = { count: '${var.n}', input: `\${try(${A}[1].id, "x")}` };
  const { apply, plan, objects } = project(t, {
    'main.tf': 'variable "n" {}\nmodule "m" {\nsource = "./m"\ncount = var.n\nn = count.index\n}',
    'm/main.tf.json': JSON.stringify({ variable: { n: {} }, resource: { terraform_data: { a } } }),
  });
  await apply({ vars: { n: 2 } });
  assert.deepEqual(inputs(objects), ['x']);
  await assert.rejects(plan({ vars: { n: 3 } }), /module.m.terraform_data.a\[1\] may not refer to itself/);
});

test('a count that is deferred is judged in its stage', async (t) => {
  const text = (n) =>
    `resource "terraform_data" "n" { input = ${n} }\n${block('count = terraform_data.n.output', `input = try(${A}[1].id, "x")`)}`;
  const { ordo, write, objects } = project(t, { 'main.tf': text(1) });
  await ordo('apply', '-auto-approve');
  assert.deepEqual(inputs(objects), ['x']);
  write({ 'main.tf': text(2) });
  assert.match((await ordo.try('apply', '-auto-approve')).stderr, /may not refer to itself/);
});

test('the instance that depends_on names goes first', async (t) => {
  const log = 'provisioner "local-exec" { command = "sleep 0.${count.index * 2}; echo ${count.index} >> log" }';
  const { apply, read } = project(t, { 'main.tf': block('count = 3', `depends_on = [${A}[2]]`, log) });
  await apply();
  assert.match(read('log'), /^2\n/);
});
