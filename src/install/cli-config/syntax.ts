// The CLI configuration is written in the first version of HCL, which the parser in src/hcl must refuse:
// names may be quoted, items may share a line, and there are no expressions. Its JSON form is a subset of that.
import { fail, type Range, type SourceFile } from '../../diag/index.js';

export type Setting = string | boolean | { readonly list: readonly Setting[] } | { readonly items: readonly Item[] };

/** `a "b" { … }` is read as `a = { b = { … } }`. Names may repeat, and their order counts. */
export interface Item {
  readonly name: string;
  readonly value: Setting;
  readonly range: Range;
}

interface Token {
  readonly text: string;
  readonly range: Range;
}

const SKIPPED = /(?:\s+|(?:#|\/\/).*|\/\*[\s\S]*?\*\/)*/y;
const TOKEN = /"(?:[^"\\\n]|\\.)*"|[\w.+-]+|[{}[\]=:,]|$/y;
const MAX_DEPTH = 32;

/** Gives no source line, since it may hold a token. */
export function invalid(detail: string, { file, start }: Range): never {
  const line = file.text.slice(0, start).split('\n').length;
  return fail('Invalid CLI configuration', `${file.name}, line ${line}: ${detail}`);
}

/** In reverse, so that `pop` takes the next. The last has no text. */
function scan(file: SourceFile): Token[] {
  const tokens: Token[] = [];
  for (let end = 0; tokens.at(-1)?.text !== ''; ) {
    SKIPPED.lastIndex = end;
    const start = end + SKIPPED.exec(file.text)![0].length;
    TOKEN.lastIndex = start;
    const text = TOKEN.exec(file.text)?.[0];
    if (text === undefined) invalid('there is a stray character, or a quote is not closed.', { file, start, end });
    end = start + text.length;
    tokens.push({ text, range: { file, start, end } });
  }
  return tokens.reverse();
}

function take(tokens: Token[], ...texts: string[]): boolean {
  return texts.includes(tokens.at(-1)!.text) && tokens.pop() !== undefined;
}

function isWord(token: Token): boolean {
  return /^["\w.+-]/.test(token.text);
}

function word(tokens: Token[], expected: string): string {
  const token = tokens.at(-1)!;
  if (!isWord(token)) invalid(`expected ${expected}, but found ${token.text || 'the end of the file'}.`, token.range);
  tokens.pop();
  try {
    return token.text.startsWith('"') ? JSON.parse(token.text) : token.text;
  } catch {
    return invalid('a string has an unknown escape. Write each backslash twice.', token.range);
  }
}

function value(tokens: Token[], depth: number): Setting {
  if (take(tokens, '{')) return { items: items(tokens, '}', depth + 1) };
  if (take(tokens, 'true')) return true;
  if (take(tokens, 'false')) return false;
  if (depth > MAX_DEPTH || !take(tokens, '[')) return word(tokens, 'a value');
  const list: Setting[] = [];
  for (; !take(tokens, ']'); take(tokens, ',')) list.push(value(tokens, depth + 1));
  return { list };
}

function item(tokens: Token[], depth: number): Item {
  const { range } = tokens.at(-1)!;
  if (depth > MAX_DEPTH) invalid('blocks are nested too deeply.', range);
  const name = word(tokens, 'a name');
  if (isWord(tokens.at(-1)!)) return { name, range, value: { items: [item(tokens, depth + 1)] } };
  if (!take(tokens, '=', ':') && tokens.at(-1)!.text !== '{') invalid('expected "=" or "{" after a name.', range);
  return { name, range, value: value(tokens, depth) };
}

function items(tokens: Token[], closer: string, depth: number): Item[] {
  const found: Item[] = [];
  for (; tokens.at(-1)!.text !== closer; take(tokens, ',')) found.push(item(tokens, depth));
  if (closer) tokens.pop();
  return found;
}

export function parseSettings(file: SourceFile): Item[] {
  const tokens = scan(file);
  return items(tokens, take(tokens, '{') ? '}' : '', 0);
}

/** The bodies of a block. JSON writes repeated blocks as a list. */
export function bodiesOf({ name, value, range }: Item): (readonly Item[])[] {
  return (typeof value === 'object' && 'list' in value ? value.list : [value]).map((body) =>
    typeof body === 'object' && 'items' in body ? body.items : invalid(`"${name}" must be a block.`, range),
  );
}

export function childrenOf(block: Item): Item[] {
  return bodiesOf(block).flat();
}

export function stringOf({ name, value, range }: Item): string {
  return typeof value === 'string' ? value : invalid(`"${name}" must be a string.`, range);
}

export function stringsOf(setting: Item): string[] {
  const { name, value, range } = setting;
  if (typeof value !== 'object' || !('list' in value)) invalid(`"${name}" must be a list of strings.`, range);
  return value.list.map((each) => stringOf({ ...setting, value: each }));
}
