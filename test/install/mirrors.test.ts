import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { installedProviders } from '../../src/install/index.js';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { failure, LOCK, needsOpenssl, OTHER_PLATFORM, PLATFORM, requiring, startRegistry, zipOf } from './registry.js';

const SOURCE = 'registry.opentofu.org/acme/a';
const program = (root, version, source = SOURCE) =>
  `${root}/${source}/${version}/${PLATFORM}/terraform-provider-a_v${version}`;
const installation = (...methods) => `provider_installation {\n${methods.join('\n')}\n}\n`;

function find({ dir }) {
  const env = { TF_CLI_CONFIG_FILE: join(dir, 'cli.tfrc'), XDG_CACHE_HOME: join(dir, 'home/cache') };
  return installedProviders({ dir, dataDir: join(dir, '.terraform'), env }).find('registry.terraform.io/acme/a', []);
}

describe('mirrors and caches', needsOpenssl(), () => {
  test('`providers mirror` makes the mirror that tofu makes, and both kinds serve it', needsLab(), async (t) => {
    const registry = await startRegistry(t);
    await registry.addProvider('acme/a', '1.0.0');
    const files = requiring({ 'acme/a': '' });
    const maker = registry.project(files);
    for (const platform of [PLATFORM, OTHER_PLATFORM]) {
      await maker.ordo('providers', 'mirror', `-platform=${platform}`, 'ours');
      await maker.tofu('providers', 'mirror', `-platform=${platform}`, 'theirs');
    }
    const names = readdirSync(join(maker.dir, 'ours', SOURCE));
    assert.deepEqual(names, readdirSync(join(maker.dir, 'theirs', SOURCE)));
    for (const name of ['index.json', '1.0.0.json']) {
      const json = JSON.parse(maker.read(`ours/${SOURCE}/${name}`));
      assert.deepEqual(json, JSON.parse(maker.read(`theirs/${SOURCE}/${name}`)));
      registry.routes.set(`/mirror/${SOURCE}/${name}`, json);
    }
    const served = `/mirror/${SOURCE}/terraform-provider-a_1.0.0_${PLATFORM}.zip`;
    registry.routes.set(served, registry.routes.get(`/files/providers/acme/a/1.0.0/${PLATFORM}.zip`));

    const network = installation(`network_mirror { url = "${registry.url}/mirror/" }`);
    for (const settings of [installation(`filesystem_mirror { path = "${maker.dir}/ours" }`), network]) {
      const [ours, theirs] = [registry.project(files, { settings }), registry.project(files, { settings })];
      await Promise.all([ours.ordo('init'), theirs.tofu('init')]);
      assert.equal(ours.read(LOCK), theirs.read(LOCK));
    }
    registry.routes.set(served, zipOf({ 'terraform-provider-a': 'other' }));
    assert.match(
      await failure(registry.project(files, { settings: network }).ordo, 'init'),
      /does not match the checksum/,
    );
  });

  test('the newest version among the methods that include a provider wins', async (t) => {
    const registry = await startRegistry(t);
    await registry.addProvider('acme/a', '3.0.0');
    await registry.addProvider('other/b', '1.0.0');
    const settings = installation(
      'filesystem_mirror { path = "one" }',
      'filesystem_mirror {\npath = "two"\ninclude = ["acme/*"]\n}',
      'direct { exclude = ["registry.terraform.io/acme/*"] }',
    );
    const mirrors = { [program('one', '1.0.0')]: '1', [program('two', '2.0.0')]: '2' };
    const project = registry.project({ ...requiring({ 'acme/a': '', 'other/b': '' }), ...mirrors }, { settings });
    assert.match((await project.ordo('init')).stdout, /Installed other\/b v1\.0\.0 \(signed/);
    assert.equal(realpathSync((await find(project)).executable), join(project.dir, program('two', '2.0.0')));
  });

  test('an implied mirror or -plugin-dir keeps the registry out of it', async (t) => {
    const registry = await startRegistry(t);
    await registry.addProvider('acme/a', '9.0.0');
    for (const [root, ...flags] of [
      ['terraform.d/plugins'],
      ['home/.terraform.d/plugins'],
      ['own', '-plugin-dir=own'],
    ]) {
      const project = registry.project({ ...requiring({ 'acme/a': '' }), [program(root, '1.0.0')]: '1' });
      await project.ordo('init', ...flags);
      assert.equal((await find(project)).version, '1.0.0');
    }
    assert.deepEqual(registry.requests, []);
  });

  test('a package that changes after init is refused, even with its size and time restored', async (t) => {
    const registry = await startRegistry(t);
    const path = program('own', '1.0.0');
    const project = registry.project({ ...requiring({ 'acme/a': '' }), [path]: 'good' });
    await assert.rejects(find(project), /no version is selected\. Run "ordo init"/);
    utimesSync(join(project.dir, path), 1000, 1000);
    await project.ordo('init', '-plugin-dir=own');
    assert.equal(readdirSync(join(project.dir, 'home/cache/ordo/hashes')).length, 1, 'init remembers the hash');
    assert.equal((await find(project)).source, SOURCE);
    project.write({ [path]: 'evil' });
    utimesSync(join(project.dir, path), 1000, 1000);
    await assert.rejects(find(project), /does not match any checksum/);
    rmSync(join(project.dir, '.terraform'), { recursive: true });
    await assert.rejects(find(project), /is missing\. Run "ordo init"/);
  });

  test('a development override is neither fetched nor locked', async (t) => {
    const registry = await startRegistry(t);
    const settings = installation('dev_overrides { "acme/a" = "build" }', 'direct {}');
    const project = registry.project(
      { ...requiring({ 'acme/a': '5.0.0' }), 'build/terraform-provider-a': '' },
      { settings },
    );
    assert.match((await project.ordo('init')).stdout, /development overrides are in effect/);
    assert.ok(!existsSync(join(project.dir, LOCK)));
    assert.equal((await find(project)).executable, join(project.dir, 'build/terraform-provider-a'));
  });

  test('runs that race for the plugin cache all succeed, and a damaged entry is fetched again', async (t) => {
    const registry = await startRegistry(t);
    const { zip } = await registry.addProvider('acme/a', '1.0.0');
    const [bytes, waiting] = [registry.routes.get(zip), []];
    registry.routes.set(zip, (_, response) => {
      if (waiting.push(response) === 4) for (const each of waiting) each.end(bytes);
    });
    const cache = folder(t);
    mkdirSync(join(cache.dir, 'plugins'));
    const options = { env: { TF_PLUGIN_CACHE_DIR: join(cache.dir, 'plugins') } };
    const projects = [1, 2, 3, 4].map(() => registry.project(requiring({ 'acme/a': '' }), options));
    await Promise.all(projects.map((project) => project.ordo('init')));
    const cached = program('plugins', '1.0.0');
    for (const project of projects)
      assert.equal(realpathSync((await find(project)).executable), join(cache.dir, cached));
    assert.deepEqual(readdirSync(join(cache.dir, 'plugins')), ['registry.opentofu.org']);
    assert.ok(process.platform === 'win32' || statSync(join(cache.dir, cached)).mode & 0o100);

    registry.routes.set(zip, bytes);
    const late = registry.project({ ...requiring({ 'acme/a': '' }), [LOCK]: projects[0].read(LOCK) }, options);
    assert.match((await late.ordo('init')).stdout, /from the shared cache/);
    assert.equal(registry.downloads().length, 4);
    cache.write({ [cached]: 'damaged' });
    await late.ordo('init');
    assert.equal(cache.read(cached), `${PLATFORM} 1.0.0`);
  });
});
