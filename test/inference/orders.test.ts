// Give up before take, let go first, and who is checked: the orderer alone, with no rule.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hazardsOf } from '../../src/order/index.js';
import { NO_RULES } from '../../src/rules/index.js';
import { blockOf } from '../../src/schema/index.js';
import { STRING } from '../../src/value/index.js';
import { create, later, PROVIDER, plan, remove, replace, secret, still, update } from '../order/support.js';

const required = { type: STRING, required: true };
const optional = { type: STRING, optional: true };
const GROUP = '/subscriptions/1/resourceGroups/Shop';

// Each row: the old object, the new one, and whether they look like the same thing.
const PAIRS = {
  'a name': [{ id: 'sg-1', name: 'web' }, { name: 'web', note: 'new' }, true],
  'another name': [{ id: 'sg-1', name: 'web' }, { name: 'api' }, false],
  'a name in another parent': [{ id: 'sg-1', name: 'web', net_id: 'n1' }, { name: 'web', net_id: 'n2' }, false],
  'a name that is left to the provider': [{ id: 'web-17', name: 'web-17' }, { prefix: 'web-' }, false],
  'a second name that is left to the provider': [{ id: 'app', name: 'app', t_id: 'app' }, { name: 'app' }, true],
  'case and slashes': [{ id: 'queue/', path: 'Queue/' }, { path: 'queue' }, true],
  'the parts of an id': [{ id: 'auth/apps/role/ci', backend: 'apps', who: 'ci' }, { backend: 'apps', who: 'ci' }, true],
  'one part of an id': [{ id: 'auth/apps/role/ci', backend: 'apps', who: 'ci' }, { backend: 'ops', who: 'ci' }, false],
  'a setting that is in the id by chance': [
    { id: 'a-kv', path: 'a-kv', type: 'kv' },
    { path: 'a-kv', type: 'pki' },
    true,
  ],
  'a name under metadata': [
    { id: 'shop/a', metadata: [{ name: 'a', namespace: 'shop' }] },
    { metadata: [{ name: 'a', namespace: 'shop' }] },
    true,
  ],
  'another namespace': [
    { id: 'shop/a', metadata: [{ name: 'a', namespace: 'shop' }] },
    { metadata: [{ name: 'a', namespace: 'bank' }] },
    false,
  ],
  'an Azure id, whatever the location': [
    { id: `${GROUP}/providers/Microsoft.Web/sites/api`, name: 'api', resource_group_name: 'shop', location: 'west' },
    { name: 'API', resource_group_name: 'shop', location: 'east' },
    true,
  ],
  'another resource group': [
    { id: `${GROUP}/providers/Microsoft.Web/sites/api`, name: 'api', resource_group_name: 'shop' },
    { name: 'api', resource_group_name: 'bank' },
    false,
  ],
  'a resource identity': [
    { id: 'x-1', zone: 'z', host: 'www', ttl: 1 },
    { zone: 'z', host: 'www', ttl: 2 },
    true,
    { identitySchema: blockOf({ zone: required, host: required, account: optional }) },
  ],
  'no name, and the same settings': [
    { id: 'x-1', net: 'n', range: 'a' },
    { net: 'n', range: 'a' },
    true,
    { schema: blockOf({ net: required, range: optional }) },
  ],
  'no name, and other settings': [
    { id: 'x-1', net: 'n', range: 'a' },
    { net: 'n', range: 'b' },
    false,
    { schema: blockOf({ net: required, range: optional }) },
  ],
};

for (const [what, [old, next, isSame, more]] of Object.entries(PAIRS)) {
  test(`${what}: the delete ${isSame ? 'goes first' : 'is not ordered'}`, () => {
    for (const address of ['t.new', 'module.m.t.old', 't_v2.old']) {
      const result = plan('', [remove('t.old', old, more), create(address, next, more)]);
      assert.equal(result.precedes('delete t.old', `create ${address}`), isSame);
      assert.deepEqual(result.checks, []);
      if (isSame) assert.equal(result.schedule.decisions[0].reason.inferred, true);
    }
  });
}

test('a name passes to another type, but not to a stranger that has a double of its own', () => {
  const named = { id: 'app', name: 'app' };
  plan('', [remove('p_mount.a', named), create('p_backend.b', { name: 'app' })]).runs(
    'delete p_mount.a',
    'create p_backend.b',
  );
  const both = ['p_role', 'p_policy'].flatMap((type) => [
    remove(`${type}.a`, named),
    create(`${type}.b`, { name: 'app' }),
  ]);
  plan('', both).unordered('delete p_role.a', 'create p_policy.b');
  const elsewhere = { provider: { ...PROVIDER, source: 'example.com/test/other' } };
  plan('', [remove('p.a', named), create('q.b', { name: 'app' }, elsewhere)]).unordered('delete p.a', 'create q.b');
});

test('a rename gives its name up first, and a swap of names is no refusal', () => {
  const renamed = update('t.a', { name: 'x' }, { name: 'y' });
  plan('', [renamed, create('t.b', { name: 'x' })]).runs('update t.a', 'create t.b');
  plan('', [renamed, update('t.b', { name: 'y' }, { name: 'x' })]).unordered('update t.a', 'update t.b');
});

test('a secret name is matched, and not shown', () => {
  const { schedule } = plan('', [remove('t.a', { name: secret('hush') }), create('t.b', { name: secret('hush') })]);
  assert.equal(schedule.decisions.length, 1);
  assert.doesNotMatch(JSON.stringify(schedule), /hush/);
});

test('create_before_destroy is never overturned: the new object is checked after the late delete', () => {
  const late = { createBeforeDestroy: true };
  const user = update('u.x', { t: 'id-1' }, { t: later('t.b') }, { needs: ['t.b'], storedDependencies: ['t.a'] });
  const renamed = plan('', [remove('t.a', { id: 'id-1', name: 'n' }, late), create('t.b', { name: 'n' }), user]);
  renamed.runs('create t.b', 'update u.x', 'delete t.a', 'check t.b');
  assert.deepEqual(renamed.step('delete t.a').doubles, ['t.b']);
  plan('', [replace('t.a', { name: 'n' }, { name: 'n' }, late)]).runs('create t.a', 'delete t.a', 'check t.a');
  assert.deepEqual(plan('', [replace('t.a', { name: 'n' }, { name: 'm' }, late)]).checks, []);
});

const member = () => remove('m.b', { id: '4711', name: 'bob' });
const DROPS = {
  'an id from a list': [{ ids: ['1', '4711'] }, { ids: ['1'] }],
  'a number': [{ ids: [4711] }, { ids: [] }],
  'a name in a nested block': [{ rule: [{ to: 'bob' }] }, { rule: [] }],
  'a word of a document': [{ json: '{"users":["al","bob"]}' }, { json: '{"users":["al"]}' }],
  'a part of a path': [{ url: 'users/bob/keys' }, { url: 'users/al/keys' }],
};

for (const [what, [before, after]] of Object.entries(DROPS)) {
  test(`an update that drops ${what} goes before the delete, with a reference or without`, () => {
    for (const storedDependencies of [['m.b'], []])
      plan('', [member(), update('g.x', before, after, { storedDependencies })]).runs('update g.x', 'delete m.b');
  });
}

test('an update that drops something else, or only leaves a list to its provider, keeps its place', () => {
  const stored = { storedDependencies: ['m.b'] };
  plan('', [member(), update('g.x', { to: 'bobby' }, { to: 'al' }, stored)]).runs('delete m.b', 'update g.x');
  const computed = {
    ...update('g.x', { ids: ['4711'], a: 1 }, { ids: later('g.x', 'ids'), a: 2 }, stored),
    config: undefined,
  };
  plan('', [member(), computed]).runs('delete m.b', 'update g.x');
});

test("a part that has its parent's name for an id is deleted before the parent is renamed", () => {
  const parent = update('repo.x', { id: 'shop', name: 'shop', url: 'git/shop' }, { name: 'store', url: 'git/shop' });
  for (const needs of [['repo.x'], []])
    plan('', [parent, remove('part.x', { id: 'shop', repo: 'shop' }, { needs })]).runs(
      'delete part.x',
      'update repo.x',
    );
  const moved = update('repo.x', { slug: 'shop' }, { slug: 'store' });
  plan('', [moved, remove('part.x', { id: 'shop' }, { needs: ['repo.x'] })]).runs('delete part.x', 'update repo.x');
});

test('where the two policies disagree, giving up wins', () => {
  const group = update(
    'g.x',
    { ids: ['4711'] },
    { ids: [later('m.c')] },
    { needs: ['m.c'], storedDependencies: ['m.b'] },
  );
  plan('', [member(), create('m.c', { name: 'bob' }), group]).runs('delete m.b', 'create m.c', 'update g.x');
  plan('', [member(), create('m.c', { name: 'cy' }), group]).runs('create m.c', 'update g.x', 'delete m.b');
});

test('a new object of another type wins only if it takes the very place of the old one', () => {
  const objects = (after) => [
    member(),
    create('other.c', { name: 'bob' }),
    update('g.x', { name: 'bob', one: 'bob', two: null }, after, { needs: ['other.c'], storedDependencies: ['m.b'] }),
  ];
  plan('', objects({ name: 'bob', one: later('other.c'), two: null })).runs('delete m.b', 'create other.c');
  plan('', objects({ name: 'bob', one: null, two: later('other.c') })).runs('update g.x', 'delete m.b');
});

test('a delete is never moved behind a create that may overwrite its object', () => {
  const holder = update('g.x', { one: 'bob', two: null }, { one: null, two: later('other.c') }, { needs: ['other.c'] });
  const objects = [remove('m.b', { id: 'bob', name: 'bob' }), create('other.c', { name: 'bob' }), holder];
  plan('', objects).runs('delete m.b', 'create other.c');
});

test('the dependents of many replaced blocks share their edges', () => {
  const needs = Array.from({ length: 40 }, (_, i) => `p.x${i}`);
  const kids = Array.from({ length: 100 }, (_, i) => still(`c.x[${i}]`, {}, { needs: ['all'], dependencies: needs }));
  const { schedule, checks } = plan('', [...needs.map((id) => replace(id)), ...kids], { graph: { all: { needs } } });
  assert.deepEqual([checks.length, schedule.edges.length < 500], [100, true]);
});

test('a check keeps the rules that an update would', () => {
  const claim = 'claim "one" {\ntype = c\nkey = [self.in]\nduring = "operation"\n}';
  const settle = 'settle "lag" {\ntype = c\naction = "create"\non_error = "lag"\ntimeout = "1m"\n}';
  const result = plan(`${claim}\n${settle}`, [
    replace('p.x', { name: 'top' }),
    still('c.a', { in: 'top' }),
    still('c.b', { in: 'top' }),
  ]);
  const [a, b] = [result.step('check c.a'), result.step('check c.b')];
  assert.deepEqual([a.exclusive.length, a.exclusive, a.retries[0].rule], [1, b.exclusive, 'lag']);
});

test('a name that several objects share, or that a part has from its whole, means nothing', () => {
  const disks = [0, 1].map((i) => replace(`disk.x[${i}]`, { id: `vol-${i}`, name: 'data' }, { name: 'data' }));
  assert.deepEqual(plan('', disks).decisions, []);
  const part = replace('vm.x', { id: 'vm-1', name: 'db' }, { name: 'db' }, { needs: ['app.x'] });
  assert.deepEqual(plan('', [still('app.x', { id: 'db', name: 'db' }), part]).checks, []);
});

test('a rule wins over a guess, and -rules=off guesses nothing', () => {
  const objects = [
    remove('t.a', { name: 'n', slot: 1 }),
    create('t.b', { name: 'n', slot: 2 }),
    still('u.c', { t: 'n' }),
  ];
  const off = plan('', objects, { mode: 'off' });
  off.unordered('delete t.a', 'create t.b');
  assert.deepEqual(off.checks, []);
  plan('', objects, { mode: 'order-only' }).runs('delete t.a', 'create t.b', 'check u.c');

  const rule = 'claim "slot" {\ntype = [m, g]\nkey = [self.slot]\n}';
  const taker = update('g.x', { ids: ['4711'], slot: 2 }, { ids: [], slot: 1 });
  plan(rule, [remove('m.b', { id: '4711', slot: 1 }), taker]).runs('delete m.b', 'update g.x');
});

test('of many parents, only the children and grandchildren of the one that goes are checked', () => {
  const family = (key, action) => [
    action(`p.x["${key}"]`, { name: `top-${key}`, region: 'west' }),
    still(`c.x["${key}"]`, { name: `kid-${key}`, in: `top-${key}`, region: 'west' }, { needs: [`p.x["${key}"]`] }),
    still(`g.x["${key}"]`, { of: `kid-${key}` }, { needs: [`c.x["${key}"]`], dependencies: ['c.x', 'p.x'] }),
  ];
  const result = plan('', [...family('a', replace), ...family('b', still)]);
  assert.deepEqual(result.checks, ['c.x["a"]', 'g.x["a"]']);
  result.runs('delete p.x["a"]', 'create p.x["a"]', 'check c.x["a"]', 'check g.x["a"]');
});

test('a check comes before the steps that use its object, and a new child needs none', () => {
  const result = plan('', [
    replace('p.x', { name: 'top' }),
    still('c.x', {}, { needs: ['p.x'] }),
    create('c.y', { in: 'top' }, { needs: ['p.x'] }),
    create('u.x', {}, { needs: ['c.x'] }),
  ]);
  assert.deepEqual(result.checks, ['c.x']);
  result.runs('create p.x', 'check c.x', 'create u.x');
});

test("for a peer's plan, each guess is undecided", () => {
  const objects = [
    remove('t.a', { name: 'one' }),
    create('t.b', { name: 'one' }),
    member(),
    update('g.x', { ids: ['4711'] }, { ids: [] }),
    replace('p.x', { name: 'top' }),
    still('c.x', { in: 'top' }),
  ];
  const hazards = hazardsOf({ objects, graph: new Map(), rules: NO_RULES });
  assert.deepEqual(
    hazards.map(({ kind, rule, objects: ids }) => `${kind} ${rule} ${ids}`),
    ['undecided give_up_before_take t.a,t.b', 'undecided let_go_first g.x,m.b', 'undecided check_and_restore c.x,p.x'],
  );
});

test('a tag that happens to be the name of an object names it only by a reference', () => {
  const found = (name, wrap, options) => {
    const objects = [
      remove('role.a', { name: 'shop' }),
      update('key.a', { [name]: wrap('shop') }, { [name]: wrap('x') }, options),
    ];
    return hazardsOf({ objects, graph: new Map(), rules: NO_RULES }).map(({ rule }) => rule);
  };
  const inMap = (Name) => ({ Name });
  assert.deepEqual([found('tags', inMap), found('effective_labels', inMap)], [[], []]);
  assert.deepEqual(found('tags', inMap, { storedDependencies: ['role.a'] }), ['let_go_first']);
  assert.deepEqual([found('roles', inMap), found('tags', (name) => [name])], [['let_go_first'], ['let_go_first']]);
});

test("a part that has its whole's id is not said to take along the whole, or what names it", () => {
  const found = (whole) => {
    const part = { dependencies: ['secret.a'] };
    const objects = [
      whole('secret.a', { id: 'arn:s' }),
      replace('version.a', { id: 'v-1', arn: 'arn:s' }, {}, part),
      still('policy.a', { secret: 'arn:s' }, part),
      still('pin.a', { version: 'v-1' }),
    ];
    return hazardsOf({ objects, graph: new Map(), rules: NO_RULES }).flatMap(({ objects: ids }) => ids);
  };
  assert.deepEqual(found(still), ['pin.a', 'version.a']);
  assert.ok(found(replace).includes('policy.a'));
});

test('an object that is called after another is still said to take along what is in it', () => {
  const found = (dependencies) => {
    const owned = { dependencies: ['role.app'] };
    const objects = [
      still('role.app', { id: 'app', name: 'app' }),
      replace('database.all["app"]', { id: 'app', name: 'app' }, {}, owned),
      still('database.all["other"]', { id: 'other', name: 'other' }, owned),
      still('schema.a', { database: 'app' }, { dependencies }),
    ];
    return hazardsOf({ objects, graph: new Map(), rules: NO_RULES }).flatMap(({ objects: ids }) => ids);
  };
  for (const dependencies of [['database.all', 'role.app'], []])
    assert.deepEqual(found(dependencies).sort(), ['database.all["app"]', 'schema.a']);
});
