// The apply after one that failed or was killed in the middle of a roll.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseTarget } from '../../src/addr/index.js';
import { fail } from '../../src/diag/index.js';
import { copyState, formatState, moveInstances } from '../../src/state/index.js';
import { box, estate } from '../inference/cloud.js';

const pool = (limit = 1) => `claim "pool" {\ntype = c_box\nkey = ["web"]\nduring = "change"\nlimit = ${limit}\n}`;
const nodes = (note, more = '') => box('n', `count = 3\nnote = "${note}"\n${more}`, 'n${count.index}');
const marked = ({ state }) =>
  [...state.instances].flatMap(([address, { current }]) => (current.unfinished ? address : []));

/** A roll to the note "two" has failed at n1. With `tookEffect`, the cloud has the new value all the same. */
async function failedAtSecond({ tookEffect = false, more = '', limit = 1 } = {}) {
  const world = await estate(nodes('one', more), {}, { rules: pool(limit), parallelism: 1 });
  const { cloud } = world;
  cloud.refusal = (call) => {
    if (call !== 'update n1') return undefined;
    if (tookEffect) cloud.named('n1').note = 'two';
    return 'it did not come up';
  };
  assert.equal((await world.change(nodes('two', more))).status, 'failed');
  assert.deepEqual(marked(world.site), ['c_box.n[1]']);
  cloud.refusal = () => undefined;
  return world;
}

test('a member whose update failed goes first in the roll of a new edit', async () => {
  const { change, site } = await failedAtSecond();
  assert.match(formatState(site.state), /"ordo_unfinished"/);
  assert.deepEqual((await change(nodes('three'))).calls, ['update n1', 'update n0', 'update n2']);
  assert.deepEqual(marked(site), []);
});

test('the mark is stored before the call, for an update or a delete, and even if nothing rolls', async () => {
  for (const edit of ['note = count.index == 1 ? "x" : null', 'pin = count.index == 1 ? "x" : null']) {
    const fleet = (more) => box('n', `count = 3\n${more}`, 'n${count.index}');
    const { cloud, site, change } = await estate(fleet(''), {}, { rules: pool() });
    const states = [];
    cloud.ticks = () => {
      states.push(copyState(site.state));
      return 0;
    };
    await change(fleet(edit));
    site.state = states[0];
    assert.equal((await change(fleet('note = "all"'))).calls[0].split(' ')[1], 'n1');
    assert.deepEqual(marked(site), []);
  }
});

test('a failed update that looks done uses up the limit, until the member is replaced', async () => {
  const { change, site } = await failedAtSecond({ tookEffect: true });
  await assert.rejects(change(nodes('two')), /last change to c_box.n\[1\] failed.*-replace='c_box.n\[1\]'.*untaint/s);
  await assert.rejects(change(nodes('three'), { targets: ['c_box.n[2]'] }), /-target='c_box.n\[1\]'/);
  const { calls } = await change(nodes('two'), { replace: ['c_box.n[1]'] });
  assert.deepEqual([calls, marked(site)], [['delete n1', 'create n1', 'update n2'], []]);
});

test('with room to spare, the roll goes on in smaller waves', async () => {
  const { change, site } = await failedAtSecond({ tookEffect: true, limit: 2 });
  const { plan } = await change(nodes('${count.index == 1 ? "two" : "three"}'));
  assert.deepEqual([plan.schedule.rolls[0].waves.length, marked(site)], [2, ['c_box.n[1]']]);
});

test('a member is back if its postconditions pass, or if the attempt left no trace', async () => {
  const more = 'lifecycle {\npostcondition {\ncondition = self.token != ""\nerror_message = "Down."\n}\n}';
  const checked = await failedAtSecond({ tookEffect: true, more });
  assert.deepEqual([(await checked.change(nodes('two', more))).calls, marked(checked.site)], [['update n2'], []]);
  const reverted = await failedAtSecond();
  assert.deepEqual([(await reverted.change(nodes('one'))).calls, marked(reverted.site)], [['update n0'], []]);
});

const replaced = (pin, more = '') => box('n', `count = 3\npin = "${pin}"\n${more}`, 'n${count.index}');

test('a member whose attachment still names its old self goes first', async () => {
  const seats = box('s', 'count = 3\nnote = c_box.n[count.index].token', 's${count.index}', 'c_crate');
  const { cloud, site, change } = await estate(replaced('one') + seats, {}, { rules: pool() });
  cloud.refusal = (call) => (call === 'update s1' ? 'it is busy' : undefined);
  await change(replaced('two') + seats);
  cloud.refusal = () => undefined;
  const { calls } = await change(replaced('three') + seats);
  assert.deepEqual([calls.slice(0, 3), marked(site)], [['delete n1', 'create n1', 'update s1'], []]);
});

test('a plan is refused if a missing member can come back only once another is down', async () => {
  const main = (pin, shared) =>
    replaced(pin, 'note = c_crate.lb.token') + box('lb', `pin = "${shared}"`, 'lb', 'c_crate');
  const { cloud, change } = await estate(main('one', 'one'), {}, { rules: pool() });
  cloud.refusal = (call) => (call === 'create n1' ? 'there is no room' : undefined);
  await change(main('two', 'one'));
  cloud.refusal = () => undefined;
  await assert.rejects(change(main('two', 'two')), /n\[1\] counts as down.*until it has taken down c_box.n\[2\]/s);
  assert.deepEqual((await change(main('two', 'one'))).calls, ['create n1', 'delete n2', 'create n2']);
  assert.equal((await change(main('two', 'two'))).status, 'complete');
});

const keyed = (pin, { keys = 'a b c', shared = 'one', name = 'n' } = {}) =>
  box(name, `for_each = toset(split(" ", "${keys}"))\npin = "${pin}"\nnote = c_crate.lb.token`, '${each.key}') +
  box('lb', `pin = "${shared}"`, 'lb', 'c_crate');
const rostered = ({ state }) => [...(state.roster?.keys() ?? [])];

/** A roll to the pin "two" has deleted the member b, and failed to create it. */
async function missingSecond() {
  const world = await estate(keyed('one'), {}, { rules: pool() });
  world.cloud.refusal = (call) => (call === 'create b' ? 'there is no room' : undefined);
  await world.change(keyed('two'));
  world.cloud.refusal = () => undefined;
  assert.deepEqual(rostered(world.site), ['c_box.n["b"]']);
  return world;
}

test('a missing member goes before a new one, and only it keeps others from changing', async () => {
  const { change, site } = await missingSecond();
  await assert.rejects(change(keyed('two', { shared: 'two' })), /n\["b"\] counts as down/);
  await assert.rejects(change(keyed('two'), { targets: ['c_box.n["c"]'] }), /is missing.*-target='c_box.n\["b"\]'/s);
  const { calls } = await change(keyed('two', { keys: 'a aa b c' }));
  assert.deepEqual([calls, rostered(site)], [['create b', 'create aa', 'delete c', 'create c'], []]);
  const grown = await change(keyed('three', { keys: 'a aa b c d' }), { targets: ['c_box.n["c"]'] });
  assert.deepEqual(grown.calls, ['delete c', 'create c']);
});

test('a missing member is followed through a move, and forgotten once the configuration drops it', async () => {
  const { change, site } = await missingSecond();
  const moved = `${keyed('two', { name: 'm', shared: 'two' })}moved {\nfrom = c_box.n\nto = c_box.m\n}`;
  await assert.rejects(change(moved), /m\["b"\] counts as down/);
  moveInstances(site.state, site.state, parseTarget('c_box.n'), parseTarget('c_box.m'));
  assert.deepEqual(rostered(site), ['c_box.m["b"]']);
  const fewer = keyed('two', { name: 'm', keys: 'a c' });
  assert.deepEqual((await change(fewer, { targets: ['c_box.m["c"]'] })).calls, ['delete c', 'create c']);
  await change(fewer);
  assert.deepEqual(rostered(site), []);
});

test('targeting reads the other members of a group that it changes, and of no other', async () => {
  const main = (pin) => box('n', `count = 4\npin = "${pin}"\nnote = count.index < 2 ? "web" : "db"`, 'n${count.index}');
  const { cloud, site, change } = await estate(main('one'), {}, { rules: pool().replace('"web"', 'self.note') });
  cloud.objects.delete('n3');
  const only = (i) => change(main('two'), { targets: [`c_box.n[${i}]`] });
  assert.deepEqual((await only(0)).calls, ['delete n0', 'create n0']);
  await assert.rejects(only(2), /c_box.n\[3\] is missing/);
  // The state loses the member here, but not the knowledge that there was one.
  await change(main('two'), { mode: 'refresh-only' });
  assert.deepEqual(rostered(site), ['c_box.n[3]']);
  await assert.rejects(only(2), /c_box.n\[3\] is missing/);
  cloud.onRead = (found, name) => (name === 'n0' ? fail('It is unreachable') : found);
  await assert.rejects(only(1), /c_box.n\[0\] cannot be read/);
  cloud.onRead = (found) => found;
  assert.deepEqual((await only(1)).calls, ['delete n1', 'create n1']);
});

test('behind one holder of all their ids, successors are made in waves, and then the old ones go in waves', async () => {
  const main = (pin) =>
    box('n', 'count = 3\nlifecycle { create_before_destroy = true }', `${pin}\${count.index}`) +
    box('pool', 'members = c_box.n[*].id', 'pool', 'c_crate');
  const { cloud, change } = await estate(main('a'), {}, { rules: pool() });
  const { calls, said, plan } = await change(main('b'));
  const all = (verb) => [0, 1, 2].map((i) => verb + i);
  assert.deepEqual([calls, said], [[...all('create b'), 'update pool', ...all('delete a')], '']);
  assert.equal(plan.schedule.rolls[0].waves.map(([{ retires }]) => (retires ? '-' : '+')).join(''), '+++---');
  cloud.refusal = (call) => (call === 'create c1' ? 'there is no room' : undefined);
  assert.deepEqual((await change(main('c'))).calls, ['create c0', 'create c1']);
  cloud.refusal = () => undefined;
  assert.deepEqual((await change(main('c'))).calls, ['create c1', 'create c2', 'update pool', ...all('delete b')]);
  // The pool would be left with old members that have all lost their seats.
  const seats = box('s', 'count = 3\npin = c_box.n[count.index].token', 's${count.index}', 'c_crate');
  await change(main('c') + seats);
  await assert.rejects(change(main('d') + seats), /No safe order/);
});

for (const [how, tie] of Object.entries({
  'a reference': 'note = c_box.n[count.index].token',
  'its id': 'members = [flatten([c_box.n[*].id])[count.index]]',
})) {
  test(`targeting sees that an attachment which it leaves out has vanished, if it is tied by ${how}`, async () => {
    const main = (second) =>
      box('n', `count = 3\nnote = count.index == 1 ? "${second}" : "one"`, 'n${count.index}') +
      box('s', `count = 3\n${tie}`, 's${count.index}', 'c_crate') +
      box('all', 'members = c_box.n[*].id', 'all', 'c_crate') +
      box('other', '', 'other', 'c_crate');
    const { cloud, site, change } = await estate(main('one'), { ids: 'made up' }, { rules: pool() });
    const vanish = (name) => cloud.objects.delete(cloud.named(name).id);
    const second = (note, more) => change(main(note), { targets: ['c_box.n[1]'], ...more });
    const refusal = /c_crate.s\[2\] is missing, so c_box.n\[2\] counts as down.*-target='c_crate.s\[2\]'/s;
    for (const name of ['all', 'other', 's1']) vanish(name);
    assert.deepEqual((await second('two')).calls, ['update n1']);
    await change(main('two'));
    vanish('s2');
    await assert.rejects(second('three'), refusal);
    assert.deepEqual((await second('three', { refresh: false })).calls, ['update n1']);
    // Once the state has dropped the attachment, only the roster can tell.
    await change(main('three'), { mode: 'refresh-only' });
    await assert.rejects(second('four'), refusal);
    await assert.rejects(second('four', { refresh: false }), refusal);
    assert.deepEqual([(await change(main('four'))).calls, rostered(site)], [['create s2', 'update n1'], []]);
    await change(main('four'), { mode: 'destroy', targets: ['c_crate.s[2]'] });
    await assert.rejects(second('five'), refusal);
  });
}

for (const more of ['', 'lifecycle { create_before_destroy = true }']) {
  test(`members are not replaced beyond the limit while their attachments are deferred ${more}`, async () => {
    const main = (pins, keys = 'toset(c_box.n[*].id)') =>
      box('n', `count = 3\n${more}`, `n\${count.index}-\${${JSON.stringify(pins)}[count.index]}`) +
      box('s', `for_each = ${keys}\npin = each.value`, 's${each.key}', 'c_crate');
    const { change, plan } = await estate(main([0, 0, 0]), { ids: 'made up' }, { rules: pool() });
    await change(main([0, 0, 0]));
    await assert.rejects(plan(main([1, 1, 1])), /Too many members.*c_crate.s\[.*later stage.*keys that are known/s);
    await plan(main([0, 1, 0]));
    const known = '{ for i, n in c_box.n : i => n.id }';
    await change(main([0, 0, 0], known));
    assert.equal((await change(main([1, 1, 1], known))).plan.schedule.rolls[0].waves.length, 3);
  });
}

test('a deferred object that has none of the values which its member loses holds up no roll', async () => {
  const main = (pin) => replaced(pin) + box('log', 'count = c_box.n[0].token == "x" ? 0 : 1', 'log', 'c_crate');
  const { change } = await estate(main('one'), {}, { rules: pool() });
  await change(main('one'));
  assert.equal((await change(main('two'))).plan.schedule.rolls[0].waves.length, 3);
});

test('a deferred member that has vanished uses up one of the limit', async () => {
  const main = (pin) =>
    box('gate', `pin = "${pin}"`, 'gate', 'c_crate') +
    box('early', `note = "${pin}"`) +
    box('late', 'count = c_crate.gate.token == "x" ? 0 : 1');
  const { cloud, change, plan } = await estate(main('one'), {}, { rules: pool() });
  await change(main('one'));
  await plan(main('two'));
  cloud.objects.delete('late');
  await assert.rejects(plan(main('two')), /c_box.late\[0\] is missing.*later stage.*Bring c_box.late\[0\] back first/s);
  await change(main('one'));
  await plan(main('two'));
});
