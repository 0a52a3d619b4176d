import assert from 'node:assert/strict';
import { test } from 'node:test';
import { instance, stateOf } from '../../../test/support/states.js';
import { formatState, idOf } from '../../state/index.js';
import { fold } from './fold.js';
import { fingerprint, formatEntry, formatHeader, parseJournal } from './format.js';

const version = (id, size = 1) => instance('t.a', id, { attributes: JSON.stringify({ id, size }) });
const step = (number, action, before, after) => [
  { kind: 'intent', number, address: 't.a', action },
  { kind: 'result', number, address: 't.a', was: fingerprint(before), ends: number, instance: after },
];
const textOf = (entries, serial = 1) => formatHeader({ lineage: 'first', serial }) + entries.map(formatEntry).join('');
const folded = (stored, text) => fold(stored, parseJournal(Buffer.from(text), 'j'), 'copy');

const [OLD, NEW, THEIRS] = [version('old'), version('new'), version('theirs')];
const create = step(1, 'create', undefined, NEW);
const update = step(1, 'update', OLD, version('old', 2));
const remove = step(1, 'delete', OLD, undefined);
const replace = [...remove, ...step(2, 'create', undefined, NEW)];
const snapshot = { kind: 'snapshot', serial: 2, through: 1 };

// What the journal says, what the state holds at which serial, what it must then hold, and what must be named.
for (const [name, entries, found, serial, expected, named = []] of [
  ['a create', create, undefined, 1, NEW],
  ['an update', update, OLD, 1, version('old', 2)],
  ['a delete', remove, OLD, 1, undefined],
  ['a replacement', replace, OLD, 1, NEW],
  ['a call that never returned', create.slice(0, 1), undefined, 1, undefined, ['intent']],
  ['a snapshot that the journal did not note', replace, undefined, 2, NEW],
  ['a peer changed something else', create, undefined, 5, NEW],
  ['a peer imported the object', create, version('new', 3), 5, version('new', 3)],
  ['a peer created it again', create, THEIRS, 5, THEIRS, ['stray']],
  ['a peer found the replaced object gone', replace, undefined, 5, NEW],
  ['a peer destroyed what was updated', update, undefined, 5, undefined],
  ['a peer recreated what was deleted', remove, THEIRS, 5, THEIRS],
  ['a peer moved away what a snapshot held', [...create, snapshot], undefined, 5, undefined],
  ['the backup from before a snapshot was restored', [...create, snapshot], undefined, 1, NEW],
]) {
  test(`folding: ${name}`, () => {
    const stored = stateOf(found ? [found] : [], { serial });
    const { state, looseEnds } = folded(stored, textOf(entries));
    assert.equal(state.instances.get('t.a')?.current.attributes, expected?.current.attributes);
    assert.deepEqual(
      looseEnds.map((end) => end.kind),
      named,
    );
    assert.equal(state.serial, fingerprint(found) === fingerprint(expected) ? serial : serial + 1);
    assert.equal(formatState(folded(state, textOf(entries)).state), formatState(state), 'folding twice adds nothing');
  });
}

test('the objects of a first apply join a state that a peer has started since', () => {
  const { state } = folded(stateOf(['t.b'], { lineage: 'other' }), textOf(create, 0));
  assert.deepEqual([[...state.instances.keys()], state.lineage], [['t.b', 't.a'], 'other']);
});

test('the objects of another lineage are named, and not mixed in', () => {
  const { state, looseEnds } = folded(stateOf([], { lineage: 'other' }), textOf(create));
  assert.equal(state.instances.size, 0);
  assert.deepEqual(looseEnds, [{ kind: 'stray', address: 't.a', id: 'new', file: 'copy' }]);
});

test('wherever a result is torn, its object is in the state or named', () => {
  const text = textOf(create);
  for (let length = textOf(create.slice(0, 1)).length; length <= text.length; length++) {
    const { state, looseEnds } = folded(stateOf([]), text.slice(0, length));
    assert.equal(state.instances.size + looseEnds.length, 1);
  }
});

test('a line that cannot be read is counted, and hides none of the others', () => {
  const text = textOf(create).replace('\n', '\n\0\0\0\n{"kind":"result"}\n');
  assert.equal(parseJournal(Buffer.from(text), 'j').unreadable, 2);
  assert.equal(idOf(folded(stateOf([]), text).state.instances.get('t.a').current), 'new');
});

test('a newer journal is refused', () => {
  assert.throws(() => parseJournal(Buffer.from('{"journal":2}\n'), 'j'), /format version 2/);
});
