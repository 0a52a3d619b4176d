// The postgresql pack, with the real provider and a real server. This is the pack's `server` evidence: under
// -rules=off a test shows what PostgreSQL does, and with the rules what ordo makes of it.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { folder } from '../support/folder.js';
import { needsLab } from '../support/lab.js';
import { startPostgres } from '../support/services.js';

const PROVIDERS = 'terraform {\n  required_providers {\n    postgresql = { source = "cyrilgdn/postgresql" }\n  }\n}\n';

/** A block with one argument a line. */
const block = (type, name, ...lines) => `resource "postgresql_${type}" "${name}" {\n${lines.join('\n')}\n}\n`;
const named = (type, name, ...lines) => block(type, name, `name = "${name}"`, ...lines);
const role = (name) => named('role', name, 'lifecycle { ignore_changes = [roles, search_path] }');
const lowerCase = (name, ...lines) =>
  named(
    'function',
    name,
    ...lines,
    'arg {\nname = "t"\ntype = "text"\n}',
    'returns = "text"',
    'volatility = "IMMUTABLE"',
    'body = "begin return lower(t); end"',
  );

describe('against PostgreSQL', needsLab(), () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  before(async () => {
    server = await startPostgres();
  });
  after(() => server.stop());

  async function applied(t, ...blocks) {
    const place = folder(t, { 'providers.tf': PROVIDERS, 'main.tf': blocks.join('') }, server.env);
    const apply = (...flags) => place.ordo('apply', '-auto-approve', ...flags);
    /** The error of an apply that must fail, on one line. */
    const failure = async (...flags) => {
      const { status, stdout, stderr } = await place.ordo.try('apply', '-auto-approve', ...flags);
      assert.equal(status, 1, stdout);
      return stderr.replaceAll(/[\s│]+/g, ' ');
    };
    await place.ordo('init');
    await apply();
    return { ...place, apply, failure };
  }

  /** For each query's FROM clause, whether it has any row. */
  const found = (clauses, database?) =>
    server.sql(`select ${clauses.map((clause) => `exists(select from ${clause})`)}`, database).split('|');
  const assertAll = (clauses, database?) => assert.ok(!found(clauses, database).includes('f'), 'all exist');
  const assertNone = (clauses, database?) => assert.ok(!found(clauses, database).includes('t'), 'none exists');

  test('what a role owns passes to another before it is dropped', async (t) => {
    const owned = (owner) => {
      const place = ['database = postgresql_database.news.name', `owner = postgresql_role.${owner}.name`];
      return (
        role(owner) +
        named('database', 'news') +
        named('publication', 'feed', ...place) +
        named('schema', 'desk', ...place)
      );
    };
    const { write, apply, failure } = await applied(t, owned('editor'));
    write({ 'main.tf': owned('publisher') });
    assert.match(await failure('-rules=off'), /cannot be dropped/);
    await apply();
    assert.equal(server.sql('select pubowner::regrole from pg_publication', 'news'), 'publisher');
    assert.equal(server.sql("select nspowner::regrole from pg_namespace where nspname = 'desk'", 'news'), 'publisher');
    assertNone(["pg_roles where rolname = 'editor'"]);
  });

  test('a user with few connections plans many roles with no false change', async (t) => {
    server.sql('create role frugal login createrole');
    const text =
      'provider "postgresql" {\nusername = "frugal"\nsuperuser = false\n}\n' +
      block('role', 'first', 'count = 50', 'name = "first${count.index}"') +
      block('role', 'second', 'count = 50', 'name = "after_${postgresql_role.first[count.index].name}"');
    const { ordo } = await applied(t, text);
    // Terraform, with ten calls at once, just manages with these.
    server.sql('alter role frugal connection limit 11');
    for (let run = 0; run < 2; run++) assert.match((await ordo.try('plan')).stdout, /No changes/);
  });

  test('an owner is not replaced under the same name, which would give away what it owns', async (t) => {
    server.sql('create foreign data wrapper owned');
    const owner = 'owner = postgresql_role.keeper.name';
    const { apply, failure } = await applied(
      t,
      role('keeper'),
      named('database', 'kept', owner),
      named('schema', 'kept', owner),
      named('publication', 'kept', owner),
      block('server', 'kept', 'server_name = "kept"', 'fdw_name = "owned"', `server_${owner}`),
    );
    const owned = ['pg_database where datdba', 'pg_namespace where nspowner', 'pg_publication where pubowner']
      .concat('pg_foreign_server where srvowner')
      .map((clause) => `${clause} = 'keeper'::regrole`);

    const refusal = await failure('-replace=postgresql_role.keeper');
    for (const rule of ['database_owner', 'object_owner', 'server_owner']) assert.ok(refusal.includes(rule), refusal);
    assert.doesNotMatch(refusal, /-replace='?postgresql_(database|schema)/);
    assertAll(owned);

    await apply('-replace=postgresql_role.keeper', '-rules=off');
    assertNone(owned);
  });

  test('a replaced role gets back its privileges and members', async (t) => {
    server.sql('create foreign data wrapper mapped; create server remote foreign data wrapper mapped');
    const staff = 'postgresql_role.staff.name';
    const here = ['database = "postgres"', `role = ${staff}`];
    const { ordo, apply } = await applied(
      t,
      role('staff'),
      named('role', 'clerk', `roles = [${staff}]`, 'lifecycle { ignore_changes = [search_path] }'),
      block('grant', 'g', ...here, 'object_type = "database"', 'privileges = ["CREATE"]'),
      block(
        'default_privileges',
        'd',
        ...here,
        'owner = "postgres"',
        'object_type = "table"',
        'privileges = ["SELECT"]',
      ),
      block('grant_role', 'm', `role = ${staff}`, 'grant_role = "pg_monitor"'),
      block('user_mapping', 'u', `user_name = ${staff}`, 'server_name = "remote"'),
    );
    const privileges = [
      "pg_auth_members where roleid = 'staff'::regrole and member = 'clerk'::regrole",
      "pg_auth_members where member = 'staff'::regrole",
      "pg_database where datacl::text like '%staff=C%'",
      "pg_default_acl where defaclacl::text like '%staff=r%'",
      "pg_user_mappings where usename = 'staff'",
    ];
    await apply('-replace=postgresql_role.staff');
    assertAll(privileges);
    await ordo('plan', '-detailed-exitcode');

    await apply('-replace=postgresql_role.staff', '-rules=off');
    assertNone(privileges);
  });

  test('a name is taken by one role, and by one database', async (t) => {
    const { write, failure } = await applied(t, role('single'), named('database', 'single'));
    write({ 'more.tf': block('role', 'twin', 'name = "single"') + block('database', 'twin', 'name = "single"') });
    assert.match(await failure(), /(?=.*role_name)(?=.*database_name)/);
    assert.match(
      await failure('-rules=off'),
      /(?=.*role "single" already exists)(?=.*database "single" already exists)/,
    );
  });

  /** A database with a schema, and in that the privileges of a role. */
  function stocked(name, ...schemaLines) {
    const database = `database = postgresql_database.${name}.name`;
    const inside = [database, 'schema = postgresql_schema.orders.name'];
    const granted = [...inside, `role = postgresql_role.${name}.name`];
    const blocks = [
      role(name),
      named('database', name),
      named('schema', 'orders', database, ...schemaLines),
      block('grant', 'g', ...granted, 'object_type = "schema"', 'privileges = ["USAGE"]'),
      block(
        'default_privileges',
        'd',
        ...granted,
        'owner = "postgres"',
        'object_type = "table"',
        'privileges = ["SELECT"]',
      ),
    ];
    const privileges = [`pg_namespace where nspacl::text like '%${name}=U%'`, 'pg_default_acl'];
    return { database, inside, blocks, privileges };
  }

  test('a replaced database, or a schema that cascades, gets back what was in it', async (t) => {
    const { database, inside, blocks, privileges } = stocked('shop', 'drop_cascade = true');
    const { apply } = await applied(
      t,
      ...blocks,
      named('extension', 'pg_trgm', ...inside),
      lowerCase('plain', ...inside),
      named('publication', 'sales', database),
    );
    const inSchema = [...privileges, "pg_extension where extname = 'pg_trgm'", "pg_proc where proname = 'plain'"];
    const inDatabase = [...inSchema, "pg_namespace where nspname = 'orders'", 'pg_publication'];

    for (const [address, contents] of [
      ['postgresql_schema.orders', inSchema],
      ['postgresql_database.shop', inDatabase],
    ]) {
      await apply(`-replace=${address}`);
      assertAll(inDatabase, 'shop');
      await apply(`-replace=${address}`, '-rules=off');
      assertNone(contents, 'shop');
      await apply();
    }
  });

  test('a replaced schema gets back its privileges', async (t) => {
    const { blocks, privileges } = stocked('store');
    const { ordo, apply } = await applied(t, ...blocks);
    await apply('-replace=postgresql_schema.orders');
    assertAll(privileges, 'store');
    await ordo('plan', '-detailed-exitcode');
    await apply('-replace=postgresql_schema.orders', '-rules=off');
    assertNone(privileges, 'store');
  });

  test('a function or an extension is not dropped to free its schema, unless -replace names it', async (t) => {
    const inside = (schema) => ['database = "postgres"', `schema = postgresql_schema.${schema}.name`];
    const { apply, failure } = await applied(
      t,
      ...['util', 'types'].map((name) => named('schema', name, 'database = "postgres"')),
      lowerCase('plain', ...inside('util')),
      named('extension', 'citext', ...inside('types')),
    );
    const schemas = ['-replace=postgresql_schema.util', '-replace=postgresql_schema.types'];
    const contents = ['postgresql_function.plain', 'postgresql_extension.citext'];
    assert.match(
      await failure(...schemas, '-rules=off'),
      /(?=.*cannot drop schema util)(?=.*cannot drop schema types)/,
    );
    const refusal = await failure(...schemas);
    for (const address of contents) assert.match(refusal, new RegExp(`-replace='?${address}`));
    await apply(...schemas, ...contents.map((address) => `-replace=${address}`));
    assertAll(["pg_extension where extname = 'citext'", "pg_proc where proname = 'plain'"]);
  });

  test('no replacement is offered for a function or an extension that cascades', async (t) => {
    const inside = ['database = "postgres"', 'schema = postgresql_schema.text.name', 'drop_cascade = true'];
    const { failure } = await applied(
      t,
      named('schema', 'text', 'database = "postgres"'),
      lowerCase('folded', ...inside),
      named('extension', 'hstore', ...inside),
    );
    server.sql(
      'create table people (mail text, tags text.hstore, folded text generated always as (text.folded(mail)) stored)',
    );
    const refusal = await failure('-replace=postgresql_schema.text');
    assert.match(refusal, /(?=.*schema_cascading_functions)(?=.*schema_cascading_extensions)/);
    assert.doesNotMatch(refusal, /-replace='?postgresql_(function|extension)/);
    assert.equal(server.sql('select count(tags), count(folded) from people'), '0|0');
  });

  test('an extension survives a new name for its block', async (t) => {
    const extension = (label) => block('extension', label, 'name = "pg_trgm"');
    const { ordo, write, apply } = await applied(t, extension('old'));
    write({ 'main.tf': extension('new') });
    await apply();
    assertAll(["pg_extension where extname = 'pg_trgm'"]);
    await ordo('plan', '-detailed-exitcode');
  });

  test('a grant is not created first, since the late revoke would undo it', async (t) => {
    server.sql('create role guest; create table menu (); create table prices ()');
    const grant = (objects) =>
      block(
        'grant',
        'read',
        ...['database = "postgres"', 'schema = "public"', 'role = "guest"', 'object_type = "table"'],
        `objects = ${JSON.stringify(objects)}`,
        'privileges = ["SELECT"]',
        'lifecycle { create_before_destroy = true }',
      );
    const mayRead = () => server.sql("select has_table_privilege('guest', 'menu', 'select')");
    const { write, apply, failure } = await applied(t, grant(['menu']));
    write({ 'main.tf': grant(['menu', 'prices']) });
    assert.match(await failure(), /create_before_destroy/);
    assert.equal(mayRead(), 't');
    await apply('-rules=off');
    assert.equal(mayRead(), 'f');
  });
});
