// The postgresql pack, with the real provider and a real server.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { startPostgres } from '../support/services.js';

const PROVIDERS = 'terraform {\n  required_providers {\n    postgresql = { source = "cyrilgdn/postgresql" }\n  }\n}\n';

const role = (name) => `
resource "postgresql_role" "${name}" {
  name = "${name}"
  lifecycle { ignore_changes = [roles, search_path] }
}`;

describe('against PostgreSQL', needsLab(), () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  before(async () => {
    server = await startPostgres();
  });
  after(() => server.stop());

  async function applied(t, main) {
    const place = folder(t, { 'providers.tf': PROVIDERS, 'main.tf': main }, server.env);
    await place.ordo('init');
    await place.ordo('apply', '-auto-approve');
    return place;
  }

  test('a publication changes its owner before the old one is dropped', async (t) => {
    const owned = (owner) => `${role(owner)}
resource "postgresql_database" "news" { name = "news" }
resource "postgresql_publication" "feed" {
  name     = "feed"
  database = postgresql_database.news.name
  owner    = postgresql_role.${owner}.name
}`;
    const { ordo, write } = await applied(t, owned('editor'));
    write({ 'main.tf': owned('publisher') });
    assert.match((await ordo.try('apply', '-auto-approve', '-rules=off')).stderr, /cannot be dropped/);
    await ordo('apply', '-auto-approve');
    assert.equal(server.sql('select pubowner::regrole from pg_publication', 'news'), 'publisher');
    assert.equal(server.sql("select count(*) from pg_roles where rolname = 'editor'"), '0');
  });

  test('a replaced database or role gets back what was in it', async (t) => {
    const { ordo } = await applied(
      t,
      `${role('reader')}
resource "postgresql_database" "shop" { name = "shop" }
resource "postgresql_schema" "orders" {
  name     = "orders"
  database = postgresql_database.shop.name
}
resource "postgresql_grant" "usage" {
  role        = postgresql_role.reader.name
  database    = postgresql_database.shop.name
  schema      = postgresql_schema.orders.name
  object_type = "schema"
  privileges  = ["USAGE"]
}`,
    );
    for (const address of ['postgresql_database.shop', 'postgresql_schema.orders', 'postgresql_role.reader']) {
      const { stdout } = await ordo('apply', '-auto-approve', `-replace=${address}`);
      assert.match(stdout, /postgresql_grant\.usage: Creation complete/);
      assert.equal(server.sql("select has_schema_privilege('reader', 'orders', 'usage')", 'shop'), 't');
    }
    await ordo('plan', '-detailed-exitcode');
    await ordo('destroy', '-auto-approve');
  });

  test('an extension survives a new name for its block, or for that of its schema', async (t) => {
    const blocks = (schema, extension) => `
resource "postgresql_schema" "${schema}" { name = "tools" }
resource "postgresql_extension" "${extension}" {
  name   = "pg_trgm"
  schema = postgresql_schema.${schema}.name
}`;
    const { ordo, write } = await applied(t, blocks('old', 'old'));
    for (const main of [blocks('old', 'new'), blocks('new', 'new')]) {
      write({ 'main.tf': main });
      await ordo('apply', '-auto-approve');
      assert.equal(
        server.sql("select extnamespace::regnamespace from pg_extension where extname = 'pg_trgm'"),
        'tools',
      );
    }
    await ordo('plan', '-detailed-exitcode');
  });
});
