import assert from 'node:assert/strict';
import { chownSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { folder, until } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { certificate } from './network.js';
import { startPg } from './servers.js';
import { APPLY, checkout, failure, initialised } from './support.js';

describe('pg', needsLab(), () => {
  let pg: Awaited<ReturnType<typeof startPg>>;
  before(async () => {
    pg = await startPg();
  });
  after(() => pg.stop());

  test('both peers are locked out of a state that has no row yet', async (t) => {
    const { api, tofu, terraform } = await initialised(t, pg, 'first');
    for (const peer of [tofu, terraform]) await peer('init');
    const run = await api.plan({});
    for (const peer of [tofu, terraform]) assert.match((await peer.try(...APPLY)).stderr, /workspace creation/);
    await run.close();
  });

  test('a broken connection is replaced if nobody has written since', async (t) => {
    const { api } = await initialised(t, pg, 'odd "name"; --', { settings: { table_name: 'My table' } });
    const run = await api.plan({});
    pg.link.cut();
    await until(() => pg.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") === '0');
    assert.equal((await run.apply()).status, 'complete');
    await run.close();
    assert.equal(pg.sql('SELECT name FROM "odd ""name""; --"."My table"'), 'default');
  });

  test('a user who may create nothing can use a table that exists', async (t) => {
    await (await initialised(t, pg, 'given')).apply();
    pg.sql('CREATE ROLE ci LOGIN; GRANT USAGE ON SCHEMA given TO ci; GRANT ALL ON given.states TO ci');
    pg.sql('GRANT USAGE ON SEQUENCE global_states_id_seq TO ci');
    const { api } = await initialised(t, pg, 'given', { settings: { conn_str: 'user=ci dbname=postgres' } });
    assert.equal(await api.taint('terraform_data.a'), 'terraform_data.a');
  });

  test('TLS is required unless sslmode says otherwise, and a table is not made against orders', async (t) => {
    const init = (options) => checkout(t, pg, 'refused', options).api.init();
    assert.match(await failure(init({ env: { PGSSLMODE: '' } })), /does not offer TLS/);
    await init({ env: { PGSSLMODE: 'prefer' } });
    assert.match(await failure(init({ settings: { skip_table_creation: true } })), /does not exist/);
  });

  test('over TLS, with a password from the string or from the password file', async (t) => {
    const [{ key, cert, path }, data] = [certificate(), pg.sql('SHOW data_directory')];
    const rules = 'hostssl all team all scram-sha-256\nhost all postgres all trust\n';
    const { uid, gid } = statSync(data);
    for (const [name, text] of Object.entries({ 'server.key': key, 'server.crt': cert, 'pg_hba.conf': rules })) {
      writeFileSync(join(data, name), text, { mode: 0o600 });
      chownSync(join(data, name), uid, gid);
    }
    pg.sql("CREATE ROLE team LOGIN PASSWORD 'p@ss'");
    pg.sql('ALTER SYSTEM SET ssl = on');
    pg.sql('SELECT pg_reload_conf()');
    await until(() => pg.sql('SHOW ssl') === 'on');
    const init = (more, env = {}) => {
      const settings = { conn_str: `user=team dbname=postgres ${more}` };
      return checkout(t, pg, 'secure', { settings, env: { PGSSLMODE: '', ...env } }).api.init();
    };
    assert.match(await failure(init('password=wrong')), /password authentication failed/);
    assert.match(await failure(init('password=p@ss sslmode=verify-full')), /self-signed/);
    await init('password=p@ss sslmode=verify-full', { SSL_CERT_FILE: path });
    await init(`password=p@ss sslmode=verify-ca sslrootcert=${path}`);
    const { dir } = folder(t);
    writeFileSync(join(dir, '.pgpass'), '*:*:*:team:p@ss\n', { mode: 0o600 });
    await init('', { HOME: dir });
  });
});
