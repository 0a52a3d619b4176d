// The rewrites of older spellings: `"${x}"`, quoted types and unquoted labels.
import { quoteString } from '../render.js';
import type { Argument, Block, NativeBody } from '../syntax.js';
import { bracketChange, endsLine, type Word } from './word.js';

/** Replaces the words that start within `start` and `end`. */
interface Edit {
  readonly start: number;
  readonly end: number;
  rewrite(words: readonly Word[]): readonly Word[];
}

export function modernize(words: readonly Word[], body: NativeBody): Word[] {
  const result: Word[] = [];
  let at = 0;
  for (const { start, end, rewrite } of editsIn(body, []).sort((a, b) => a.start - b.start)) {
    while (words[at]!.start! < start) result.push(words[at++]!);
    const from = at;
    while (at < words.length && words[at]!.start! < end) at++;
    for (const word of rewrite(words.slice(from, at))) result.push(word);
  }
  return result.concat(words.slice(at));
}

function editsIn(body: NativeBody, within: readonly string[]): Edit[] {
  const isVariable = within.length === 1 && within[0] === 'variable';
  const args = [...body.arguments.values()].map((argument) =>
    valueEdit(argument, isVariable && argument.name === 'type' ? modernType : unwrapped),
  );
  const blocks = body.blocks.flatMap((block) => [
    labelEdit(block),
    ...editsIn(block.body as NativeBody, [...within, block.type]),
  ]);
  return args.concat(blocks);
}

function valueEdit({ range }: Argument, change: Edit['rewrite']): Edit {
  const rewrite = (words: readonly Word[]): Word[] => {
    const equals = words.findIndex(({ type }) => type === '=');
    const value = words.findIndex(({ type }, i) => i > equals && type !== 'comment');
    return words.slice(0, value).concat(change(words.slice(value)));
  };
  return { start: range.start, end: range.end, rewrite };
}

/** As with the peers, comments among the labels are lost. */
function labelEdit({ labels, range }: Block): Edit {
  return { start: range.start, end: range.end, rewrite: ([type]) => [type!, ...labels.flatMap(quoted)] };
}

function quoted(text: string): Word[] {
  return [
    { type: 'openQuote', text: '"' },
    { type: 'text', text: quoteString(text).slice(1, -1) },
    { type: 'closeQuote', text: '"' },
  ];
}

const OPEN: Word = { type: '(', text: '(' };
const CLOSE: Word = { type: ')', text: ')' };

/** `"${x}"` becomes `x`, in parentheses if it has several lines. */
function unwrapped(words: readonly Word[]): readonly Word[] {
  const ends = [words[0], words[1], words.at(-2), words.at(-1)].map((word) => word?.type).join(' ');
  if (ends !== 'openQuote ${ closeSequence closeQuote') return words;
  const inside = words.slice(2, -2);
  let quotes = 0;
  for (const { type } of inside) {
    if (type === 'openQuote') quotes++;
    else if (type === 'closeQuote') quotes--;
    else if (quotes === 0 && (type === '${' || type === 'closeSequence')) return words;
  }
  const isCode = ({ type }: Word): boolean => type !== 'newline';
  const code = inside.slice(inside.findIndex(isCode), inside.findLastIndex(isCode) + 1);
  const enclosed = code[0]?.type === '(' && code.at(-1)?.type === ')';
  return (code.every(isCode) || enclosed) && !breaksLine(code) ? code : [OPEN, ...code, CLOSE];
}

/** Whether a line ends outside all brackets. The peers miss some such cases, and write a file that does not parse. */
function breaksLine(code: readonly Word[]): boolean {
  let open = 0;
  for (const word of code.slice(0, -1)) {
    open += bracketChange(word);
    if (open === 0 && endsLine(word)) return true;
  }
  return false;
}

const OLD_TYPES = new Map(
  Object.entries({
    list: ['list', 'any'],
    map: ['map', 'any'],
    set: ['set', 'any'],
    '"string"': ['string'],
    '"list"': ['list', 'string'],
    '"map"': ['map', 'string'],
  }),
);

function modernType(words: readonly Word[]): readonly Word[] {
  const names = OLD_TYPES.get(words.map(({ text }) => text).join('')) ?? [];
  const [kind, element] = names.map((text): Word => ({ type: 'name', text }));
  if (!kind) return words;
  return element ? [kind, OPEN, element, CLOSE] : [kind];
}
