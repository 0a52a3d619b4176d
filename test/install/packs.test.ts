// Packs that a user adds: fetching, pinning, and the commands that must see them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { openProject } from '../../dist/index.js';
import { folder } from '../support/folder.js';
import { labEnv, needsLab } from '../support/lab.js';
import { project } from '../support/project.js';
import { failure, needsOpenssl, startRegistry, zipOf } from './registry.js';

const LOCK = '.ordo.lock.hcl';
const MAIN = `variable "size" { default = 5 }
  resource "terraform_data" "disk" { input = { size = var.size } }`;
const rule = (label = 'grows', more = '') =>
  `change "${label}" {\ntype = terraform_data\ncondition = after.input.size >= before.input.size\n${more}\n}\n`;
const ABSENT = 'claim "mount" {\ntype = vault_mount\nkey = [self.path]\n}\n';
const block = (source, more = '') => `pack "org" {\nsource = "${source}"\n${more}\n}\n`;
const SHRINK = { vars: { size: 1 } };

const ruleNames = async ({ api }) => (await api.rules()).rules.map(({ name }) => name);
const filesUnder = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath ?? entry.path, entry.name));

function repository(t, files = { 'a.ordo.hcl': rule() + ABSENT }) {
  const repo = folder(t);
  const identity = ['-c', 'user.name=t', '-c', 'user.email=t@example.test', '-c', 'commit.gpgsign=false'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: repo.dir });
  const commit = (more) => {
    repo.write(more);
    git('add', '.');
    git('commit', '-qm', 'rules');
  };
  git('init', '-qb', 'main');
  commit(files);
  return { ...repo, source: `git::${pathToFileURL(repo.dir)}`, commit };
}

test('a pack is pinned until -upgrade, and every way of not matching says what to run', async (t) => {
  const { source, commit } = repository(t);
  const p = project(t, { 'main.tf': MAIN, 'p.ordo.hcl': block(source) });
  await assert.rejects(p.plan(), /Pack not installed.*Run "ordo init"/);
  await p.plan({ rules: 'off' });
  await assert.rejects(p.api.init({ readonlyLockFile: true }), /does not pin the pack "org"/);
  await p.api.init({ get: false });
  assert.ok(!existsSync(join(p.dir, LOCK)));

  await p.api.init();
  const pinned = p.read(LOCK);
  await p.apply();
  await assert.rejects(p.plan(SHRINK), /rule org\.grows/);
  assert.deepEqual(
    (await p.api.rules()).skipped.map(({ name }) => name),
    ['org.mount'],
  );

  const installed = filesUnder(join(p.dir, '.terraform')).find((path) => path.endsWith('a.ordo.hcl'));
  p.write({ [installed.slice(p.dir.length)]: '' });
  await assert.rejects(p.plan(SHRINK), /Pack has changed.*Run "ordo init"/);
  await p.api.init({ readonlyLockFile: true });

  commit({ 'a.ordo.hcl': rule('newer') });
  await p.api.init();
  assert.deepEqual(await ruleNames(p), ['org.grows']);
  rmSync(join(p.dir, '.terraform'), { recursive: true });
  await assert.rejects(p.api.init(), /no longer gives the rules.*"ordo init -upgrade"/);
  await assert.rejects(p.plan(), /Pack not installed/);
  assert.equal(p.read(LOCK), pinned);
  await p.api.getModules({ upgrade: true });
  assert.deepEqual(await ruleNames(p), ['org.newer']);

  // A colleague's lock file arrives.
  p.write({ [LOCK]: pinned });
  await assert.rejects(p.plan(), /Pack has changed/);
  p.write({ [LOCK]: `<<<<<<< HEAD\n${pinned}` });
  await assert.rejects(p.plan(), /Restore \.ordo\.lock\.hcl/);
  rmSync(join(p.dir, LOCK));
  await assert.rejects(p.plan(), /Pack not locked.*Run "ordo init"/);

  p.write({ [LOCK]: pinned, 'p.ordo.hcl': block(`${source}?ref=main`) });
  await assert.rejects(p.plan(), /not been fetched from this source/);
  await p.api.init();
  p.write({ 'p.ordo.hcl': '' });
  await assert.rejects(p.api.init({ readonlyLockFile: true }), /no longer used/);
  await p.api.init();
  assert.ok(!existsSync(join(p.dir, LOCK)));
});

test('line endings, byte order marks and other files do not change the checksum', async (t) => {
  const text = rule('grows', 'error_message = <<-END\nNo.\nEND');
  const { source, commit } = repository(t, { 'rules/a.ordo.hcl': text });
  const p = project(t, { 'main.tf': MAIN, 'p.ordo.hcl': block(`${source}//rules`) });
  await p.api.init();
  const lock = p.read(LOCK).replaceAll('\n', '\r\n');
  commit({ 'rules/a.ordo.hcl': `\ufeff${text.replaceAll('\n', '\r\n')}`, 'rules/README.md': 'New.' });
  p.write({ [LOCK]: lock });
  rmSync(join(p.dir, '.terraform'), { recursive: true });
  await p.api.init({ readonlyLockFile: true });
  commit({ 'rules/b.ordo.hcl': '' });
  await p.api.init({ upgrade: true });
  assert.notEqual(p.read(LOCK), lock);
  assert.doesNotMatch(p.read(LOCK), /[^\r]\n/);
});

test("a local pack is read in place, and has the rights of the user's own rules", async (t) => {
  const p = project(t, {
    'main.tf': MAIN,
    'p.ordo.hcl': block('./rules'),
    'rules/a.ordo.hcl': rule('grows', 'otherwise = "replace"'),
  });
  await p.apply();
  assert.deepEqual(await p.actions(SHRINK), { 'terraform_data.disk': 'replace' });
  p.write({ 'rules/a.ordo.hcl': rule().replace('before.input.size', 'tonumber("${before.id}x")') });
  await assert.rejects(p.plan(SHRINK), /In the rule org\.grows/);
  p.write({ 'rules/a.ordo.hcl': rule().replace('after.input', 'after.inptu') });
  assert.match((await p.api.validate())[0].detail, /no attribute "inptu"/);
});

test('a saved plan keeps its packs, for the check before a step', async (t) => {
  const main = `variable "size" { default = 5 }
    resource "terraform_data" "size" { input = var.size }
    resource "terraform_data" "disk" { input = { size = terraform_data.size.output } }`;
  const sized = rule().replace(
    'after.input.size >= before.input.size',
    'try(after.input.size >= before.input.size, true)',
  );
  const p = project(t, { 'main.tf': main, 'p.ordo.hcl': block('./rules'), 'rules/a.ordo.hcl': sized });
  await p.apply();
  await p.ordo('plan', '-var=size=1', '-out=saved');
  rmSync(join(p.dir, 'rules'), { recursive: true });
  assert.match(await failure(p.ordo, 'apply', '-pack=ci=./other', 'saved'), /made without a pack.*"ci"/);
  assert.match(await failure(p.ordo, 'apply', '-pack=org=./stricter', 'saved'), /"org".*from another source/);
  assert.match(
    await failure(p.ordo, 'apply', '-pack=org=./rules', 'saved'),
    /rule org\.grows.*not known when the plan was made/,
  );
});

test('a pack that only init was given is not dropped in silence', async (t) => {
  const p = project(t, { 'main.tf': MAIN, 'rules/a.ordo.hcl': rule() });
  const warningsOf = async (...args) => (await p.ordo(...args)).stdout.match(/A pack is not in use/g) ?? [];
  await p.ordo('init', '-pack=ci=./rules');
  assert.equal((await warningsOf('plan')).length, 1);
  assert.deepEqual(await warningsOf('plan', '-pack=ci=./rules'), []);
  await p.api.init();
  assert.deepEqual(await warningsOf('plan'), []);
});

test('a flag, the environment and the library add packs with no edit to the folder', needsLab(), async (t) => {
  const { source } = repository(t);
  const spaced = folder(t, { 'my rules/a.ordo.hcl': rule('also') });
  const ORDO_PACKS = `ci=${source}, near=${join(spaced.dir, 'my rules')}\n`;
  const tests = `run "a" {}\nrun "b" {\nvariables { size = 1 }\nexpect_refusal { rule = "ci.grows" }\n}`;
  const p = project(t, { 'main.tf': MAIN, 'a.ordotest.hcl': tests }, { ORDO_PACKS });
  await assert.rejects(p.plan(), /"ordo init" with the same -pack flag or ORDO_PACKS/);
  await p.api.init({ readonlyLockFile: true });
  assert.deepEqual(readdirSync(p.dir).sort(), ['.terraform', 'a.ordotest.hcl', 'main.tf']);
  assert.deepEqual(await ruleNames(p), ['ci.grows', 'near.also']);
  assert.equal((await p.api.test()).status, 'pass');

  await p.apply();
  await p.tofu('plan', '-var=size=1', '-out=p');
  p.write({ 'plan.json': (await p.tofu('show', '-json', 'p')).stdout });
  const job = p.ordo.start(['check', `-pack=ci=${source}`, 'plan.json'], { ORDO_PACKS: '' });
  assert.deepEqual([(await job.done).status, /ci\.grows/.test(job.stdout)], [2, true]);

  const withPacks = (...packs) => ({ api: openProject({ dir: p.dir, env: labEnv, packs }) });
  assert.deepEqual(await ruleNames(withPacks()), []);
  p.write({ 'p.ordo.hcl': block(source) });
  await p.api.init();
  assert.deepEqual(await ruleNames(withPacks(`org=${source}`)), ['org.grows']);
  await assert.rejects(ruleNames(withPacks('org=./other')), /Duplicate pack/);
  await assert.rejects(ruleNames(withPacks('https://hunter@example.test/a?b=c')), /^(?!.*hunter).*a name and a source/);
});

test('a pack that cannot be one is refused', async (t) => {
  const { source, dir, commit } = repository(t, { 'sub/a.ordo.hcl': rule(), 'linked/README.md': '' });
  const outside = folder(t, { private: 'x' });
  symlinkSync(join(outside.dir, 'private'), join(dir, 'linked/a.ordo.hcl'));
  commit({});
  for (const [text, message] of [
    [block(source), /no \*\.ordo\.hcl file.*"\/\/FOLDER"/],
    [block(`${source}//linked`), /a\.ordo\.hcl is a link out of its package/],
    [block(`${source}//sub`, 'version = "1.0"'), /from a registry has a "version"/],
    [block('./gone'), /\.\/gone, does not exist/],
    [block('${var.where}'), /written out, with no variable/],
    [block('./a') + block('./b'), /also declared at p\.ordo\.hcl:1/],
    [block('./a').replace('org', 'aws'), /name of a built-in pack/],
    [block('./a').replace('org', '../x'), /Invalid pack name/],
    ['pack "org" {}', /"source"/],
  ])
    await assert.rejects(project(t, { 'main.tf': MAIN, 'p.ordo.hcl': text }).api.init(), message);
});

test("a module's link says when its other end is outside the module", async (t) => {
  const p = project(t, {
    'main.tf': 'module "m" { source = "./m" }\nresource "terraform_data" "net" { input = { name = "n" } }',
    'm/main.tf': 'resource "terraform_data" "vm" { input = { net = "n" } }',
    'm/a.ordo.hcl': 'link "uses" {\nfrom = terraform_data.input.net\nto = terraform_data.input.name\n}',
  });
  const [{ detail }] = (await p.plan()).warnings;
  assert.match(detail, /module\.m\.uses matches nothing.* not terraform_data\.net, .* "pack" block/);
  p.write({ 'main.tf': 'module "m" { source = "./m" }\nresource "terraform_data" "net" { input = { name = "o" } }' });
  assert.deepEqual((await p.plan()).warnings, []);
});

describe('packs from a server', needsOpenssl(), () => {
  test("a registry's version stays as it is locked", async (t) => {
    const { host, routes, addModule, project: projectOf } = await startRegistry(t);
    const release = (version) => {
      routes.set(`/${version}.zip`, zipOf({ 'a.ordo.hcl': rule(`v${version.replaceAll('.', '_')}`) }));
      addModule('acme/rules/all', version, `/${version}.zip`);
    };
    for (const version of ['1.0.0', '2.0.0']) release(version);
    const source = `${host}/acme/rules/all`;
    const { ordo, read, dir } = projectOf({ 'main.tf': MAIN, 'p.ordo.hcl': block(source, 'version = "~> 1.0"') });
    await ordo('init');
    release('1.1.0');
    rmSync(join(dir, '.terraform'), { recursive: true });
    await ordo('get', `-pack=ci=${source}@2.0.0`);
    assert.match((await ordo('rules', `-pack=ci=${source}@2.0.0`)).stdout, /org\.v1_0_0.*ci\.v2_0_0/s);
    await ordo('init', '-upgrade');
    assert.match(read(LOCK), /version +=\s"1\.1\.0"/);
  });

  test('a token is used, and neither stored nor shown', async (t) => {
    const { host, routes, requests, project: projectOf } = await startRegistry(t);
    routes.set('/a.zip', zipOf({ 'a.ordo.hcl': rule() }));
    const source = `https://me:hunter@${host}/a.zip?token=hunter`;
    // The warning points into the file that has the token, and a saved plan keeps its warnings.
    const files = { 'main.tf': MAIN, 'p.ordo.hcl': `${block(source)}disable = ["gone"]` };
    const { ordo, dir, write } = projectOf(files, { env: { TF_LOG: 'trace', ORDO_PACKS: `ci=${source}` } });
    const run = async (...args) => {
      const { stdout, stderr, status } = await ordo.try(...args);
      assert.doesNotMatch(stdout + stderr, /hunter/);
      return status;
    };
    assert.deepEqual([await run('validate', '-json'), await run('init'), await run('plan', '-out=p')], [1, 0, 0]);
    assert.equal(requests[0].authorization, `Basic ${btoa('me:hunter')}`);
    const saved = readFileSync(join(dir, 'p'));
    const kept = [...filesUnder(join(dir, '.terraform')), join(dir, LOCK)].map((path) => readFileSync(path));
    for (const bytes of [...kept, gunzipSync(saved.subarray(saved.indexOf('\n') + 33))])
      assert.ok(!bytes.includes('hunter') && !bytes.includes('hunter', 0, 'utf16le'));
    write({ 'p.ordo.hcl': block(source.replace('a.zip', 'gone.zip')) });
    assert.equal(await run('init'), 1);
    write({ 'p.ordo.hcl': block('file://me:hunter@/srv/rules') });
    assert.equal(await run('init'), 1);
  });
});
