import assert from 'node:assert/strict';
import { test } from 'node:test';
import { error, warning } from '../diag/index.js';
import { consolidate, renderDiagnostic } from './diagnostics.js';
import { PLAIN } from './style.js';

const rangeOf = (text, part) => ({
  file: { name: 'main.tf', text },
  start: text.indexOf(part),
  end: text.indexOf(part) + part.length,
});

test('an error quotes its line, and names its block', () => {
  const range = rangeOf('locals {}\nresource "a" "b" {\r\n  x = oops\r\n}\r\n', 'oops');
  assert.equal(
    renderDiagnostic({ ...error('Bad \x1b[2J', 'Do this.', range), address: 'a.b[0]' }, PLAIN),
    '\nError: Bad \\u001b[2J\n\n  with a.b[0],\n  on main.tf line 3, in resource "a" "b":\n   3:   x = oops\n\nDo this.',
  );
});

test('of a huge line, only the surroundings are quoted', () => {
  const text = renderDiagnostic(
    error('Bad', undefined, rangeOf(`${'a'.repeat(1e5)}oops${'b'.repeat(1e5)}`, 'oops')),
    PLAIN,
  );
  assert.match(text, /1: \.\.\.a{160}oopsb{160}\.\.\.$/);
});

test('like warnings are folded, but errors in different places are not', () => {
  const [a, b] = ['a', 'b'].map((part) => rangeOf('a b', part));
  const folded = consolidate([
    warning('W', 'd', a),
    warning('W', 'd', b),
    error('E', 'd', a),
    error('E', 'd', b),
    error('E', 'd', b),
  ]);
  assert.deepEqual(
    folded.map(({ detail }) => detail),
    ['d\n\n(and 1 more similar warning elsewhere)', 'd', 'd'],
  );
});
