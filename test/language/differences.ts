// The ways in which ordo means to differ from both peers. docs/compatibility.md lists the same.
import { textOf } from '../../src/diag/index.js';
import { parseExpression } from '../../src/hcl/index.js';
import { childrenOf as operandsOf } from '../../src/hcl/uses.js';
import { FunctionError } from '../../src/lang/function.js';
import {
  childrenOf,
  convert,
  equals,
  mapChildren,
  numberValue,
  objectValue,
  parseNumber,
  STRING,
  setOf,
  stringValue,
  toBigInt,
  tupleValue,
  typesEqual,
  unmark,
  withMarks,
} from '../../src/value/index.js';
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

/** Holds if ordo gives a peer's very answer once `faulty` has rewritten each `==` and `!=`. It gets the answer for each side. */
function withFaultyComparison(faulty: (written: string, sides: string[], operator: string) => string) {
  return (row: Row, dir: string) => {
    const visit = (expr): string => {
      let written = textOf(expr.range);
      for (const operand of operandsOf(expr)) written = written.replace(textOf(operand.range), () => visit(operand));
      if (expr.kind !== 'binary' || !/^[=!]=$/.test(expr.rest[0].operator)) return written;
      const sides = [expr.first, expr.rest[0].operand].map(({ range }) => textOf(range));
      return faulty(written, askOrdo(dir, sides), expr.rest[0].operator);
    };
    const [imitation] = askOrdo(dir, [visit(parseExpression({ name: 'generated', text: row.text }))]);
    return somePeer(row, (answer) => answer === imitation);
  };
}

function bitsOf(ipv6: string): bigint {
  const [head, tail = []] = ipv6.split('::').map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`);
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const MARKED_UNKNOWN = new RegExp(String.raw`sensitive\((unknown<[^>]*>\((?:${QUOTED}|[^")])*\))\)`, 'g');
const REFINEMENT = new RegExp(String.raw`(?<=unknown<[^>]*>\()(?:${QUOTED}|[^")])*`, 'g');
const OF_OPENTOFU = /\b(base64gunzip|cidrcontains|urldecode)\(/;
const PREFIX = new RegExp(String.raw`(?<=unknown<string>\(not null)(?: (${QUOTED}))?`, 'g');

const prefixesIn = (answer: string) => [...answer.matchAll(PREFIX)].map(([, quoted = '""']) => quoted.slice(1, -1));
const marksIn = (answer: string) => answer.split('sensitive(').length;
const isSensitiveInPart = (answer: string) => marksIn(answer) > 1 && !answer.startsWith('sensitive(');

/** By the reason for each. */
const DIFFERENCES: Record<string, (row: Row, dir: string) => boolean> = {
  'cidrsubnets divides a /0 network, where the peers find no room': withFault('cidrsubnets', (args, call) =>
    args.length > 1 && args.every((arg) => arg.known) && /\/0$/.test(args[0].value) ? refuse() : call(args),
  ),

  'a set takes 0 and -0 for one element, where the peers keep both': withFault('toset', (args, call) => {
    const set = call(args);
    const holds = (zero: number) => childrenOf(args[0]).some(({ value }) => Object.is(value, zero));
    if (!holds(0) || !holds(-0)) return set;
    return { ...set, items: set.items.flatMap((item) => (item.value === 0 ? [item, item] : [item])) };
  }),

  'flatten waits for a sensitive unknown that may be a list, which the peers take for one element': withFault(
    'flatten',
    ([list], call) => {
      const isHidden = (item) => item.kind === 'unknown' && item.type.kind === 'dynamic' && item.marks;
      // No generated object has this attribute.
      const wrap = (item) => (isHidden(item) ? objectValue([['wrapped', item]]) : mapChildren(item, wrap));
      const unwrap = (item) => item.entries?.get('wrapped') ?? mapChildren(item, unwrap);
      return unwrap(call([mapChildren(list, wrap)]));
    },
  ),

  'a set that holds an unknown converts to a list of strings, which the peers fail at unless it has strings': (
    row,
    dir,
  ) => {
    // The set is converted if it makes no difference to do so at once.
    let hasSuchSet = false;
    const isConverted = withFault('toset', (args, call) => {
      const set = call(args);
      if (set.kind !== 'set' || set.known || !['number', 'bool'].includes(set.type.element.kind)) return set;
      hasSuchSet = true;
      return convert(set, setOf(STRING));
    })({ ...row, tofu: row.ordo, terraform: row.ordo }, dir);
    return hasSuchSet && isConverted && row.tofu === ERROR && row.terraform === ERROR;
  },

  'such a set converts to a list of another type inside a set, which the peers fail at too': withFault(
    'toset',
    ([items], call) => {
      const set = call([items]);
      const { kind, element } = set.type.element ?? {};
      const isConverted = (item) => item.kind === 'set' && !item.known && !typesEqual(item.type.element, element);
      return kind === 'list' && childrenOf(items).some(isConverted) ? refuse() : set;
    },
  ),

  'cidrhost refuses a host number of more than 64 bits that does not fit, where the peers leave the network': withFault(
    'cidrhost',
    ([prefix, host], call) => {
      const number = host.kind === 'number' && prefix.known ? toBigInt(host.value) : undefined;
      if (number === undefined || number < 2n ** 64n) return call([prefix, host]);
      const network = bitsOf(call([prefix, numberValue(0)]).value);
      return call([stringValue('::/0'), numberValue(parseNumber(`${network | number}`))]);
    },
  ),

  'formatlist keeps its lists in step after an unknown element, where the peers let the later ones lag': withFault(
    'formatlist',
    ([format, ...args], call) => {
      const queues = args.map((arg) => ('items' in arg ? [...arg.items] : undefined));
      const rows = Array.from({ length: queues.find(Boolean)?.length ?? 0 }, () => {
        let stopped = false;
        return queues.map((queue) => {
          const item = stopped ? queue?.[0] : queue?.shift();
          stopped ||= item?.known === false;
          return item;
        });
      });
      return call([
        format,
        ...args.map((arg, i) => (queues[i] ? withMarks(tupleValue(rows.map((row) => row[i])), arg.marks) : arg)),
      ]);
    },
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
      // The peers find nothing at all once the search for a key comes to an unknown.
      const firstHit = (key) => childrenOf(search).find((item) => equals(item, key).value !== false);
      const hits = childrenOf(keys).flatMap((key) => firstHit(key) ?? []);
      const known = tupleValue(hits.every((item) => item.known) ? hits : []);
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

  'yamldecode refuses a character that may be text or a line break, which the peers take for a break': (row, dir) => {
    let hasOne = false;
    withFault('yamldecode', (args, call) => {
      hasOne ||= /[\x85\u2028\u2029]/.test(args[0]?.value);
      return call(args);
    })(row, dir);
    return hasOne && row.ordo === ERROR;
  },

  "a comparison with null ignores a sensitive part, as in releases that are newer than the lab's": withFaultyComparison(
    (written, sides) =>
      sides.some((side) => side.startsWith('null')) && sides.some(isSensitiveInPart)
        ? `sensitive(${written})`
        : written,
  ),

  'an unknown number may turn out infinite, which the peers rule out': withFaultyComparison(
    (written, sides, operator) =>
      sides.some((side) => /^[+-]?Inf/.test(side)) && sides.some((side) => side.startsWith('unknown<number>'))
        ? `${operator === '!='}`
        : written,
  ),

  'an unknown stays sensitive, where the peers mark it only once it is known': (row) =>
    somePeer(
      row,
      (answer) =>
        marksIn(row.ordo) > marksIn(answer) &&
        row.ordo.replace(MARKED_UNKNOWN, '$1') === answer.replace(MARKED_UNKNOWN, '$1'),
    ),

  'such an unknown makes the result of coalesce sensitive': (row, dir) =>
    row.text.includes('[sensitive(') &&
    withFault('coalesce', (args, call) => call(args.map((arg) => (arg.kind === 'unknown' ? unmark(arg) : arg))))(
      row,
      dir,
    ),

  'the known start of an unknown string goes on past a line break': (row) =>
    somePeer(row, (answer) => {
      const theirs = prefixesIn(answer);
      const isLonger = (own: string, i: number) =>
        own === theirs[i] || (own.startsWith(theirs[i]) && /\\[nr]/.test(own.slice(theirs[i].length)));
      return row.ordo.replace(PREFIX, '') === answer.replace(PREFIX, '') && prefixesIn(row.ordo).every(isLonger);
    }),

  'such a longer start gives the string a greater least length': withFault('length', ([value], call) => {
    const prefix = value.refinement?.prefix?.replace(/[\r\n][\s\S]*/, '');
    return call([prefix === undefined ? value : { ...value, refinement: { ...value.refinement, prefix } }]);
  }),

  'coalesce refuses an argument that does not convert, which the peers pass over': withFault(
    'coalesce',
    (args, call) => {
      try {
        return call(args);
      } catch (caught) {
        const others = args.filter((_, i) => i !== caught.argument);
        return withMarks(call(others), args[caught.argument]?.deepMarks ?? 0);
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
