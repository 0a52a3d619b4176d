// The patterns of `fileset`: *, **, ?, [class] and {one,other}. JavaScript's glob libraries give more characters a meaning.
import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import { quote } from '../../value/index.js';
import { FunctionError } from '../function.js';

const MAX_ALTERNATIVES = 10_000;
const INNERMOST_BRACES = /(?<!\\)\{((?:[^{}\\]|\\.)*)\}/s;
const TOKEN = /\\(.)|\[([!^]?)((?:[^\]\\]|\\.)+)\]|\*+|./gsu;

function alternatives(pattern: string): Set<string> {
  const found = new Set([pattern]);
  for (const text of found) {
    const braces = INNERMOST_BRACES.exec(text);
    if (!braces) continue;
    found.delete(text);
    const [before, after] = [text.slice(0, braces.index), text.slice(braces.index + braces[0].length)];
    for (const choice of braces[1]!.split(/(?<!\\),/)) found.add(before + choice + after);
    if (found.size > MAX_ALTERNATIVES) throw new FunctionError('the pattern has too many alternatives', 1);
  }
  return found;
}

function literal(character: string): string {
  return `\\u{${character.codePointAt(0)!.toString(16)}}`;
}

function compile(segment: string): RegExp {
  const source = segment.replace(TOKEN, (token, escaped?: string, negated?: string, members?: string) => {
    if (members !== undefined) {
      const inner = members.replace(/\\(.)|[^-]/gsu, (member, bare?: string) => literal(bare ?? member));
      return `[${negated ? '^' : ''}${inner}]`;
    }
    // An unclosed group makes the expression invalid, as the pattern is.
    if ('[{\\'.includes(token)) return '(';
    return token === '?' ? '.' : token[0] === '*' ? '.*' : literal(escaped ?? token);
  });
  try {
    return new RegExp(`^${source}$`, 'su');
  } catch {
    throw new FunctionError(`${quote(segment)} is not a valid pattern`, 1);
  }
}

/** What cannot be read is passed over, as it is by the peers. */
function quietly<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function statsOf(path: string): Stats | undefined {
  return quietly(() => statSync(path, { throwIfNoEntry: false }));
}

function namesIn(folder: string): string[] {
  return quietly(() => readdirSync(folder)) ?? [];
}

/** The folder and all below it. Links are followed, but not round in a circle. */
function* foldersUnder(folder: string, ancestors: readonly string[] = []): Generator<string> {
  if (!statsOf(folder)?.isDirectory()) return;
  const real = realpathSync(folder);
  if (ancestors.includes(real)) return;
  yield folder;
  for (const name of namesIn(folder)) yield* foldersUnder(join(folder, name), [...ancestors, real]);
}

function descend(paths: readonly string[], segment: string): string[] {
  if (segment === '**') return [...new Set(paths.flatMap((path) => [...foldersUnder(path)]))];
  if (!/[*?[{\\]/.test(segment)) return paths.map((path) => join(path, segment));
  const pattern = compile(segment);
  return paths.flatMap((path) => namesIn(path).flatMap((name) => (pattern.test(name) ? [join(path, name)] : [])));
}

/** The regular files that match, relative to `root` and with forward slashes. */
export function glob(root: string, pattern: string): string[] {
  return [...alternatives(pattern)]
    .flatMap((text) => {
      const segments = posix.normalize(text).split('/').filter(Boolean);
      return (segments.at(-1) === '**' ? [...segments, '*'] : segments).reduce(descend, [root]);
    })
    .filter((path) => statsOf(path)?.isFile())
    .map((path) => relative(root, path).replaceAll(sep, '/'));
}
