import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseArguments, splitWords } from './flags.js';

const command = {
  name: 'do',
  summary: '',
  usage: '[PLAN]',
  flags: {
    lock: { kind: 'boolean', help: '' },
    wait: { kind: 'string', help: '' },
    var: { kind: 'list', help: '' },
    'var-file': { kind: 'list', help: '' },
  },
};
const parse = (line) => parseArguments(command, line.split(' '));

test('flags are read as Go reads them', () => {
  const { flags, args } = parse('--lock=F -var a=1=2 -var-file=f -var=b= -wait 1s -wait=1m30.5s -- -file -no-color');
  assert.deepEqual(args, ['-file']);
  assert.equal(flags.boolean('lock', true), false);
  assert.equal(flags.boolean('no-color'), true);
  assert.equal(flags.duration('wait'), 90_500);
  assert.deepEqual(
    flags.inOrder('var', 'var-file').map(({ value }) => value),
    ['a=1=2', 'f', 'b='],
  );
});

for (const [line, message] of [
  ['-lok', /Did you mean "-lock"/],
  ['-constructor', /Unknown flag/],
  ['-lock=maybe', /neither true nor false/],
  ['-wait', /Missing value for -wait/],
  ['-wait=30', /not a duration/],
  ['-wait=-1s', /not a duration/],
  ['a b', /Too many/],
  ['plan -lock=false', /Put -lock before the arguments/],
]) {
  test(`refuses ${line}`, () => assert.throws(() => parse(line).flags.duration('wait'), message));
}

test('words from the environment are split as by a shell', () => {
  assert.deepEqual(splitWords(` -var 'a=b c' -var="x=\\"y\\" $z" d\\ e '' `, 'V'), [
    '-var',
    'a=b c',
    '-var=x="y" $z',
    'd e',
    '',
  ]);
  assert.throws(() => splitWords(`-var 'a`, 'TF_CLI_ARGS'), /Invalid TF_CLI_ARGS/);
});
