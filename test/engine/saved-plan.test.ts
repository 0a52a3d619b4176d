import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { DiagnosticError } from '../../dist/index.js';
import { project } from '../support/project.js';

const FILES = { 'main.tf': 'variable "v" { default = "one" }\nresource "terraform_data" "a" { input = var.v }' };

test('a saved plan holds its configuration and variables, is private, and can be applied only once', async (t) => {
  const { ordo, write, objects, dir } = project(t, FILES);
  assert.equal((await ordo.try('plan', '-out=p', '-var=v=two', '-detailed-exitcode')).status, 2);
  if (process.platform !== 'win32') assert.equal(statSync(join(dir, 'p')).mode & 0o777, 0o600);
  write({ 'main.tf': 'broken {' });
  assert.match((await ordo.try('apply', '-var=v=three', 'p')).stderr, /Can't change variable/);
  await ordo('apply', 'p');
  assert.equal(objects('a')[0].attributes.input.value, 'two');
  assert.match((await ordo.try('apply', 'p')).stderr, /Saved plan is stale/);
});

test('an ephemeral variable is not saved, and must be given again', async (t) => {
  const { ordo, read, api } = project(t, {
    'main.tf': `variable "token" { ephemeral = true }
      resource "terraform_data" "a" {
        provisioner "local-exec" { command = "echo \${var.token}> token.txt" }
      }`,
  });
  await ordo('plan', '-out=p', '-var=token=first');
  assert.equal((await api.readPlan('p')).plan.variables.size, 0);
  assert.match((await ordo.try('apply', '-input=false', 'p')).stderr, /"token"/);
  await ordo('apply', '-var=token=second', 'p');
  assert.equal(read('token.txt').trim(), 'second');
});

test('a file that changed since the plan stops the step before its provider is called', async (t) => {
  const { ordo, write, api } = project(t, {
    'main.tf': 'resource "terraform_data" "a" { input = file("x.txt") }',
    'x.txt': 'planned',
  });
  await ordo('plan', '-out=p');
  write({ 'x.txt': 'edited' });
  assert.match((await ordo.try('apply', 'p')).stderr, /no longer comes out as planned/);
  assert.deepEqual(await api.listState().catch(() => []), []);
});

test('any damage to a saved plan is refused', async (t) => {
  const { ordo, api, dir, write } = project(t, FILES);
  await ordo('plan', '-out=p');
  const good = readFileSync(join(dir, 'p'));
  const offset = fc.nat(good.length - 1);
  const flipped = fc
    .tuple(offset, fc.integer({ min: 1, max: 255 }))
    .map(([at, bits]) => good.map((byte, i) => (i === at ? byte ^ bits : byte)));
  const damaged = fc.oneof(
    flipped,
    offset.map((end) => good.subarray(0, end)),
    fc.uint8Array(),
  );
  await fc.assert(
    fc.asyncProperty(damaged, async (bytes) => {
      write({ bad: bytes });
      await assert.rejects(api.readPlan('bad'), DiagnosticError);
    }),
    { seed: 1, numRuns: 300 },
  );
});
