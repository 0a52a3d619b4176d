// Patterns in -target and -exclude.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineProvider } from '../../src/plugin/index.js';
import { blockOf } from '../../src/schema/index.js';
import { attribute, STRING } from '../../src/value/index.js';
import { project } from '../support/project.js';
import { serveInTest } from '../support/reattach.js';

const each = (name, keys, more = '') =>
  `resource "terraform_data" "${name}" {\n for_each = toset(${JSON.stringify(keys)})\n${more}\n}\n`;
const plain = (name, more = '') => `resource "terraform_data" "${name}" {\n${more}\n}\n`;
const short = (ids) => ids.map((id) => id.replace('terraform_data.', ''));
const changed = async (made, options) => short(Object.keys(await made.actions(options)));

const FILES = {
  'main.tf': `${plain('db')}${plain('web_a', 'input = terraform_data.db.id')}${plain('web_b')}
    ${each('env', ['prod-a', 'prod-b', 'test'])}
    module "app" {
      source = "./app"
      count  = 2
    }`,
  'app/main.tf': plain('x') + plain('y'),
};
const APP = ['module.app[0].x', 'module.app[0].y', 'module.app[1].x', 'module.app[1].y'];
const PROD = ['env["prod-a"]', 'env["prod-b"]'];

test('a pattern takes what it matches and what that needs, and the plan lists the matches', async (t) => {
  const made = project(t, FILES);
  for (const [pattern, matches, needed = []] of [
    ['terraform_data.web_*', ['web_a', 'web_b'], ['db']],
    ['*.*_b', ['web_b']],
    ['terraform_data.env["prod-*"]', PROD],
    ['*.*[prod-*]', PROD],
    ['module.app[*].terraform_data.*', APP],
    ['module.*.terraform_data.x', [APP[0], APP[2]]],
    ['module.a*[1]', APP.slice(2)],
    ['module.app.*', APP],
  ]) {
    const { changes, patterns } = await made.plan({ targets: [pattern] });
    assert.deepEqual(short(changes.map(({ id }) => id)), [...needed, ...matches], pattern);
    assert.deepEqual(short(patterns[0].matches), matches, pattern);
  }
});

test('an excluded pattern leaves out what it matches and what needs that', async (t) => {
  const made = project(t, FILES);
  const excludes = ['*.d*', 'module.*', 'terraform_data.env["prod-*"]'];
  assert.deepEqual(await changed(made, { excludes }), ['env["test"]', 'web_b']);
  const { patterns } = await made.plan({ excludes });
  assert.deepEqual(
    patterns.map(({ matches }) => short(matches)),
    [['db'], ['module.app.x', 'module.app.y'], PROD],
  );
});

test('a block that has none of the keys is no match, so it brings in nothing, and is brought in whole', async (t) => {
  const made = project(t, {
    'main.tf': `${plain('test_db')}${each('test', ['t'], 'input = terraform_data.test_db.id')}${each('net', ['a'])}
      ${each('web', ['prod-a'], 'input = terraform_data.net["a"].id')}${plain('after', 'depends_on = [terraform_data.test]')}
      module "m" {
        source   = "./m"
        for_each = { t = terraform_data.test_db.id }
      }`,
    'm/main.tf': plain('x'),
  });
  const targets = ['*.*[prod-*]', 'module.*[prod-*]', 'module.*[prod-*].*.x'];
  assert.deepEqual(await changed(made, { targets }), ['net["a"]', 'web["prod-a"]']);
  assert.ok((await changed(made, { excludes: targets })).includes('after'));
});

test('no exclusion makes an orphan of an object that is still declared', async (t) => {
  const made = project(t, { ...FILES, 'more.tf': each('user', ['a', 'b'], 'input = terraform_data.db.id') });
  await made.apply();
  for (const excludes of [
    ['*.d*', '*.*[a*]'],
    ['terraform_data.db', 'terraform_data.user["a"]'],
    ['module.app.terraform_data.x'],
    ['module.*.*.x'],
  ])
    assert.deepEqual(await changed(made, { excludes }), [], `${excludes}`);
});

test('a pattern that matches nothing says so, and never widens a plan', async (t) => {
  const made = project(t, FILES);
  await made.apply();
  for (const pattern of ['terraform_data.wbe_*', 'terraform_data.env["porg-*"]']) {
    const { changes, warnings } = await made.plan({ mode: 'destroy', targets: [pattern] });
    assert.deepEqual(changes, []);
    assert.ok(warnings.some(({ detail }) => detail.startsWith(`-target=${pattern} matches nothing`)));
    await assert.rejects(made.plan({ mode: 'destroy', excludes: [pattern] }), /would spare nothing/);
  }
  for (const text of ['*', 'web_*', 'a.b.*', 'a.b[*'])
    await assert.rejects(made.plan({ targets: [text] }), /neither an address nor a pattern/);
  await assert.rejects(made.plan({ replace: ['terraform_data.web_*'] }), /is not an address/);
});

test('a key that has a star keeps its address', async (t) => {
  const made = project(t, { 'main.tf': each('k', ['*.a.test', 'www.a.test', 'get*', 'getAll', '*']) });
  const destroy = (target) => ({ mode: 'destroy', targets: [target] });
  assert.deepEqual(await changed(made, { targets: ['terraform_data.k["get*"]'] }), ['k["get*"]']);
  await made.apply();
  assert.deepEqual(await changed(made, destroy('terraform_data.k[get*]')), ['k["get*"]', 'k["getAll"]']);
  for (const key of ['*.a.test', 'get*', '*']) {
    const options = destroy(`terraform_data.k["${key}"]`);
    assert.deepEqual(await changed(made, options), [`k["${key}"]`]);
    await made.apply(options);
    assert.deepEqual(await changed(made, options), [], 'a second destroy takes no sibling');
  }
  made.write({ 'main.tf': each('k', ['www.a.test']) });
  assert.deepEqual(await changed(made, destroy('terraform_data.k["*.a.test"]')), []);
  for (const mode of ['destroy', 'normal']) {
    const targets = ['terraform_data.k["get*"]'];
    await assert.rejects(made.plan({ mode, targets }), /would destroy:\n {2}terraform_data.k\["getAll"\]/);
    assert.deepEqual(await changed(made, { mode, targets: [...targets, 'terraform_data.k[g*]'] }), ['k["getAll"]']);
  }
});

test('a pattern reaches objects that only the state has, and a saved destroy takes just what it shows', async (t) => {
  const made = project(t, FILES);
  await made.apply();
  made.write({ 'main.tf': plain('db') });
  assert.deepEqual(await changed(made, { targets: ['module.app[*].*.x'] }), [APP[0], APP[2]]);
  assert.deepEqual(await changed(made, { excludes: ['module.*', '*.env[*]'] }), ['web_a', 'web_b']);

  await made.ordo('plan', '-destroy', '-target=terraform_data.env[prod-*]', '-out=saved');
  const listing = '-target=terraform_data.env[prod-*] matches:\n  terraform_data.env["prod-a"]\n';
  assert.ok((await made.ordo('show', 'saved')).stdout.includes(listing));
  assert.deepEqual(
    short(JSON.parse((await made.ordo('show', '-json', 'saved')).stdout).ordo.patterns[0].matches),
    PROD,
  );
  assert.match((await made.ordo('apply', 'saved')).stdout, /2 destroyed/);
  assert.deepEqual(
    made.objects('env').map(({ index_key }) => index_key),
    ['test'],
  );
});

const LATE = `${plain('seed', 'input = ["prod-a", "test"]')}
  resource "terraform_data" "late" { for_each = toset(terraform_data.seed.output) }\n`;

async function applyStages({ api }, options) {
  let run = await api.plan(options);
  try {
    while ((await run.apply()).status === 'deferred') run = await run.next();
  } finally {
    await run.close();
  }
}

test('a pattern holds for the keys that a later stage finds', async (t) => {
  for (const [options, keys] of [
    [{ targets: ['terraform_data.late[prod-*]'] }, ['prod-a']],
    [{ targets: ['terraform_data.late["prod-*"]'] }, ['prod-a']],
    [{ excludes: ['terraform_data.late["prod-*"]'] }, ['test']],
  ]) {
    const made = project(t, { 'main.tf': LATE });
    await applyStages(made, options);
    assert.deepEqual(
      made.objects('late').map(({ index_key }) => index_key),
      keys,
    );
  }
});

const derived = (keys, version = 1) => `${plain('seed', `input = ${JSON.stringify(keys)}`)}
  ${plain('base', `triggers_replace = ${version}`)}
  resource "terraform_data" "derived" {
    for_each = toset(terraform_data.seed.input)
    input    = terraform_data.base.id
  }
  module "m" {
    source     = "./m"
    for_each   = toset(terraform_data.seed.input)
    depends_on = [terraform_data.base]
  }
  ${plain('after', `triggers_replace = ${version}\n depends_on = [terraform_data.derived, module.m]`)}
  ${each('web', ['prod-a'], `triggers_replace = ${version}`)}`;

test('keys that come from a resource are held against a pattern too', async (t) => {
  const made = project(t, { 'main.tf': derived(['test']), 'm/main.tf': plain('x') });
  await made.apply();
  made.write({ 'main.tf': derived(['test'], 2) });
  const patterns = ['*.*[prod-*]', 'module.*[prod-*]'];
  assert.deepEqual(await changed(made, { targets: patterns }), ['web["prod-a"]']);
  assert.deepEqual(await changed(made, { mode: 'destroy', targets: patterns }), ['web["prod-a"]']);
  assert.deepEqual(await changed(made, { excludes: patterns }), ['after', 'base', 'derived["test"]']);
  const excludes = [patterns[0]];
  assert.equal((await changed(made, { mode: 'destroy', excludes })).length, 5);

  // The keys are those that the plan would give, not those in the state.
  made.write({ 'main.tf': derived(['test', 'prod-b']) });
  assert.deepEqual(await changed(made, { targets: [patterns[0]] }), ['derived["prod-b"]', 'seed']);
});

test('a block that only fits an exclusion by name is left out with what it depends on', async (t) => {
  // `input` is known in the plan, and `output` is not.
  for (const keys of ['input', 'output']) {
    const files = (version) => ({
      'main.tf': `${each('db', ['prod-a'], `input = ["test"]\n triggers_replace = ${version}`)}
        resource "terraform_data" "user" {
          for_each         = toset(terraform_data.db["prod-a"].${keys})
          triggers_replace = ${version}
        }`,
    });
    const made = project(t, files(1));
    await applyStages(made, {});
    made.write(files(2));
    assert.deepEqual(await changed(made, { excludes: ['*.*[prod-*]'] }), [], keys);
  }
});

test('looking for keys does not leave a provider configured from a change that is excluded', async (t) => {
  const text = { type: STRING, optional: true };
  let host = '';
  const provider = defineProvider(
    { config: blockOf({ host: text }), managed: { shelf_box: { version: 0, block: blockOf({ key: text }) } } },
    {
      async configure(config) {
        host = attribute(config, 'host').value;
        return { diagnostics: [] };
      },
      read: async (_type, { value }) => ({ diagnostics: [], value }),
      plan: async ({ proposed }) => ({ diagnostics: [], value: proposed, requiresReplace: [] }),
      apply: async ({ planned }) => ({ diagnostics: [], value: planned.value }),
    },
  );
  const files = (name) => ({
    'main.tf': `${each('server', ['prod-a'], `input = "${name}"`)}
      provider "shelf" { host = terraform_data.server["prod-a"].input }
      resource "shelf_box" "a" { key = "test" }
      resource "terraform_data" "derived" { for_each = toset([shelf_box.a.key]) }`,
  });
  const made = project(t, files('old'), await serveInTest(t, provider, 'shelf'));
  await made.apply();
  made.write({ ...files('new'), 'more.tf': 'resource "shelf_box" "b" {\n for_each = toset(["prod-b", "test"])\n}' });
  await made.plan({ excludes: ['*.*[prod-*]'] });
  assert.equal(host, 'old');
});

test('a wildcard name brings in nothing for keys that could not be planned', async (t) => {
  // The targeted plan leaves out seed["test"], and so would not meet its error.
  const files = (version) => ({
    'main.tf': `${each('seed', ['prod-a', 'test'], `input = ["test"]\n lifecycle {\n precondition {\n condition = each.key != "test" || ${version} == 1\n error_message = "not now"\n}\n}`)}
      ${plain('base', `triggers_replace = ${version}`)}
      resource "terraform_data" "derived" {
        for_each = toset(terraform_data.seed["test"].input)
        input    = terraform_data.base.id
      }`,
  });
  const made = project(t, files(1));
  await made.apply();
  made.write(files(2));
  await assert.rejects(changed(made, { targets: ['*.*[prod-*]'] }), /not now[\s\S]*terraform_data\.derived/);
  assert.deepEqual(await changed(made, { targets: ['terraform_data.seed[prod-*]'] }), []);
});

test('all patterns share one look at the keys, which closes what it opens', async (t) => {
  const calls = [];
  const provider = defineProvider(
    { ephemeral: { shelf_lease: { version: 0, block: blockOf({}) } } },
    {
      async openEphemeral(_type, value) {
        calls.push('open');
        return { diagnostics: [], value };
      },
      async closeEphemeral() {
        calls.push('close');
        return { diagnostics: [] };
      },
    },
  );
  const main = `ephemeral "shelf_lease" "a" {}
    ${plain('seed', 'input = ["test"]\n lifecycle {\n precondition {\n condition = ephemeral.shelf_lease.a != null\n error_message = "none"\n}\n}')}
    resource "terraform_data" "derived" { for_each = toset(terraform_data.seed.input) }`;
  const made = project(t, { 'main.tf': main }, await serveInTest(t, provider, 'shelf'));
  assert.deepEqual(await changed(made, { targets: ['*.*[a*]', '*.*[b*]', '*.*[c*]'] }), []);
  assert.deepEqual(calls, ['open', 'close']);
});

test('a wildcard name brings in nothing for keys that only an apply could tell, and says so', async (t) => {
  const made = project(t, { 'main.tf': LATE + each('web', ['prod-a']) });
  const { changes, warnings, later } = await made.plan({ targets: ['*.*[prod-*]'] });
  assert.deepEqual([short(changes.map(({ id }) => id)), later], [['web["prod-a"]'], undefined]);
  assert.ok(warnings.some(({ detail }) => /keys are not known[\s\S]*\n {2}terraform_data.late\n/.test(detail)));
});

test('an address does not turn into a pattern when a stage deletes its key', async (t) => {
  const made = project(t, { 'main.tf': each('k', ['get*', 'getAll']) });
  await made.apply();
  made.write({ 'main.tf': LATE });
  await applyStages(made, { targets: ['terraform_data.k["get*"]', 'terraform_data.late'] });
  assert.deepEqual(
    made.objects('k').map(({ index_key }) => index_key),
    ['getAll'],
  );
});
