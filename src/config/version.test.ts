import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareVersions, formatConstraint, parseConstraint, satisfies } from './version.js';

for (const [constraint, allowed, refused] of [
  ['', ['0.0.1', '9.9.9'], ['1.0.0-beta', 'latest']],
  ['1.2', ['1.2.0', '1.2.0+build'], ['1.2.1']],
  ['~> 1', ['1.0.0', '1.9.0'], ['0.9.0', '2.0.0']],
  ['~> 1.2', ['1.2.0', '1.10.0'], ['1.1.9', '2.0.0']],
  ['~>1.2.3', ['1.2.3', '1.2.10'], ['1.2.2', '1.3.0']],
  ['> 1, <= 2.1, != 2.0.0', ['1.0.1', '2.1.0'], ['1.0.0', '2.0.0', '2.1.1']],
  ['>= 1.0.0-alpha', ['1.0.0'], ['1.0.0-beta']],
  ['= 1.0.0-beta, > 0.9', ['1.0.0-beta'], ['1.0.0', '1.0.0-alpha']],
]) {
  test(`the constraint "${constraint}"`, () => {
    const matching = [...allowed, ...refused].filter((version) => satisfies(version, parseConstraint(constraint)));
    assert.deepEqual(matching, allowed);
  });
}

test('"~> 1" has no upper bound for a module', () => {
  assert.ok(satisfies('2.0.0', parseConstraint('~> 1'), 'module'));
});

test('malformed constraints', () => {
  for (const text of ['^1.0', '1.x', '>= 1 < 2', '1.0,', '=> 1', '1.2.3.4', '1 || 2']) {
    assert.equal(parseConstraint(text), undefined, text);
  }
});

test('versions sort as in semantic versioning', () => {
  const sorted = ['0.9', '1.0.0-2', '1.0.0-10', '1.0.0-alpha', '1.0.0-alpha.1', '1.0.0-beta', '1.0.0', '1.10.0'];
  assert.deepEqual(sorted.toReversed().sort(compareVersions), sorted);
});

test('a constraint is spelled as in a lock file', () => {
  const constraint = parseConstraint('<4,~>3,>=3.0,= 3.3,>= 3,~> 3.0.0,!=3.1');
  assert.equal(formatConstraint(constraint), '>= 3.0.0, ~> 3.0.0, ~> 3.0, != 3.1.0, 3.3.0, < 4.0.0');
});
