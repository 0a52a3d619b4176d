import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseTarget } from '../../src/addr/index.js';
import { recheck } from '../../src/order/index.js';
import { coversInstance } from '../../src/rules/index.js';
import { startCloud, thing } from '../support/cloud.js';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { project } from '../support/project.js';
import { create, from, plan, remove, replace, rulesFrom, still, update, value } from './support.js';

const exempt = (rule, objects) => `\nexempt "${rule}" {\nobjects = [${objects}]\nreason = "By hand."\n}\n`;
const shown = ({ schedule }) => schedule.exemptions.map(({ rule, object }) => `${rule} ${object}`);
const setAside = ({ warnings, diagnostics }) =>
  (warnings ?? diagnostics).filter(({ summary }) => /set aside/.test(summary)).map(({ detail }) => detail);

const holds = (release) => `link "uses" {\nfrom = vm.net\nto = net.name\nholds { release = ["${release}"] }\n}\n`;
const INSIDE = 'link "inside" {\nfrom = [table.db, row.db]\nto = [db.name, table.name]\ncontained = true\n}\n';
const claim = (more = '') => `claim "rank" {\ntype = rule\nkey = [self.rank]\n${more}\n}\n`;
const GROWS = 'change "grows" {\ntype = disk\ncondition = after.size >= before.size\n}\n';

test('a link lets go of an exempt source or target, and of nothing else', () => {
  const objects = [
    remove('net.a', { name: 'a' }),
    still('vm.x[0]', { net: 'a' }),
    still('module.m["k"].vm.y', { net: 'a' }),
  ];
  assert.match(plan(holds('update') + exempt('uses', 'vm.x'), objects).refusal, /module\.m\["k"\]\.vm\.y uses it/);
  assert.match(plan(holds('update') + exempt('uses', 'vm.x[1], module.m'), objects).refusal, /vm\.x\[0\] uses it/);
  assert.ok(plan(holds('update') + exempt('uses', 'vm.x, vm.y, module.m["j"]'), objects).refusal);
  for (const inModule of ['module.m', 'module.m["k"]', 'module.m.vm.y']) {
    const view = plan(holds('update') + exempt('uses', `vm.x[0], ${inModule}`), objects);
    assert.deepEqual(shown(view), ['uses vm.x[0]', 'uses module.m["k"].vm.y']);
  }
  assert.deepEqual(shown(plan(holds('update') + exempt('uses', 'net.a'), objects)), ['uses net.a']);
});

test('a key that no object has gets a warning, with a plan or a refusal', () => {
  const objects = [remove('net.a', { name: 'a' }), still('vm.x[0]', { net: 'a' }), still('module.m["k"].vm.y', {})];
  const strays = (names) => {
    const { warnings, diagnostics } = plan(holds('update') + exempt('uses', names), objects);
    const found = (warnings ?? diagnostics).filter(({ summary }) => /covers nothing/.test(summary));
    return found.map(({ detail }) => /has no (\S+),/.exec(detail)[1]);
  };
  assert.deepEqual(strays('vm.x, vm.x[0], module.m["k"], module.m.vm.y'), []);
  assert.deepEqual(strays('vm.x["0"]'), ['vm.x["0"]']);
  assert.deepEqual(strays('vm.x, net.a[0], module.m["j"].vm.y'), ['net.a[0]', 'module.m["j"].vm.y']);
});

test('an instance that targeting leaves out is no mistake', async (t) => {
  const rule = 'change "any" {\ntype = terraform_data\ncondition = true\n}';
  const main = 'resource "terraform_data" "a" { count = 2 }';
  const p = project(t, { 'main.tf': main, 'a.ordo.hcl': rule + exempt('any', 'terraform_data.a[1]') });
  const { warnings } = await p.plan({ targets: ['terraform_data.a[0]'] });
  assert.deepEqual(
    warnings.map(({ summary }) => summary),
    ['Resource targeting is in effect'],
  );
});

test('a data source with the same type and name is not exempt', () => {
  const target = parseTarget('vm.x');
  const covered = (mode) => coversInstance(target, { module: [], mode, type: 'vm', name: 'x' });
  assert.deepEqual([covered('managed'), covered('data')], [true, false]);
});

test('an object that only the state has is no mistake, even to validate, which cannot see it', async (t) => {
  const rule = 'protected "all" {\ntype = terraform_data\n}';
  const main = 'resource "terraform_data" "a" {}';
  const p = project(t, { 'main.tf': `${main}\nresource "terraform_data" "old" {}` });
  await p.apply();
  p.write({ 'main.tf': main, 'a.ordo.hcl': rule + exempt('all', 'terraform_data.old') });
  assert.deepEqual([await p.api.validate(), (await p.plan()).warnings], [[], []]);
  p.write({ 'a.ordo.hcl': rule + exempt('all', 'other_type.old') });
  assert.match((await p.api.validate())[0].detail, /is not about the type/);
});

test('a refusal comes with the warning that the exemption has a misspelled address', async (t) => {
  const rule = 'change "fixed" {\ntype = terraform_data\ncondition = after.input == before.input\n}';
  const main = (input) => `resource "terraform_data" "disk" { input = ${input} }`;
  const p = project(t, { 'main.tf': main(1), 'a.ordo.hcl': rule + exempt('fixed', 'terraform_data.dsik') });
  await p.apply();
  p.write({ 'main.tf': main(2) });
  const { diagnostics } = await p.plan().catch((caught) => caught);
  assert.deepEqual(
    diagnostics.map(({ summary }) => summary),
    ['An exemption covers nothing', 'An update would be rejected'],
  );
});

test('claims, changes and retries pass over an exempt object', () => {
  const rivals = [still('rule.a', { rank: 1 }), create('rule.b', { rank: 1 })];
  assert.match(plan(claim(), rivals).refusal, /same key/);
  assert.deepEqual(shown(plan(claim() + exempt('rank', 'rule.a'), rivals)), ['rank rule.a']);

  const shrink = (name) => update(name, { size: 5 }, { size: 1 });
  assert.deepEqual(shown(plan(GROWS + exempt('grows', 'disk.a'), [shrink('disk.a')])), ['grows disk.a']);
  assert.match(plan(GROWS + exempt('grows', 'disk.a'), [shrink('disk.a'), shrink('disk.b')]).refusal, /disk\.b/);

  const settle = 'settle "s" {\ntype = disk\naction = "delete"\non_error = "busy"\ntimeout = "1m"\n}';
  const view = plan(settle + exempt('s', 'disk.a'), [remove('disk.a'), remove('disk.b')]);
  assert.deepEqual([view.step('delete disk.a').retries, view.step('delete disk.b').retries.length], [undefined, 1]);
  assert.deepEqual(shown(view), ['s disk.a']);
});

test('an exempt member is not in its roll', () => {
  const members = ['a', 'b', 'c'].map((name) => update(`rule.${name}`, { rank: 1, n: 1 }, { rank: 1, n: 2 }));
  const view = plan(claim('during = "change"') + exempt('rank', 'rule.b'), members);
  view.runs('update rule.a', 'update rule.c');
  view.unordered('update rule.a', 'update rule.b');
  assert.deepEqual(shown(view), ['rank rule.b']);
});

test('it is not shown where the rule has nothing to say', () => {
  const rules = [holds('update'), claim(), GROWS, exempt('uses', 'vm.x'), exempt('rank', 'rule.a')].join('');
  const view = plan(rules + exempt('grows', 'disk.a'), [
    still('net.a', { name: 'a' }),
    update('vm.x', { net: 'a', n: 1 }, { net: 'a', n: 2 }),
    update('rule.a', { rank: 1 }, { rank: 2 }),
    update('disk.a', { size: 1 }, { size: 5 }),
  ]);
  assert.deepEqual(shown(view), []);
});

test('the check before a step honours it, and still sees exempt links as facts', () => {
  const disk = update('disk.a', { size: 5 }, { size: from('size.a') });
  const step = plan(GROWS, [disk]).step('update disk.a');
  const problems = (rules) => recheck(rulesFrom(rules), step, value({ size: 4 }), () => disk).length;
  assert.deepEqual([problems(GROWS), problems(GROWS + exempt('grows', 'disk.a'))], [1, 0]);

  const alone = 'change "c" {\ntype = net\ncondition = after.n >= length(sources(before, "uses"))\n}';
  const objects = [update('net.a', { name: 'a' }, { name: 'a', n: from('n.a') }), still('vm.x', { net: 'a' })];
  const view = plan(holds('update') + alone + exempt('uses', 'vm.x'), objects);
  assert.deepEqual(view.step('update net.a').recheck, [{ rule: 'c', objects: ['net.a', 'vm.x'] }]);
});

test('the key of an exempt object is no free spare', () => {
  const objects = [
    update('rule.a', { rank: 1 }, { rank: 2 }),
    update('rule.b', { rank: 2 }, { rank: 1 }),
    still('rule.c', { rank: 3 }),
  ];
  const { schedule } = plan(claim('spare { rank = [3, 4] }') + exempt('rank', 'rule.c'), objects);
  assert.equal(schedule.decisions.find(({ kind }) => kind === 'spare').reason.value, '4');
});

test('it does not turn a doubt or a condition into a replacement', () => {
  const twins = [replace('net.a', { name: 'a' }), still('net.b', { name: 'a' }), still('vm.x', { net: 'a' })];
  assert.deepEqual(plan(holds('replace') + exempt('uses', 'net.b'), twins).steps, ['delete net.a', 'create net.a']);

  const used = `change "c" {\ntype = net\ncondition = after.n == before.n || length(sources(before, "uses")) > 0\notherwise = "replace"\n}`;
  const objects = [update('net.a', { name: 'a', n: 1 }, { name: 'a', n: 2 }), still('vm.x', { net: 'a' })];
  assert.deepEqual(plan(holds('update') + used + exempt('uses', 'vm.x'), objects).steps, ['update net.a']);
});

test('it is no proof that an old object and its replacement can exist together', () => {
  const claims = ['id', 'zone'].map((key) => `claim "${key}" {\ntype = net\nkey = [self.${key}]\n}\n`).join('');
  const objects = [
    replace('net.a', { name: 'a', zone: 'z' }, { name: 'b', zone: 'z' }),
    update('vm.x', { net: 'a' }, { net: 'b' }, { needs: ['net.a'] }),
  ];
  assert.match(plan(holds('update') + claims + exempt('zone', 'net.a'), objects).refusal, /same key under zone/);
});

test('contents are exempt only if nothing precious would be lost in silence', () => {
  const rules = INSIDE + exempt('inside', 'table.t');
  const objects = (more) => [
    replace('db.d', { name: 'd' }),
    still('table.t', { db: 'd', name: 't' }),
    still('row.r', { db: 't' }, more),
  ];
  assert.deepEqual(plan(rules, objects()).steps, ['delete db.d', 'create db.d']);

  for (const type of ['table', 'row']) {
    const view = plan(rulesFrom(`stores_data = [${type}]\n${rules}`, { types: new Set([type]) }), objects());
    assert.deepEqual(
      view.schedule.dataLosses.map(({ objects }) => objects[0].split('.')[0]),
      [type],
    );
    assert.deepEqual(shown(view), []);
    assert.match(setAside(view)[0], /would go with db\.d unannounced/);
  }
  const guarded = plan(rules, objects({ preventDestroy: true }));
  assert.match(guarded.refusal, /row\.r has prevent_destroy/);
  assert.match(setAside(guarded)[0], /row\.r stores data or is protected.* inside still holds for table\.t/);
});

test('contents are not exempt from what only a rule destroys', () => {
  const rules = `${INSIDE}change "c" {\ntype = db\ncondition = after.n == before.n\notherwise = "replace"\n}`;
  const objects = [update('db.d', { name: 'd', n: 1 }, { name: 'd', n: 2 }), still('table.t', { db: 'd' })];
  const view = plan(rules + exempt('inside', 'table.t'), objects);
  assert.match(view.refusal, /-replace='table\.t'/);
  assert.match(setAside(view)[0], /Only a rule destroys db\.d/);
});

test('a holder still lets go of what is copied', () => {
  const objects = [
    replace('net.a', { name: 'a' }, { name: 'b' }, { copies: true }),
    replace('vm.x', { net: 'a' }, { net: 'b' }),
  ];
  const view = plan(holds('replace') + exempt('uses', 'vm.x'), objects);
  view.runs('delete vm.x', 'create net.a');
  assert.deepEqual([shown(view), setAside(view).length], [[], 1]);
});

test('a protection is lifted only for a delete that the plan has without rules', () => {
  const objects = [replace('net.a', { name: 'a' }), still('vm.x', { net: 'a' })];
  const rules = (type) => `${holds('replace')}protected "p" { type = ${type} }`;
  assert.match(plan(rules('net'), objects).refusal, /delete would fail/);
  assert.deepEqual(shown(plan(rules('net') + exempt('p', 'net.a'), objects)), ['p net.a']);
  const view = plan(rules('vm') + exempt('p', 'vm.x'), objects);
  assert.match(view.refusal, /delete would fail/);
  assert.match(setAside(view)[0], /Only a rule destroys vm\.x/);
});

test('no exemption takes an object off the list of lost data', () => {
  const marking = GROWS.replace('}', 'stores_data = true\n}');
  const { schedule } = plan(marking + exempt('grows', 'disk.a'), [replace('disk.a', { size: 1 })]);
  assert.deepEqual(schedule.dataLosses[0].objects, ['disk.a']);
  assert.throws(() => rulesFrom(`stores_data "s" { type = disk }${exempt('s', 'disk.a')}`), /must not hide a loss/);
});

const FILES = {
  'main.tf': `variable "cores" { default = 2 }
    resource "terraform_data" "primary" { input = { name = "db", cores = var.cores } }
    resource "terraform_data" "replica" { input = { name = "r", cores = 2, source = "db" } }`,
  'db.ordo.hcl': `link "replica_of" {
      from = terraform_data.input.source
      to   = terraform_data.input.name
      invariant { condition = from.input.cores >= to.input.cores }
    }`,
};
const RETIRED = `exempt "replica_of" {\nobjects = [terraform_data.replica]\nreason = "Being <b>retired</b>."\n}`;

test('every view of a plan shows it', async (t) => {
  const { ordo, write } = folder(t, FILES);
  await ordo('apply', '-auto-approve');
  write({ 'exempt.ordo.hcl': RETIRED });
  const output = async (...args) => (await ordo(...args)).stdout;
  const stream = await output('plan', '-var=cores=16', '-out=p', '-json');
  const [text, json, markdown, page, why, rules] = await Promise.all([
    output('show', 'p'),
    output('show', '-json', 'p'),
    output('show', '-markdown', 'p'),
    output('show', '-html', 'p'),
    output('explain', '-var=cores=16', '-lock=false', 'terraform_data.replica'),
    output('rules'),
  ]);
  const entry = { rule: 'replica_of', object: 'terraform_data.replica', reason: 'Being <b>retired</b>.' };
  const messages = stream
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    messages.flatMap(({ ordo_exemption }) => ordo_exemption ?? []),
    [entry],
  );
  assert.deepEqual(JSON.parse(json).ordo.schedule.exemptions, [entry]);
  assert.match(text, /Exempt from a rule.*\s+terraform_data\.replica .*rule replica_of: Being <b>retired/);
  assert.match(markdown, /Exempt from a rule.*\s+- `terraform_data\.replica` .*Being \\<b\\>retired/);
  assert.match(page, /Exempt from a rule.*Being &(lt|#60);b&(gt|#62);retired/s);
  assert.match(why, /Exempt from:\s+.*rule replica_of: Being/);
  assert.match(rules, /Exempt: terraform_data\.replica\. Being/);
  await ordo('apply', 'p');
});

test('check honours it', needsLab(), async (t) => {
  const { ordo, tofu, write } = folder(t, FILES);
  await ordo('apply', '-auto-approve');
  await tofu('plan', '-var=cores=16', '-out=p');
  write({ 'plan.json': (await tofu('show', '-json', 'p')).stdout });
  assert.equal((await ordo.try('check', 'plan.json')).status, 2);
  write({ 'exempt.ordo.hcl': RETIRED });
  const [text, json] = await Promise.all([ordo('check', 'plan.json'), ordo('check', '-json', 'plan.json')]);
  assert.match(text.stdout, /terraform_data\.replica is exempt from rule replica_of: Being/);
  assert.equal(JSON.parse(json.stdout).exemptions[0].object, 'terraform_data.replica');
});

test('a missing member that is exempt does not use up the limit of its roll', async (t) => {
  const rules = 'claim "pool" {\ntype = cloud_thing\nkey = ["all"]\nduring = "change"\n}';
  const main = (note) => ['a', 'b', 'c'].map((name) => thing(name, `note = "${note}"`)).join('');
  const cloud = await startCloud(t);
  const p = project(t, { 'main.tf': main(1), 'a.ordo.hcl': rules }, cloud.env);
  await p.apply();
  cloud.objects.delete([...cloud.objects.values()].find(({ name }) => name === 'c').id);
  await p.apply({ mode: 'refresh-only' });
  p.write({ 'main.tf': main(2) });
  const partly = { targets: ['cloud_thing.a'] };
  await assert.rejects(p.plan(partly), /cloud_thing\.c/);
  p.write({ 'a.ordo.hcl': rules + exempt('pool', 'cloud_thing.c') });
  assert.deepEqual(await p.actions(partly), { 'cloud_thing.a': 'update' });
});
