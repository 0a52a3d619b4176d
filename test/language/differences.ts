// The ways in which ordo means to differ from both peers. docs/compatibility.md lists the same.
import { textOf } from '../../src/diag/index.js';
import { parseExpression } from '../../src/hcl/index.js';
import { childrenOf as operandsOf } from '../../src/hcl/uses.js';
import { FunctionError } from '../../src/lang/function.js';
import { childrenOf, tupleValue, withMarks } from '../../src/value/index.js';
import { askOrdo, ERROR } from './oracle.js';

interface Row {
  readonly text: string;
  readonly ordo: string;
  readonly tofu: string;
  readonly terraform: string;
}

const somePeer = (row: Row, holds: (answer: string) => boolean) => [row.tofu, row.terraform].some(holds);

/** Holds if ordo gives a peer's very answer once the function `name` has the peers' fault. */
function withFault(name: string, faulty: (args, call) => unknown) {
  const alter = (table) => {
    const sound = table.get(name);
    const call = (args, caller) => faulty(args, (given) => sound.call(given, caller));
    const altered = Object.create(sound, { call: { value: call } });
    return { names: () => table.names(), get: (each) => (each === name ? altered : table.get(each)) };
  };
  return (row: Row, dir: string) => {
    const [imitation] = askOrdo(dir, [row.text], alter);
    return somePeer(row, (answer) => answer === imitation);
  };
}

function refuse(): never {
  throw new FunctionError('the peers fail here');
}

/** The text, with `sensitive()` around each comparison of a null with a value that is sensitive in part. */
function withNullTestsMarked(text: string, dir: string): string {
  const visit = (expr): string => {
    let written = textOf(expr.range);
    for (const operand of operandsOf(expr)) written = written.replace(textOf(operand.range), () => visit(operand));
    if (expr.kind !== 'binary' || !/^[=!]=$/.test(expr.rest[0].operator)) return written;
    const sides = askOrdo(
      dir,
      [expr.first, expr.rest[0].operand].map(({ range }) => textOf(range)),
    );
    const isNullTest = sides.some((side) => side.startsWith('null')) && sides.some((side) => marksIn(side) > 1);
    return isNullTest ? `sensitive(${written})` : written;
  };
  return visit(parseExpression({ name: 'generated', text }));
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const MARKED_UNKNOWN = new RegExp(String.raw`sensitive\((unknown<[^>]*>\((?:${QUOTED}|[^")])*\))\)`, 'g');
const REFINEMENT = new RegExp(String.raw`(?<=unknown<[^>]*>\()(?:${QUOTED}|[^")])*`, 'g');
const OF_OPENTOFU = /\b(base64gunzip|cidrcontains|urldecode)\(/;
const PREFIX = new RegExp(String.raw`(?<=unknown<string>\(not null)(?: (${QUOTED}))?`, 'g');

const prefixesIn = (answer: string) => [...answer.matchAll(PREFIX)].map(([, quoted = '""']) => quoted.slice(1, -1));
const marksIn = (answer: string) => answer.split('sensitive(').length;

/** By the reason for each. */
const DIFFERENCES: Record<string, (row: Row, dir: string) => boolean> = {
  'cidrsubnets divides a /0 network, where the peers find no room': withFault('cidrsubnets', (args, call) =>
    args.length > 1 && args.every((arg) => arg.known) && /\/0$/.test(args[0].value) ? refuse() : call(args),
  ),

  'merge passes over a null of an object type, where the peers promise that type and fail': withFault(
    'merge',
    (args, call) =>
      args.length > 0 && args.every(({ kind, type }) => kind === 'null' && type.attributes?.size > 0)
        ? refuse()
        : call(args),
  ),

  'matchkeys waits for an unknown in its search set, which the peers take for no match': withFault(
    'matchkeys',
    ([values, keys, search], call) => {
      const isPartial = !search.known && ('items' in search || search.type.kind === 'tuple');
      if (!isPartial || !values.known || !keys.known) return call([values, keys, search]);
      const known = tupleValue(childrenOf(search).filter((item) => item.known));
      return call([values, keys, withMarks(known, search.deepMarks)]);
    },
  ),

  "contains looks for a null, as in releases that are newer than the lab's": withFault('contains', (args, call) =>
    args[1]?.kind === 'null' ? refuse() : call(args),
  ),

  "yamldecode merges a sequence of mappings, as in releases that are newer than the lab's": withFault(
    'yamldecode',
    (args, call) => (/<<: *\[/.test(args[0]?.value) ? refuse() : call(args)),
  ),

  "a comparison with null ignores a sensitive part, as in releases that are newer than the lab's": (row, dir) => {
    const [imitation] = askOrdo(dir, [withNullTestsMarked(row.text, dir)]);
    return somePeer(row, (answer) => answer === imitation);
  },

  'an unknown stays sensitive, where the peers mark it only once it is known': (row) =>
    somePeer(
      row,
      (answer) =>
        marksIn(row.ordo) > marksIn(answer) &&
        row.ordo.replace(MARKED_UNKNOWN, '$1') === answer.replace(MARKED_UNKNOWN, '$1'),
    ),

  'the known start of an unknown string goes on past a line break': (row) =>
    somePeer(row, (answer) => {
      const theirs = prefixesIn(answer);
      const isLonger = (own: string, i: number) =>
        own === theirs[i] || (own.startsWith(theirs[i]) && /\\[nr]/.test(own.slice(theirs[i].length)));
      return row.ordo.replace(PREFIX, '') === answer.replace(PREFIX, '') && prefixesIn(row.ordo).every(isLonger);
    }),

  'coalesce refuses an argument that does not convert, which the peers pass over': withFault(
    'coalesce',
    (args, call) => {
      try {
        return call(args);
      } catch (caught) {
        return call(args.filter((_, i) => i !== caught.argument));
      }
    },
  ),

  "it has a function that only OpenTofu has, and Terraform's convert": ({ text, tofu, terraform }) =>
    tofu === ERROR && terraform === ERROR && OF_OPENTOFU.test(text) && /\bconvert\(/.test(text),

  "it has such a function, and an ephemeralasnull that keeps what is known of an unknown, as Terraform's does": (row) =>
    row.terraform === ERROR &&
    OF_OPENTOFU.test(row.text) &&
    row.text.includes('ephemeralasnull(') &&
    row.ordo.replace(REFINEMENT, '') === row.tofu.replace(REFINEMENT, ''),

  'the peers unify the arms of a conditional, and then fail to convert to the type that they chose': ({ text }) =>
    text === '(alltrue([true, false]) ? tolist([]) : [["true", "a", "ab-c"], toset(["a", "1"])])["1"]',
};

/** Why ordo differs from both peers here, if it means to. */
export function reasonFor(row: Row, dir: string): string | undefined {
  return Object.entries(DIFFERENCES).find(([, applies]) => applies(row, dir))?.[0];
}
