// Early and widened reads, against a provider whose API is some way off and may throttle.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatInstance } from '../../src/addr/index.js';
import { defineProvider } from '../../src/plugin/index.js';
import { blockOf } from '../../src/schema/index.js';
import {
  listOf,
  listValue,
  nullValue,
  STRING,
  setPath,
  stringValue,
  toNative,
  unknownValue,
} from '../../src/value/index.js';
import { Site } from '../order/harm/site.js';

const block = blockOf({
  id: { type: STRING, computed: true },
  name: { type: STRING, required: true },
  after: { type: STRING, optional: true },
});

const search = blockOf({
  name: { type: STRING, required: true },
  region: { type: STRING, computed: true },
  ids: { type: listOf(STRING), computed: true },
});

const box = (label, more = '', name = `"${label}"`) => `resource "far_box" "${label}" {\nname = ${name}\n${more}\n}\n`;
const chain = (length) =>
  Array.from({ length }, (_, i) => box(`b${i}`, i ? `after = far_box.b${i - 1}.id` : '')).join('');
const many = (count) => box('many', `count = ${count}`, '"m${count.index}"');

/** Applies `text`. `api.answer(name)` may then hold up a read, and give "error" or "gone". */
async function estate(text) {
  const api = {
    configured: [],
    leases: 0,
    reads: [],
    busy: 0,
    widest: 0,
    answer: async (_name) => {},
    planError: () => false,
  };
  async function call(action) {
    api.widest = Math.max(api.widest, ++api.busy);
    return action().finally(() => api.busy--);
  }
  const error = { severity: 'error', summary: 'Slow down' };
  const provider = defineProvider(
    {
      config: blockOf({ token: { type: STRING, optional: true } }),
      managed: { far_box: { version: 0, block } },
      data: { far_search: { version: 0, block: search } },
      ephemeral: { far_token: { version: 0, block } },
    },
    {
      configure: async (settings) => {
        api.configured.push({ token: toNative(settings).token, beside: api.busy });
        return { diagnostics: [] };
      },
      async readData(_type, config) {
        const isEmpty = (await api.answer(toNative(config).name)) === 'gone';
        const ids = listValue(isEmpty ? [] : [stringValue('found')], STRING);
        return { value: setPath(setPath(config, ['ids'], ids), ['region'], stringValue('north')), diagnostics: [] };
      },
      openEphemeral: (_type, value) =>
        call(async () => {
          api.leases++;
          if ((await api.answer(toNative(value).name)) !== 'error') return { value, diagnostics: [] };
          api.leases--;
          return { value, diagnostics: [error] };
        }),
      closeEphemeral: async () => {
        api.leases--;
        return { diagnostics: [] };
      },
      read: (_type, { value }) =>
        call(async () => {
          const { name } = toNative(value);
          api.reads.push(name);
          const answer = await api.answer(name);
          if (answer === 'error') return { value, diagnostics: [error, { severity: 'warning', summary: 'Too fast' }] };
          if (answer === 'gone') return { value: nullValue(value.type), diagnostics: [] };
          return { value, diagnostics: answer ? [{ severity: 'warning', summary: answer }] : [] };
        }),
      plan: ({ prior, proposed }) =>
        call(async () => ({
          value: prior.value.kind === 'null' ? setPath(proposed, ['id'], unknownValue(STRING)) : proposed,
          requiresReplace: [['name']],
          diagnostics: api.planError() ? [error] : [],
        })),
      apply: async ({ planned }) => ({ value: setPath(planned.value, ['id'], stringValue('id')), diagnostics: [] }),
    },
  );
  const site = new Site({ provider });
  site.load({ '.': text }, '');
  await site.apply((await site.plan()).plan);
  const events = [];
  async function plan({ edited = text, request = {}, ...engine } = {}) {
    site.load({ '.': edited }, '');
    Object.assign(site.engine, { widens: !engine.parallelism, emit: (event) => events.push(event), ...engine });
    Object.assign(api, { configured: [], reads: [], widest: 0 });
    events.length = 0;
    const { plan, refusal } = await site.plan(request);
    const changed = plan?.changes.filter(({ action }) => action !== 'no-op').map(({ id }) => id);
    return { refusal, changed, warnings: plan?.warnings.map(({ summary }) => summary) };
  }
  const refreshes = () =>
    events.flatMap(({ type, activity, addr }) => (activity === 'refresh' ? `${type} ${formatInstance(addr)}` : []));
  return { api, plan, refreshes, provider };
}

const UNCHANGED = { refusal: undefined, changed: [], warnings: [] };

test('a chain is read at once, and its events and warnings come in the order of the chain', async () => {
  const { api, plan, refreshes } = await estate(chain(5));
  api.answer = (name) => sleep(name === 'b0' ? 30 : 1, `About ${name}`);
  const serial = [await plan({ parallelism: 1 }), refreshes()];
  assert.equal(api.widest, 1);
  assert.deepEqual([await plan(), refreshes()], serial);
  assert.equal(api.widest, 5);
  assert.equal(api.reads.length, 5);
});

for (const answer of ['error', 'gone']) {
  test(`an early read that gives "${answer}" is repeated in its place, and leaves no trace`, async () => {
    const { api, plan, refreshes } = await estate(chain(3));
    let isReady = false;
    api.answer = async (name) => {
      if (name === 'b0') isReady = await sleep(20, true);
      return isReady ? undefined : answer;
    };
    assert.deepEqual(await plan(), UNCHANGED);
    assert.deepEqual(api.reads.slice(3), ['b1', 'b2']);
    assert.equal(refreshes().length, 6);
  });
}

test('what the repeat says stands, and a read in its usual place is made once', async () => {
  const { api, plan } = await estate(chain(2) + box('alone'));
  api.answer = (name) => sleep(10, name === 'b0' ? undefined : 'gone');
  assert.deepEqual((await plan()).changed.sort(), ['far_box.alone', 'far_box.b1']);
  assert.deepEqual(api.reads.sort(), ['alone', 'b0', 'b1', 'b1']);
});

test('what is not targeted, or is to be forgotten, is not read', async () => {
  const { api, plan } = await estate(chain(3) + box('kept'));
  api.answer = () => sleep(10);
  await plan({ request: { targets: ['far_box.b1'] } });
  assert.deepEqual(api.reads, ['b0', 'b1']);
  const edited = `${chain(3)}removed {\nfrom = far_box.kept\nlifecycle { destroy = false }\n}\n`;
  assert.deepEqual((await plan({ edited })).changed, ['far_box.kept']);
  assert.deepEqual(api.reads, ['b0', 'b1', 'b2']);
});

test('a read waits for no depends_on or for_each, and an orphan is read with the rest', async () => {
  const kept =
    box('root') +
    box('waits', 'depends_on = [far_box.root]') +
    box('keyed', 'for_each = { a = far_box.waits }') +
    box('rekeyed', 'for_each = far_box.keyed');
  const { api, plan } = await estate(kept + box('orphan'));
  api.answer = () => sleep(20);
  assert.deepEqual((await plan({ edited: kept })).changed, ['far_box.orphan']);
  assert.equal(api.widest, 5);
  assert.equal(api.reads.length, 5);
});

test('an object that turns out to be deferred shows nothing of its early read', async () => {
  const late = (count) => box('some', `count = ${count}`) + box('user', 'after = far_box.some[0].id');
  const { api, plan, refreshes } = await estate(box('b0') + late(1));
  api.answer = (name) => sleep(10, { some: 'error', user: 'A warning' }[name]);
  const edited = box('b0') + box('new', 'after = far_box.b0.id') + late('length(far_box.new.id)');
  assert.deepEqual(await plan({ edited }), { ...UNCHANGED, changed: ['far_box.new'] });
  assert.deepEqual(refreshes(), ['activity-start far_box.b0', 'activity-end far_box.b0']);
});

test('reads widen, unless a parallelism is given, which caps all calls', async () => {
  const { api, plan } = await estate(many(100) + chain(10));
  api.answer = () => sleep(40);
  assert.deepEqual(await plan(), UNCHANGED);
  assert.ok(api.widest > 10);
  assert.equal(api.reads.length, 110);
  api.answer = () => sleep(1);
  for (const parallelism of [3, 10]) {
    assert.deepEqual(await plan({ parallelism }), UNCHANGED);
    assert.equal(api.widest, parallelism);
  }
});

for (const throttle of ['error', 'gone', 'queue', 'plan']) {
  test(`an API that takes twelve at once gives the same plan (${throttle})`, async () => {
    const { api, plan, refreshes } = await estate(many(80));
    let throttled = 0;
    const isOver = () => api.busy > 12 && ++throttled > 0;
    if (throttle === 'plan') api.planError = isOver;
    api.answer = async () => {
      if (throttle === 'plan' || !isOver()) return sleep(40);
      return throttle === 'queue' ? sleep(200) : throttle;
    };
    assert.deepEqual(await plan(), UNCHANGED);
    assert.ok(throttled > 0);
    assert.equal(refreshes().length, 160);
  });
}

test('a "not found" from an API that stays shut for a while after a burst is not believed', async () => {
  const { api, plan } = await estate(many(80));
  let shutUntil = 0;
  api.answer = async () => {
    if (api.busy > 12) shutUntil = performance.now() + 300;
    return performance.now() < shutUntil ? 'gone' : sleep(40);
  };
  assert.deepEqual(await plan(), UNCHANGED);
  assert.ok(shutUntil > 0);
});

for (const [refusal, engine] of [['gone'], ['error'], ['gone', { parallelism: 10 }]]) {
  const haste = engine ? 'early' : 'widened';
  test(`${haste} reads that use up a quota wait for it, and find what is really gone (${refusal})`, async () => {
    const { api, plan } = await estate(chain(90));
    let [used, opensAt] = [0, 0];
    api.answer = async (name) => {
      await sleep(20);
      if (++used === 70) opensAt = performance.now() + (engine ? 300 : 1300);
      if (performance.now() < opensAt) return refusal;
      return name === 'b89' ? 'gone' : undefined;
    };
    assert.deepEqual(await plan(engine), { ...UNCHANGED, changed: ['far_box.b89'] });
  });
}

test('a data source that comes back empty because the quota is used up is asked again, and a truly empty one stands', async () => {
  const searching = (name) =>
    `data "far_search" "${name}" { name = trimprefix("${name}", far_box.b29.id) }\n` +
    box(`of_${name}`, `count = length(data.far_search.${name}.ids)`);
  const { api, plan } = await estate(chain(30));
  const edited = chain(30) + searching('full') + searching('empty');
  let opensAt: number | undefined;
  api.answer = async (name) => {
    await sleep(2);
    if (name === 'full') opensAt ??= performance.now() + 300;
    return name === 'empty' || performance.now() < opensAt ? 'gone' : undefined;
  };
  assert.deepEqual(await plan({ edited, parallelism: 10 }), { ...UNCHANGED, changed: ['far_box.of_full[0]'] });
});

test('an error elsewhere and an interrupt end the early reads, and the plan does not wait for them', async () => {
  const { api, plan } = await estate(chain(40));
  const stop = new AbortController();
  const endings = [
    [() => 'error', /Slow down/],
    [() => stop.abort(), /interrupted/],
  ];
  for (const [end, message] of endings) {
    let release = (_answer?) => {};
    const held = new Promise((resolve) => {
      release = resolve;
    });
    api.answer = (name) => (name === 'b0' ? sleep(20).then(end) : held);
    assert.match((await plan({ signal: stop.signal })).refusal, message);
    release();
    await sleep(20);
    assert.ok(api.reads.length <= 11, `${api.reads}`);
  }
});

const token = (label, more = '') => `ephemeral "far_token" "${label}" {\nname = "${label}"\n${more}\n}\n`;
const other = (settings = '') => `provider "far" {\nalias = "other"\n${settings}\n}\n`;

test('early reads that wait for a server leave a slot to what opens the way to it', async () => {
  const gate = box('b0') + box('b1', 'after = far_box.b0.id') + token('tunnel', 'after = far_box.b1.id');
  const behind = box('many', 'count = 30\nprovider = far.other\ndepends_on = [ephemeral.far_token.tunnel]');
  const { api, plan } = await estate(other() + gate + behind);
  let open = () => {};
  const tunnel = new Promise<void>((resolve) => {
    open = resolve;
  });
  api.answer = async (name) => (name === 'many' ? tunnel : name === 'tunnel' ? open() : sleep(10));
  assert.deepEqual(await plan(), UNCHANGED);
});

test('a parallelism caps the opening of ephemeral resources too', async () => {
  const { api, plan } = await estate(token('some', 'count = 12'));
  api.answer = () => sleep(5);
  assert.deepEqual(await plan({ parallelism: 3 }), UNCHANGED);
  assert.equal(api.widest, 3);
});

test('an ephemeral resource that early reads have got throttled is opened again', async () => {
  const { api, plan } = await estate(chain(30) + token('late', 'after = far_box.b29.id'));
  let refusals = 1;
  api.answer = (name) => sleep(name === 'b0' ? 30 : 1, name === 'late' && refusals-- > 0 ? 'error' : undefined);
  assert.deepEqual(await plan({ parallelism: 10 }), UNCHANGED);
  assert.deepEqual([refusals, api.leases], [-1, 0]);
});

test('a provider is not configured beside widened reads', async () => {
  const late = other('token = far_box.slow.id') + box('slow') + box('user', 'provider = far.other');
  const { api, plan } = await estate(late + box('many', 'count = 100\ndepends_on = [far_box.user]'));
  api.answer = async (name) => {
    do await sleep(name === 'slow' ? 5 : 40);
    while (name === 'slow' && api.busy <= 13 && api.reads.length < 100);
  };
  assert.deepEqual(await plan(), UNCHANGED);
  assert.ok(api.widest > 10);
  assert.ok(api.configured.find(({ token }) => token === 'id').beside <= 10);
});

for (const request of [{ mode: 'destroy' }, { targets: ['far_box.old', 'far_box.bad'] }]) {
  test(`a plan that fails at once leaves nothing open for an early read (${Object.keys(request)})`, async () => {
    const login = other('token = ephemeral.far_token.login.name') + token('login');
    const { api, plan, provider } = await estate(login + box('old', 'provider = far.other'));
    api.answer = () => sleep(5);
    const bad =
      'variable "v" {\ndefault = 1\nvalidation {\ncondition = var.v > 1\nerror_message = "Too small."\n}\n}\n';
    const edited = login + bad + box('bad', 'count = var.v');
    const slowly = (source) => sleep(20, { source, start: () => provider });
    assert.match(
      (await plan({ edited, request: { ...request, rules: 'off' }, provider: slowly })).refusal,
      /Too small/,
    );
    await sleep(20);
    assert.equal(api.leases, 0);
  });
}

test('a provider with an unknown setting is not configured for objects that are deferred', async () => {
  const some = (count) => box('some', `provider = far.other\ncount = ${count}`);
  const { api, plan } = await estate(other() + some(1));
  const edited = other('token = far_box.new.id') + box('new') + some('length(far_box.new.id)');
  assert.deepEqual(await plan({ edited }), { ...UNCHANGED, changed: ['far_box.new'] });
  assert.equal(api.configured.length, 1);
});
