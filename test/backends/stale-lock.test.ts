import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { until } from '../support/folder.js';
import { startHttp } from './servers.js';
import { failure, host, initialised } from './support.js';

test('a dead run that left no journal frees its lock for any folder here, and for no clone of this host', async (t) => {
  const http = await startHttp();
  t.after(http.stop);
  const [here, near, clone] = await Promise.all(
    ['here', 'here', 'clone'].map((name) => initialised(t, http, 'stale', { env: host(name) })),
  );
  const job = here.ordo.start(['apply']);
  await until(() => job.stdout.includes('Enter a value'), 'the prompt');
  const cache = host('here').XDG_CACHE_HOME;
  cpSync(cache, host('clone').XDG_CACHE_HOME, { recursive: true });
  for (const other of [near, clone]) assert.match(await failure(other.plan()), /force-unlock/);
  job.child.kill('SIGKILL');
  await job.done;
  assert.match(await failure(clone.plan()), /force-unlock/);
  await near.apply();
  assert.match(JSON.stringify(near.events), new RegExp(`Process ${job.child.pid} on this host ended`));
  assert.deepEqual(readdirSync(join(cache, 'ordo/locks')), []);
});
