import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { needsOpenssl } from '../install/registry.js';
import { folder, until } from '../support/folder.js';
import { needsLab, root } from '../support/lab.js';

const example = (name) => readFileSync(join(root, 'examples/azure-replicas', name), 'utf8');

test('the README of azure-replicas works, with the real provider', { ...needsLab(), ...needsOpenssl() }, async (t) => {
  const simulator = folder(t).ordo.start(['simulate', 'azure']);
  await until(() => simulator.stdout.includes('#'), 'the simulator');
  const env = Object.fromEntries(
    [...simulator.stdout.matchAll(/^export (\w+)=(.+)$/gm)].map((match) => match.slice(1)),
  );
  assert.match(env.ARM_METADATA_HOSTNAME, /^127\.0\.0\.1:\d+$/);
  const { ordo, read } = folder(t, { 'main.tf': example('main.tf') }, env);
  await ordo('init');

  const runs = [];
  for (const [line, words] of example('README.md').matchAll(/^ordo ([^#\n]+).*$/gm)) {
    const { status, stdout, stderr } = await ordo.try(...words.trim().split(' '), '-auto-approve');
    assert.equal(status, line.includes('# fails') ? 1 : 0, `${line}\n${stderr}`);
    runs.push({
      stdout,
      stderr,
      updated: [...stdout.matchAll(/^\w+\.(\w+): Modifications complete/gm)].map((match) => match[1]),
    });
  }
  const [, unordered, up, mixed] = runs;
  assert.match(unordered.stderr, /SimulatedReplicaCores/);
  assert.deepEqual(up.updated, ['replica', 'primary']);
  assert.match(up.stdout, /azurerm\.postgresql_flexible_replica/);
  assert.match(mixed.updated.join(), /^(primary,replica,primary|replica,primary,replica)$/);
  assert.deepEqual(JSON.parse(read('terraform.tfstate')).resources, []);

  simulator.child.kill('SIGINT');
  await simulator.done;
  assert.ok(!existsSync(env.SSL_CERT_FILE));
});
