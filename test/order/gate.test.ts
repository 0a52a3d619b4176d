// `ordo check` as a gate: when it stays quiet, and what it reads and writes. The plans are written by hand.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hazardsOf } from '../../src/order/index.js';
import { serve } from '../backends/network.js';
import { block } from '../backends/support.js';
import { project } from '../support/project.js';
import { create, rulesFrom } from './support.js';

const change = (address, actions, before, after) => ({
  address,
  provider_name: address.includes('aws_') ? 'registry.terraform.io/hashicorp/aws' : 'terraform.io/builtin/terraform',
  change: { actions: actions.split(','), before, after },
});
const deleted = (address, values) => change(address, 'delete', values, null);
const kept = (address, values) => change(address, 'no-op', values, values);

/** `dependsOn` has the stored dependencies, by address. */
function planOf(changes, { variables = {}, dependsOn = {} } = {}) {
  const resources = changes
    .filter(({ change: { before } }) => before)
    .map(({ address, provider_name }) => ({ address, provider_name, depends_on: dependsOn[address] }));
  return JSON.stringify({
    format_version: '1.2',
    variables: Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, { value }])),
    planned_values: {},
    resource_changes: changes,
    prior_state: { values: { root_module: { resources } } },
  });
}

async function found({ api }, plan, options = {}) {
  const findings = await api.check({ bytes: Buffer.from(plan) }, options);
  return findings.filter(({ inferred }) => !inferred).map(({ kind, rule }) => `${kind} ${rule}`);
}

const ARN = 'arn:aws:iam::123456789012:policy/read';
const ROLE = { name: 'app', id: 'app', managed_policy_arns: [ARN] };
const POLICY = { name: 'read', id: ARN, arn: ARN };

test('a value that the provider computed raises no alarm, though an argument that is null could have set it', async (t) => {
  const p = project(t, {
    'main.tf': `variable "policies" { default = null }
      module "role" {
        source   = "./role"
        for_each = { app = { policies = var.policies } }
        policies = each.value.policies
      }`,
    'role/main.tf': `variable "policies" {}
      resource "aws_iam_role" "this" { managed_policy_arns = var.policies }`,
  });
  await p.api.getModules();
  const changes = [kept('module.role["app"].aws_iam_role.this', ROLE), deleted('aws_iam_policy.read', POLICY)];
  assert.deepEqual(await found(p, planOf(changes)), []);
  assert.deepEqual(await found(p, planOf(changes, { variables: { policies: [ARN] } })), ['failure aws.policy_lists']);
});

test('nor does one that a dynamic block with no elements could have set', async (t) => {
  const p = project(t, {
    'main.tf': `variable "peers" { default = [] }
      resource "aws_security_group" "web" {
        dynamic "ingress" {
          for_each = var.peers
          content { security_groups = [ingress.value] }
        }
      }`,
  });
  const web = { id: 'sg-1', name: 'web', ingress: [{ security_groups: ['sg-2'] }] };
  const changes = [
    kept('aws_security_group.web', web),
    deleted('aws_security_group.lb', { id: 'sg-2', name: 'lb', revoke_rules_on_delete: false }),
  ];
  assert.deepEqual(await found(p, planOf(changes)), []);
  const named = planOf(changes, { variables: { peers: ['sg-2'] } });
  assert.deepEqual(await found(p, named), ['failure aws.security_group_peers']);
});

test('nor does one that is unset in a nested block, in JSON or by an override file', async (t) => {
  const rule = 'link "uses" {\nfrom = terraform_data.nic.group\nto = terraform_data.id\nholds {}\n}\n';
  const block = (body) => `resource "terraform_data" "a" {\n${body}\n}`;
  const json = (a) => JSON.stringify({ resource: { terraform_data: { a } } });
  const plan = (group) =>
    planOf([kept('terraform_data.a', { nic: [{ group: 'o' }] }), deleted('terraform_data.old', { id: 'o' })], {
      variables: { group },
    });
  for (const files of [
    { 'main.tf': block('nic { group = var.group }') },
    { 'main.tf': block('dynamic "nic" {\nfor_each = { a = var.group }\ncontent { group = nic.value }\n}') },
    { 'main.tf.json': json({ nic: [{ group: '${var.group}', name: 'n' }] }) },
    { 'main.tf.json': json({ dynamic: { nic: { for_each: ['${var.group}'], content: { group: '${nic.value}' } } } }) },
    { 'main.tf': block('nic { group = "o" }'), 'override.tf': block('nic { group = var.group }') },
  ]) {
    const p = project(t, { ...files, 'variables.tf': 'variable "group" {}', 'a.ordo.hcl': rule });
    assert.deepEqual(
      [await found(p, plan(null)), await found(p, plan('o'))],
      [[], ['failure uses']],
      JSON.stringify(files),
    );
  }
});

test('a name that is left to the provider is not taken for that of a deleted object', async (t) => {
  const p = project(t, {
    'main.tf': `variable "named" {}
      resource "terraform_data" "source" {}
      resource "aws_iam_policy" "new" { name = var.named ? terraform_data.source.id : null }`,
  });
  const created = (address, after_unknown) => ({
    ...kept(address),
    change: { actions: ['create'], after: {}, after_unknown },
  });
  const changes = [
    created('terraform_data.source', { id: true }),
    created('aws_iam_policy.new', { id: true, name: true }),
    deleted('aws_iam_policy.old', POLICY),
  ];
  const kinds = async (named) => {
    const findings = await p.api.check({ bytes: Buffer.from(planOf(changes, { variables: { named } })) });
    return [...new Set(findings.map(({ kind }) => kind))];
  };
  assert.deepEqual([await kinds(false), await kinds(true)], [[], ['undecided']]);
});

test('a rule with a misspelled attribute is an error, and does not pass for one that is kept', async (t) => {
  const rule = 'link "uses" {\nfrom = terraform_data.inptu\nto = terraform_data.id\nholds {}\n}\n';
  const p = project(t, { 'main.tf': 'resource "terraform_data" "vm" { input = "o" }', 'a.ordo.hcl': rule });
  const plan = planOf([kept('terraform_data.vm', { id: 'v', input: 'o' }), deleted('terraform_data.old', { id: 'o' })]);
  const whole = JSON.stringify({ ...JSON.parse(plan), terraform_version: '1.15.5', configuration: {} });
  await assert.rejects(found(p, whole), /no attribute "inptu".*Did you mean "input"/);
});

test('with no state, what fails only if a removed block had create_before_destroy is undecided', async (t) => {
  const rule = 'claim "name" {\ntype = terraform_data\nkey = [self.input]\n}\n';
  const p = project(t, { 'main.tf': 'resource "terraform_data" "vm" { input = "a" }', 'a.ordo.hcl': rule });
  const takes = change('terraform_data.vm', 'update', { id: 'v', input: 'b' }, { id: 'v', input: 'a' });
  const old = deleted('terraform_data.old', { id: 'o', input: 'a' });
  const plan = planOf([takes, old], { dependsOn: { 'terraform_data.old': ['terraform_data.vm'] } });
  assert.deepEqual(await found(p, plan), ['undecided name']);
});

test('a destroy has no finding where a separate object made the link', async (t) => {
  const p = project(t, {
    'main.tf': 'resource "aws_iam_role" "app" { name = "app" }\nresource "aws_iam_policy" "read" { name = "read" }',
  });
  const plan = planOf([deleted('aws_iam_role.app', ROLE), deleted('aws_iam_policy.read', POLICY)]);
  assert.deepEqual(await found(p, plan), []);
});

test("a pack's rule with no evidence fails no check", () => {
  const text = 'link "uses" {\nfrom = vm.group\nto = group.name\n}';
  const objects = [create('vm.a', { group: 'g' }), create('group.a', { name: 'g' })];
  const kinds = (rules) => hazardsOf({ objects, graph: new Map(), rules }).map(({ kind }) => kind);
  const packs = [{ name: 'test', file: { name: 'test.ordo.hcl', text } }];
  assert.deepEqual(kinds(rulesFrom(text)), ['race']);
  assert.deepEqual(kinds(rulesFrom('', { packs, types: new Set(['vm', 'group']) })), ['undecided']);
});

test('steps that overlap are no finding if the claim is only a preference', () => {
  const claim = (type, more) => `claim "busy" {\ntype = ${type}\nkey = [self.on]\nduring = "operation"\n${more}\n}\n`;
  const objects = [create('vm.a', { on: 'h' }), create('group.a', { on: 'h' })];
  const kinds = (text) => hazardsOf({ objects, graph: new Map(), rules: rulesFrom(text) }).map(({ kind }) => kind);
  assert.deepEqual(kinds(claim('[vm, group]', '')), ['undecided']);
  assert.deepEqual(kinds(claim('[vm, group]', 'refuse = false')), []);
  assert.deepEqual(kinds(claim('vm', 'refuse = false') + claim('group', '')), ['undecided']);
});

test("a finding in a local module is placed in that module's file, however its source is written", async (t) => {
  const plan = planOf([
    kept('module.m.terraform_data.vm', { id: 'v', input: { uses: 'o' } }),
    deleted('module.m.terraform_data.old', { id: 'o' }),
  ]);
  for (const source of ['"./m"', 'local.source', '"${local.source}/"']) {
    const p = project(t, {
      'main.tf': `locals { source = "./m" }\nmodule "m" { source = ${source} }`,
      'm/main.tf': 'resource "terraform_data" "vm" { input = { uses = "o" } }',
      'a.ordo.hcl': USES,
    });
    const { hazards } = await p.api.checkReport({ bytes: Buffer.from(plan) });
    assert.equal(hazards[0].range.file.name, 'm/main.tf', source);
  }
});

const USES = 'link "uses" {\nfrom = terraform_data.input.uses\nto = terraform_data.id\nholds {}\n}\n';

test("the state decides what hangs on a removed block's create_before_destroy, and without one that is a hazard", async (t) => {
  const p = project(t, { 'main.tf': 'resource "terraform_data" "vm" { input = {} }', 'a.ordo.hcl': USES });
  const leaves = change('terraform_data.vm', 'update', { id: 'v', input: { uses: 'o' } }, { id: 'v', input: {} });
  const old = deleted('terraform_data.old', { id: 'o' });
  const plan = planOf([leaves, old], { dependsOn: { 'terraform_data.vm': ['terraform_data.old'] } });
  assert.deepEqual(await found(p, plan), ['failure uses']);
  const server = await serve(() => [200, p.read('pulled')]);
  t.after(server.stop);
  const files = Object.fromEntries(['main.tf', 'a.ordo.hcl'].map((name) => [name, p.read(name)]));
  const remote = project(t, { ...files, 'backend.tf': block('http', { address: server.url }) });
  assert.deepEqual(await found(remote, plan), ['failure uses']);
  for (const [stored, expected] of [
    [false, ['failure uses']],
    [true, []],
  ]) {
    const instances = [{ schema_version: 0, attributes: { id: 'o' }, create_before_destroy: stored }];
    const provider = 'provider["terraform.io/builtin/terraform"]';
    const resources = [{ mode: 'managed', type: 'terraform_data', name: 'old', provider, instances }];
    p.write({ pulled: JSON.stringify({ version: 4, serial: 1, lineage: 'l', outputs: {}, resources }) });
    assert.deepEqual(await found(p, plan, { state: 'pulled' }), expected);
    await remote.api.init();
    assert.deepEqual(await found(remote, plan), expected);
  }
  server.seen.length = 0;
  assert.deepEqual([await found(remote, planOf([old])), server.seen], [[], []]);
  p.write({ 'main.tf': 'resource "terraform_data" "vm" { input = { uses = "o" } }' });
  const stays = kept('terraform_data.vm', { id: 'v', input: { uses: 'o' } });
  assert.deepEqual(await found(p, planOf([stays, old])), ['failure uses']);
  await assert.rejects(found(p, plan, { state: 'missing' }), /Failed to read the state/);
});

test('a plan that only deletes does not pass in a folder that lacks its blocks, and so its rules', async (t) => {
  const changes = [deleted('terraform_data.old', { id: 'o' })];
  const planWith = (root_module) => JSON.stringify({ ...JSON.parse(planOf(changes)), configuration: { root_module } });
  const [vm, call] = [{ resources: [{ address: 'terraform_data.vm' }] }, { module_calls: { app: {} } }];
  const p = project(t, {});
  await assert.rejects(found(p, planWith(vm)), /None of its blocks, such as terraform_data\.vm, is here/);
  p.write({ 'main.tf': 'resource "terraform_data" "vm" {}' });
  await assert.rejects(found(p, planWith(call)), /such as module\.app/);
  assert.deepEqual(await found(p, planWith(vm)), []);
  assert.deepEqual(await found(p, planWith({})), []);
});

test('the log of "plan -json" is named as such', (t) =>
  assert.rejects(found(project(t, {}), '{"@level":"info"}\n{"@level":"info"}\n'), /the log that "plan -json" prints/));

const KEY = '@team `x` [a](https://example.com) {0} <b>';
const HOSTILE = planOf([
  kept(`terraform_data.vm[${JSON.stringify(KEY)}]`, { id: 'v', input: { uses: 'o' } }),
  change('terraform_data.group', 'delete,create', { id: 'o' }, {}),
  kept('module.far.terraform_data.vm', { id: 'w', input: { uses: 'gone' } }),
  deleted('terraform_data.gone', { id: 'gone' }),
]);

function piped(t) {
  const p = project(t, {
    '.git/HEAD': '',
    'my envs/main.tf': `resource "terraform_data" "vm" {
  for_each = toset(["${KEY}"])
  input    = { uses = "o" }
}
resource "terraform_data" "group" {}
module "far" { source = "git::https://example.com/far.git" }
`,
    'my envs/a.ordo.hcl': USES,
    'my envs/.terraform/modules/far/main.tf': 'resource "terraform_data" "vm" { input = { uses = "gone" } }',
    'my envs/.terraform/modules/modules.json': JSON.stringify({
      Modules: [{ Key: 'far', Source: 'git::https://example.com/far.git', Dir: '.terraform/modules/far' }],
    }),
  });
  return (input, ...args) => {
    const job = p.ordo.start(['-chdir=my envs', 'check', ...args]);
    job.child.stdin.end(input);
    return job.done;
  };
}

test('it reads standard input, however a shell has encoded it', async (t) => {
  const check = piped(t);
  const [plain, wide, empty, both] = await Promise.all([
    check(HOSTILE, '-json', '-'),
    check(Buffer.from(`\ufeff${HOSTILE}\r\n`, 'utf16le'), '-json'),
    check(''),
    check(HOSTILE, '-sarif', '-markdown'),
  ]);
  const places = JSON.parse(plain.stdout).hazards.map(({ file, line }) => `${file}:${line}`);
  assert.deepEqual([plain.status, places], [2, ['main.tf:5', 'main.tf:6']]);
  assert.equal(wide.stdout, plain.stdout);
  assert.deepEqual([empty.status, /it is empty/.test(empty.stderr)], [1, true]);
  assert.deepEqual([both.status, /Too many formats/.test(both.stderr)], [1, true]);
});

test("in Markdown, other people's text stays text", async (t) => {
  const { status, stdout } = await piped(t)(HOSTILE, '-markdown');
  assert.equal(status, 2);
  assert.match(stdout, /^### ordo check: 2 hazards.*\*\*Would fail:\*\*.*`main\.tf:5`.*Way out:/s);
  const outsideCode = stdout
    .replace(/^(`{3,})text\n.*?^\1$/gms, '')
    .replace(/(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
  assert.doesNotMatch(outsideCode.replace(/\\./g, ''), /@team|<b>|\]\(/);
});

test('SARIF names files of the repository, and has what code scanning requires', async (t) => {
  const check = piped(t);
  const [{ status, stdout }, clean] = await Promise.all([check(HOSTILE, '-sarif'), check(planOf([]), '-sarif')]);
  assert.deepEqual([clean.status, JSON.parse(clean.stdout).runs[0].results], [0, []]);
  const { version, runs } = JSON.parse(stdout);
  const [{ tool, results }] = runs;
  const errors = results.filter(({ level }) => level === 'error');
  assert.deepEqual([status, version], [2, '2.1.0']);
  const at = (line, endColumn) => ({
    artifactLocation: { uri: 'my%20envs/main.tf' },
    region: { startLine: line, startColumn: 1, endLine: line, endColumn },
  });
  assert.deepEqual(
    errors.map(({ locations }) => locations[0].physicalLocation),
    [at(5, 34), at(6, 13)],
  );
  for (const { ruleId, ruleIndex, message } of results) {
    const { id, shortDescription, fullDescription, help } = tool.driver.rules[ruleIndex];
    assert.ok(id === ruleId && shortDescription.text && fullDescription.text && help.text);
    assert.doesNotMatch(message.text.replace(/\{\{|\}\}/g, ''), /[{}]|\]\(/);
  }
  const fingerprints = results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);
  assert.equal(new Set(fingerprints).size, results.length);
});
