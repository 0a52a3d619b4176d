// What Terraform 1.16 and 1.17 and OpenTofu 1.12 and 1.13 added. The lab has none of them, so these go by their manuals.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { defineProvider } from '../../src/plugin/index.js';
import { blockOf, impliedType } from '../../src/schema/index.js';
import { attribute, fromNative, nullValue, STRING, setPath, unknownValue } from '../../src/value/index.js';
import { startCloud, thing } from '../support/cloud.js';
import { needsLab } from '../support/lab.js';
import { actionsOf, planJson } from '../support/peer.js';
import { project } from '../support/project.js';
import { serveInTest } from '../support/reattach.js';

const lab = needsLab();
const data = (name, ...lines) => `resource "terraform_data" "${name}" {\n${lines.join('\n')}\n}\n`;

test('version constraints, and the language block', async (t) => {
  const place = project(t, {});
  const plan = (text, name = 'main.tf') => {
    place.write({ [name]: text });
    return place.plan();
  };
  const required = (text) => `terraform { required_version = "${text}" }`;
  const language = (...lines) => `language {\n${lines.join('\n')}\n}\n`;
  for (const text of ['>= 1.17', '~> 1.16.0', '= 1.15.5', '~> 1.12.0', '~> 1.11.0']) await plan(required(text));
  await plan(language('edition = tofu2024', 'compatible_with {\nopentofu = ">= 1.12"\nother = anything()\n}'));
  await plan(language('compatible_with { other = "9" }'));
  await assert.rejects(plan(required('>= 1.18')), /Unsupported Terraform Core version/);
  await assert.rejects(
    plan(`${language('compatible_with { opentofu = ">= 1.15" }')}novelty {}`),
    /Incompatible module/,
  );
  await assert.rejects(plan(language('edition = tofu2099')), /only edition is tofu2024/);
  await assert.rejects(plan(language('experiments = [x]')), /experiments/);
  await plan('');
  await assert.rejects(plan(language(), 'override.tf'), /override file/);
});

test('a provider requirement may use variables and locals, in each call of a module', lab, async (t) => {
  const requirement = 'terraform {\nrequired_providers {\np = { source = local.source, version = var.wanted }\n}\n}\n';
  const call = (name) => `module "${name}" {\nsource = "./m"\nname = "${name}"\nwanted = var.wanted\n}\n`;
  const place = project(t, {
    'main.tf': `variable "wanted" {\nconst = true\ndefault = ">= 3.0"\n}\n${call('random')}${call('null')}`,
    'm/main.tf': `${requirement}variable "name" {}\nvariable "wanted" {}\nlocals { source = "hashicorp/\${var.name}" }`,
  });
  await assert.rejects(place.api.init({ variables: [{ name: 'wanted', value: '> 999' }] }), /999/);
  await place.api.init();
  const locked = place.read('.terraform.lock.hcl').match(/provider "\S+"|constraints.*/g);
  assert.deepEqual(
    locked.map((line) => line.replace(/.*[/ ]"?(?=\w+"$)|.* = /, '')),
    ['null"', '">= 3.0.0"', 'random"', '">= 3.0.0"'],
  );
});

test('a module imports its own objects, in each of its instances', async (t) => {
  const cloud = await startCloud(t);
  for (const name of ['a', 'b']) cloud.objects.set(`old-${name}`, { id: `old-${name}`, name });
  const place = project(
    t,
    {
      'main.tf': `${data('late', 'input = "old-b"')}module "m" {
        source   = "./m"
        for_each = { a = "old-a", b = terraform_data.late.output }
        name     = each.key
        id       = each.value
      }`,
      'm/main.tf': `variable "name" {}\nvariable "id" {}\n${thing('x', '', '${var.name}')}import {\nto = cloud_thing.x\nid = var.id\n}`,
    },
    cloud.env,
  );
  const { changes, later } = await place.plan();
  assert.equal(changes.find(({ id }) => id === 'module.m["a"].cloud_thing.x').importing.id, 'old-a');
  assert.deepEqual(
    later.deferred.map(({ address, reason }) => [address, reason]),
    [['module.m["b"].cloud_thing.x', 'import']],
  );

  const main = place.read('main.tf');
  place.write({ 'main.tf': `${main}\nimport {\nto = module.m["a"].cloud_thing.x\nid = "old-b"\n}` });
  await assert.rejects(place.plan(), /Duplicate import configuration/);
  place.write({ 'main.tf': main });
  await place.ordo('apply', '-auto-approve');
  assert.deepEqual(
    place.objects('x').map(({ attributes }) => attributes.id),
    ['old-a', 'old-b'],
  );
  assert.equal(cloud.objects.size, 2);
});

test('terraform_data stores an ephemeral value', async (t) => {
  const main = (...lines) => `variable "secret" { ephemeral = true }
${data('x', 'store {', 'input = var.secret', ...lines, '}')}
output "kept" {\nvalue = terraform_data.x.store\nsensitive = true\n}`;
  const place = project(t, {});
  const step = async (lines, secret) => {
    place.write({ 'main.tf': main(...lines) });
    const actions = await place.actions({ vars: { secret } });
    await place.apply({ vars: { secret } });
    const { input, output, sensitive_output } = place.outputs().kept;
    assert.equal(input, null);
    return [actions['terraform_data.x'], output, sensitive_output];
  };
  assert.deepEqual(await step([], 'one'), ['create', 'one', null]);
  assert.deepEqual(await step([], 'one'), [undefined, 'one', null]);
  assert.deepEqual(await step([], 'two'), ['update', 'two', null]);
  assert.deepEqual(await step(['version = 1'], 'three'), ['update', 'three', null]);
  assert.deepEqual(await step(['version = 1'], 'four'), [undefined, 'three', null]);
  assert.deepEqual(await step(['version = 1', 'sensitive = true'], 'four'), ['update', null, 'three']);
  assert.deepEqual(await step(['version = 2', 'sensitive = true', 'replace = true'], 'five'), [
    'replace',
    null,
    'five',
  ]);

  assert.doesNotMatch((await place.ordo('state', 'show', 'terraform_data.x')).stdout, /five/);
  const { resource } = JSON.parse((await place.ordo('state', 'show', '-json', 'terraform_data.x')).stdout);
  assert.equal(resource.values.store.sensitive_output, 'five');
  place.write({ 'main.tf': '' });
  assert.deepEqual(await place.actions(), { 'terraform_data.x': 'delete' });
});

test('-minimal-refresh reads only what would change', async (t) => {
  const cloud = await startCloud(t);
  const place = project(t, { 'main.tf': thing('a') + thing('b') + thing('c') }, cloud.env);
  await place.apply();
  const read = [];
  cloud.readError = ({ name }) => void read.push(name);
  for (const object of cloud.objects.values()) object.note = 'by hand';
  place.write({ 'main.tf': thing('a') + thing('b', 'note = "by hand"') + thing('c', 'note = "new"') });
  assert.deepEqual(await place.actions({ minimalRefresh: true }), { 'cloud_thing.c': 'update' });
  assert.deepEqual(read.sort(), ['b', 'c']);
  await assert.rejects(place.plan({ minimalRefresh: true, mode: 'refresh-only' }), /Incompatible plan options/);
});

test('a provider may compute nested blocks', async (t) => {
  const rule = {
    nesting: 'list',
    block: { ...blockOf({ port: { type: STRING, optional: true } }), computed: true },
  } as const;
  const block = blockOf({}, { rule });
  const provider = defineProvider(
    { managed: { wall_wall: { version: 0, block } } },
    {
      async plan({ prior, proposed, config }) {
        const rules = attribute(config, 'rule');
        const isOpen = prior.value.kind === 'null' && rules.items.length === 0;
        const value = isOpen ? setPath(proposed, ['rule'], unknownValue(rules.type)) : proposed;
        return { diagnostics: [], value, requiresReplace: [] };
      },
      apply: async ({ planned: { value } }) => ({
        diagnostics: [],
        value: value.known ? value : fromNative({ rule: [{ port: '22' }, { port: '80' }] }, impliedType(block)),
      }),
    },
  );
  const main = (body) => `resource "wall_wall" "x" {\n${body}\n}\noutput "ports" { value = wall_wall.x.rule[*].port }`;
  const place = project(t, { 'main.tf': main('') }, await serveInTest(t, provider, 'wall'));
  await place.apply();
  assert.deepEqual([place.outputs().ports, await place.actions()], [['22', '80'], {}]);
  place.write({ 'main.tf': main('rule { port = "443" }') });
  await place.apply();
  assert.deepEqual(place.outputs().ports, ['443']);
});

test('an assumption makes more known in the plan, and stops the apply if it is false', async (t) => {
  const main = (id) => `${data('id', `input = "${id}"`)}${data('list', 'input = tolist(["p", "q"])')}
locals {
  id   = assumenotnull(assumestringprefix(terraform_data.id.output, "vpc-"))
  list = assumenotnull(assumelistlength(terraform_data.list.output, 2, 2))
}
${data('prefixed', 'count = local.id != null && startswith(local.id, "vpc-") ? 1 : 0', 'input = local.id')}
${data('counted', 'count = length(local.list)', 'input = local.list[count.index]')}
${data('equal', 'for_each = toset([assumeequal(terraform_data.id.output, "vpc-1")])')}`;
  const place = project(t, { 'main.tf': main('vpc-1') });
  const { changes, later, schedule } = await place.plan();
  assert.deepEqual([changes.length, later], [6, undefined]);
  const awaiting = schedule.edges.filter(({ kind }) => kind === 'data').map(({ to }) => schedule.steps[to].object);
  assert.ok(awaiting.includes('terraform_data.counted[1]') && awaiting.includes('terraform_data.prefixed[0]'));
  await place.apply();
  place.write({ 'main.tf': main('subnet-1') });
  const { status, diagnostics } = await place.tryApply();
  assert.equal(status, 'failed');
  assert.match(diagnostics.map(({ detail }) => detail).join(), /assumption was not upheld/);
});

test('functions, and the scope of the console', async (t) => {
  const place = project(t, {
    'main.tf': 'module "m" {\nsource = "./m"\nfor_each = { a = 7 }\nn = each.value\n}',
    'm/main.tf': 'variable "n" {}',
  });
  const session = await place.api.console({ scope: 'module.m["a"]' });
  t.after(() => session.close());
  for (const text of [
    'var.n == 7',
    'contains(["a", null], null) && !contains(["a"], null)',
    'yamldecode("<<: [{a: 1}, {a: 2, b: 2}]\\nc: 3") == { a = 1, b = 2, c = 3 }',
    'assumemaplengthmin({ a = 1 }, 1) == tomap({ a = 1 }) && !can(assumemaplengthmin({}, 1))',
    'can(assumesetlengthmax(["a", "a"], 1)) && !can(assumelistlengthmax(["a", "a"], 1))',
    'assumeequal("1", 1) == 1 && !can(assumeequal(2, 1)) && !issensitive(assumeequal(sensitive(1), 1))',
    '!can(assumenotnull(tostring(null))) && assumestringprefix(null, "a") == null',
  ])
    assert.equal((await session.evaluate(text)).value, true, text);
  await assert.rejects(place.api.console({ scope: 'module.m["b"]' }), /Invalid scope/);
});

test('JSON beside the usual output, and of the workspaces', async (t) => {
  const place = project(t, {
    'main.tf': `${data('a')}${data('b', 'input = terraform_data.a.id')}output "o" { value = 1 }`,
  });
  const { ordo, read } = place;
  const types = () =>
    read('out.json')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).type);
  assert.match(
    (await ordo('apply', '-auto-approve', '-json-into=out.json')).stdout,
    /will be created[\s\S]*Apply complete!/,
  );
  assert.deepEqual(
    [...new Set(types())],
    ['version', 'planned_change', 'change_summary', 'outputs', 'apply_start', 'apply_complete'],
  );
  assert.match((await ordo.try('plan', '-var=x=1', '-json-into=out.json')).stderr, /undeclared variable/);
  assert.deepEqual(types(), ['version', 'diagnostic']);
  assert.equal((await ordo('output', '-json-into=out.json')).stdout, 'o = 1\n');
  assert.equal(JSON.parse(read('out.json')).o.value, 1);

  assert.deepEqual(JSON.parse((await ordo('workspace', 'list', '-json')).stdout), {
    format_version: '1.0',
    workspaces: [{ name: 'default', is_current: true }],
    diagnostics: [],
  });
  const missing = await ordo.try('state', 'show', '-json', 'terraform_data.c');
  assert.deepEqual([missing.status, JSON.parse(missing.stdout).diagnostics[0].severity], [1, 'error']);
  await ordo.try('state', 'show', '-json-into=out.json', 'terraform_data.c');
  assert.equal(read('out.json'), missing.stdout);
  assert.equal(
    (await ordo('graph', '-format=mermaid')).stdout,
    'flowchart RL\n  n0["terraform_data.a"]\n  n1["terraform_data.b"]\n  n1 --> n0\n',
  );
});

test('a test mocks an ephemeral resource, and overrides every instance with [*]', lab, async (t) => {
  const place = project(t, {
    'main.tf': `ephemeral "random_password" "p" { length = 8 }
resource "random_pet" "x" { count = 2 }
${data('kept', 'store { input = ephemeral.random_password.p.result }')}`,
    'main.tftest.hcl': `mock_provider "random" {
  mock_ephemeral "random_password" { defaults = { result = "mocked" } }
}
override_resource {
  target = random_pet.x[*]
  values = { id = "any" }
}
run "r" {
  assert {
    condition     = terraform_data.kept.store.output == "mocked" && random_pet.x[1].id == "any"
    error_message = "not mocked"
  }
}`,
  });
  await place.api.init();
  assert.match((await place.ordo('test', '-json-into=out.json')).stdout, /1 passed/);
  assert.equal(JSON.parse(place.read('out.json').trim().split('\n').at(-1)).test_summary.passed, 1);
});

test('taking out the last store block is a change, in a saved plan too', async (t) => {
  const place = project(t, { 'main.tf': data('x', 'store { input = "only copy" }') });
  await place.apply();
  place.write({ 'main.tf': data('x') });
  assert.deepEqual(actionsOf(await planJson(place.ordo)), { 'terraform_data.x': 'update' });
  await place.ordo('apply', 'saved.plan');
  assert.doesNotMatch(place.read('terraform.tfstate'), /only copy/);
  assert.deepEqual(await place.actions(), {});
});

test('-minimal-refresh reads an object before a rule updates it', async (t) => {
  const cloud = await startCloud(t);
  const rule = 'link "uses" {\nfrom = cloud_thing.note\nto = cloud_thing.name\nholds { release = ["detach"] }\n}';
  const main = thing('group') + thing('vm', 'note = cloud_thing.group.name');
  const place = project(t, { 'main.tf': main, 'a.ordo.hcl': rule }, cloud.env);
  await place.apply();
  cloud.objects.delete(place.objects('vm')[0].attributes.id);
  assert.deepEqual(await place.actions({ minimalRefresh: true, replace: ['cloud_thing.group'] }), {
    'cloud_thing.group': 'replace',
    'cloud_thing.vm': 'create',
  });
});

test('-json-into goes with each other format of a command', async (t) => {
  const place = project(t, { 'main.tf': `${data('a')}output "o" { value = "text" }` });
  const { ordo, read } = place;
  await ordo('plan', '-out=saved');
  assert.match((await ordo('show', '-markdown', '-json-into=out.json', 'saved')).stdout, /terraform_data/);
  assert.equal(JSON.parse(read('out.json')).resource_changes.length, 1);
  await place.apply();
  assert.equal((await ordo('output', '-raw', '-json=false', '-json-into=out.json', 'o')).stdout, 'text');
  assert.equal(read('out.json'), '"text"\n');
});

test('the commands that print only sentences have -json and -json-into too', async (t) => {
  const place = project(t, { 'main.tf': data('a') });
  await place.apply();
  const messages = (text) =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .slice(1)
      .map((each) => `${each.type}: ${each['@message']}`);
  const json = async (...words) => messages((await place.ordo.try(...words)).stdout);
  assert.deepEqual(await json('state', 'list', '-json'), ['resource_address: terraform_data.a']);
  place.write({ 'more.tf': data('found') });
  const imported = (await json('import', '-json', 'terraform_data.found', 'x')).join('\n');
  assert.match(imported, /found: import prepared[\s\S]*log: Import successful!/);
  assert.deepEqual(await json('workspace', 'show', '-json'), ['log: default']);
  assert.match((await json('state', 'rm', '-json', 'terraform_data.b')).join(), /^diagnostic: Error: /);
  const { stdout } = await place.ordo('taint', '-json-into=out.json', 'terraform_data.a');
  assert.match(stdout, /marked as tainted/);
  assert.deepEqual(messages(place.read('out.json')), [`log: ${stdout.trim()}`]);
});

test('a comparison with null is sensitive only if the whole value is', async (t) => {
  const place = project(t, {
    'main.tf': `locals { login = { password = sensitive("x") } }
${data('a', 'lifecycle { enabled = local.login != null }')}
output "marked" {
  value = [for each in [null == local.login, sensitive({}) == null, local.login == {}] : issensitive(each)]
}`,
  });
  await place.apply();
  assert.deepEqual([place.objects('a').length, place.outputs().marked], [1, [false, true, true]]);
});

test('a provider gets back the private data of its first plan, and so can plan a random value', async (t) => {
  const block = blockOf({ size: { type: STRING, optional: true }, token: { type: STRING, computed: true } });
  let drawn = 0;
  const provider = defineProvider(
    { managed: { dice_roll: { version: 0, block } } },
    {
      async plan({ proposed, plannedPrivate }) {
        const token = plannedPrivate ? Buffer.from(plannedPrivate).toString() : `${++drawn}`;
        const value = setPath(proposed, ['token'], fromNative(token, STRING));
        return { diagnostics: [], value, private: Buffer.from(token), requiresReplace: [] };
      },
      apply: async ({ planned }) => ({ diagnostics: [], value: planned.value }),
    },
  );
  const place = project(t, {}, await serveInTest(t, provider, 'dice'));
  for (const [size, replace] of [[4], [6], [6, ['dice_roll.x']]]) {
    place.write({ 'main.tf': `resource "dice_roll" "x" { size = ${size} }\noutput "o" { value = dice_roll.x.token }` });
    await place.apply({ replace });
    assert.equal(place.outputs().o, `${drawn}`);
  }
});

test('an object that is made again does not get the private data that was planned for the old one', async (t) => {
  const text = { type: STRING, optional: true };
  const [live, given] = [new Set(), []];
  const nameOf = (value) => attribute(value, 'name').value;
  const provider = defineProvider(
    { managed: { dice_cup: { version: 0, block: blockOf({ name: text, inside: text }) } } },
    {
      read: async (_type, { value }) => ({
        diagnostics: [],
        value: live.has(nameOf(value)) ? value : nullValue(value.type),
      }),
      async plan({ prior, proposed, plannedPrivate }) {
        if (plannedPrivate && prior.value.kind === 'null') given.push(Buffer.from(plannedPrivate).toString());
        const made = Buffer.from(prior.value.kind === 'null' ? 'new' : 'old');
        return { diagnostics: [], value: proposed, private: made, requiresReplace: [] };
      },
      async apply({ planned: { value } }) {
        if (value.kind === 'null') live.clear();
        else live.add(nameOf(value));
        return { diagnostics: [], value };
      },
    },
  );
  const main = `resource "dice_cup" "outer" { name = "outer" }
resource "dice_cup" "inner" {\n name = "inner"\n inside = dice_cup.outer.name\n}`;
  const place = project(t, { 'main.tf': main }, await serveInTest(t, provider, 'dice'));
  await place.apply();
  await place.apply({ replace: ['dice_cup.outer'] });
  assert.deepEqual([[...live], [...new Set(given)]], [['outer', 'inner'], ['new']]);
});

/** An expression for gzip data as Go frames it, in other bytes than `base64gzip` gives. */
function otherGzip(text) {
  const bytes = gzipSync(text, { level: 0 }).fill(0, 4, 9).fill(0xff, 9, 10);
  return `"${bytes.toString('base64')}"`;
}

test('an object keeps the bytes that another base64gzip gave for the same data', async (t) => {
  const main = (gzip, note) => ({
    'main.tf': [
      data('plain', `triggers_replace = ${gzip('hello hello')}`),
      data('secret', `triggers_replace = sensitive(${gzip('hello hello')})`),
      data('inside', `triggers_replace = { file = base64encode(yamlencode({ content = ${gzip('hello hello')} })) }`),
      data('set', `triggers_replace = toset([${gzip('one')}, ${gzip('two')}, "three"])`),
      data('updated', `triggers_replace = ${gzip('hello hello')}`, `input = "${note}"`),
      data('edited', `triggers_replace = ${gzip(note)}`),
    ].join(''),
  });
  const place = project(t, main(otherGzip, 'old'));
  await place.apply();
  place.write(main((text) => `base64gzip("${text}")`, 'new'));
  assert.deepEqual(await place.actions(), { 'terraform_data.edited': 'replace', 'terraform_data.updated': 'update' });
  await place.apply();
  assert.deepEqual(await place.actions(), {});
});

test('other bytes that base64gzip did not make are a change', async (t) => {
  const place = project(t, { 'main.tf': data('a', 'triggers_replace = base64gzip("hello hello")') });
  await place.apply();
  place.write({ 'main.tf': data('a', `triggers_replace = ${otherGzip('hello hello')}`) });
  assert.deepEqual(await place.actions(), { 'terraform_data.a': 'replace' });
});

test('a change to megabytes of base64 is planned', async (t) => {
  const main = 'resource "terraform_data" "a" { triggers_replace = filebase64("archive") }';
  const place = project(t, { 'main.tf': main, archive: 'small' });
  await place.apply();
  place.write({ archive: 'x'.repeat(6 << 20) });
  const { changes, warnings } = await place.plan();
  assert.deepEqual([changes.map(({ action }) => action), warnings], [['replace'], []]);
});
