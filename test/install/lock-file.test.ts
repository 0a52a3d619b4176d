import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { needsLab } from '../support/lab.js';
import { failure, LOCK, needsOpenssl, OTHER_PLATFORM, PLATFORM, requiring, startRegistry } from './registry.js';

const lockedIn = (project) =>
  [...project.read(LOCK).matchAll(/provider "(.*)" \{\s*version\s*= "(.*)"/g)].map(
    ([, source, version]) => `${source} ${version}`,
  );

function stateWith(source) {
  const resource = { mode: 'managed', type: 'gone_thing', name: 'a', provider: `provider["${source}"]` };
  const resources = [{ ...resource, instances: [{ schema_version: 0, attributes: { id: '1' } }] }];
  return JSON.stringify({ version: 4, terraform_version: '1.5.0', serial: 1, lineage: 'l', outputs: {}, resources });
}

describe('the lock file', needsOpenssl(), () => {
  test('a locked version stays until -upgrade, and readonly never changes the file', async (t) => {
    const registry = await startRegistry(t);
    for (const name of ['acme/a', 'acme/b']) await registry.addProvider(name, '1.0.0');
    const project = registry.project(requiring({ 'acme/a': '' }));
    assert.match(await failure(project.ordo, 'init', '-lockfile=readonly'), /lacks acme\/a/);
    assert.ok(!existsSync(join(project.dir, LOCK)));
    await project.ordo('init');
    const first = project.read(LOCK);

    await registry.addProvider('acme/a', '2.0.0');
    rmSync(join(project.dir, '.terraform'), { recursive: true });
    await project.ordo('init', '-lockfile=readonly');
    project.write(requiring({ 'acme/a': '>= 2' }));
    assert.match(await failure(project.ordo, 'init'), /1\.0\.0, which does not match .* "ordo init -upgrade"/);
    project.write(requiring({ 'acme/a': '>= 3' }));
    assert.match(
      await failure(project.ordo, 'init', '-upgrade'),
      /matches ">= 3\.0\.0"\. The newest are 1\.0\.0, 2\.0\.0/,
    );
    assert.equal(project.read(LOCK), first);

    project.write(requiring({ 'acme/b': '' }));
    await project.ordo('init');
    assert.deepEqual(lockedIn(project), ['registry.opentofu.org/acme/b 1.0.0']);
  });

  test("Terraform's spelling stays, with the packages that its checksums stand for", needsLab(), async (t) => {
    const registry = await startRegistry(t);
    // OpenTofu's registry has its own builds of HashiCorp's providers, and the authors' builds of all others.
    await registry.addProvider('hashicorp/a', '1.0.0', { build: 'by OpenTofu' });
    await registry.addProvider('hashicorp/a', '1.0.0', { base: 'hashicorp' });
    for (const base of ['providers', 'hashicorp']) await registry.addProvider('acme/b', '1.0.0', { base });
    const project = registry.project(requiring({ 'hashicorp/a': '', 'acme/b': '' }));
    await project.terraform('init');
    const theirs = project.read(LOCK);

    registry.requests.length = 0;
    await project.ordo('init');
    assert.equal(project.read(LOCK), theirs);
    assert.deepEqual(registry.downloads().sort(), [
      `/files/hashicorp/hashicorp/a/1.0.0/${PLATFORM}.zip`,
      `/files/providers/acme/b/1.0.0/${PLATFORM}.zip`,
    ]);

    await registry.addProvider('hashicorp/a', '1.1.0', { build: 'by OpenTofu' });
    await registry.addProvider('hashicorp/a', '1.1.0', { base: 'hashicorp' });
    await project.ordo('init', '-upgrade');
    assert.deepEqual(lockedIn(project), [
      'registry.terraform.io/acme/b 1.0.0',
      'registry.terraform.io/hashicorp/a 1.1.0',
    ]);
    await project.terraform('init', '-lockfile=readonly');
  });

  test('a provider that only the state names is installed, and the state sets the spelling', async (t) => {
    const registry = await startRegistry(t);
    for (const name of ['acme/a', 'acme/gone']) await registry.addProvider(name, '1.0.0');
    const state = { 'terraform.tfstate': stateWith('registry.terraform.io/acme/gone') };
    const project = registry.project({ ...requiring({ 'acme/a': '~> 1.0' }), ...state });
    await project.ordo('init');
    assert.deepEqual(lockedIn(project), [
      'registry.terraform.io/acme/a 1.0.0',
      'registry.terraform.io/acme/gone 1.0.0',
    ]);
    assert.match((await project.ordo('providers')).stdout, /acme\/a\] ~> 1\.0\n.*by state.*acme\/gone/s);
  });

  test('built-in providers are not fetched, and their entries and the line endings stay', async (t) => {
    const registry = await startRegistry(t);
    await registry.addProvider('acme/a', '1.0.0');
    const fly = 'provider "registry.opentofu.org/fly-apps/fly" {\r\n  version = "0.0.23"\r\n}\r\n';
    const project = registry.project({
      ...requiring({ 'fly-apps/fly': '', 'acme/a': '' }),
      [LOCK]: `# Ours\r\n\r\n${fly}`,
    });
    await project.ordo('init');
    assert.ok(project.read(LOCK).startsWith('# Ours\r\n\r\nprovider "registry.opentofu.org/acme/a" {\r\n'));
    assert.ok(project.read(LOCK).endsWith(fly));
    assert.ok(registry.requests.every(({ path }) => !path.includes('fly')));
  });

  test('`providers lock` writes what tofu writes, and `providers` prints what it prints', needsLab(), async (t) => {
    const registry = await startRegistry(t);
    for (const name of ['acme/a', 'acme/b']) await registry.addProvider(name, '1.0.0');
    const files = {
      ...requiring({ 'acme/a': '~> 1.0' }),
      'call.tf': 'module "m" { source = "./m" }',
      'm/main.tf': requiring({ 'acme/b': '>= 1' })['main.tf'],
    };
    const [ours, theirs] = [registry.project(files), registry.project(files)];
    const both = (...args) => Promise.all([ours.ordo(...args), theirs.tofu(...args)]);
    await both('init');
    await both('providers', 'lock', `-platform=${OTHER_PLATFORM}`, 'acme/b');
    assert.equal(ours.read(LOCK).match(/h1:/g).length, 3);
    assert.equal(ours.read(LOCK), theirs.read(LOCK));
    const [ourTree, theirTree] = await both('providers');
    assert.equal(ourTree.stdout, theirTree.stdout);
    assert.match(
      await failure(ours.ordo, 'providers', 'lock', '-platform=plan9_mips', 'acme/a'),
      /no package for plan9_mips/,
    );
    assert.match(await failure(ours.ordo, 'providers', 'lock', 'acme/bb'), /Did you mean "acme\/b"/);
  });
});
