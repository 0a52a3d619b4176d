// Indentation and alignment. Line breaks are never added or removed.
import { spaced } from './spacing.js';
import { bracketChange, endsLine, type Word } from './word.js';

/** `text` grows by the other two, once they are aligned with those of the neighbouring lines. */
interface Line {
  text: string;
  readonly assignment?: string;
  readonly comment?: string;
}

export function layOut(words: readonly Word[]): string {
  const open: number[] = [];
  const lines = splitLines(words).map((line) => cells(line, indentOf(line, open)));
  align(lines, 'assignment');
  align(lines, 'comment');
  return lines.map((line) => line.text).join('');
}

/** A heredoc counts as part of the line that opens it. */
function splitLines(words: readonly Word[]): Word[][] {
  const lines: Word[][] = [[]];
  for (const word of words) {
    lines.at(-1)!.push(word);
    if (endsLine(word)) lines.push([]);
  }
  return lines.filter((line) => line.length > 0);
}

function netBrackets(words: readonly Word[]): number {
  return words.reduce((sum, word) => sum + bracketChange(word), 0);
}

/** Where the line's `= value` starts, unless the value goes on to other lines. */
function assignmentAt(line: readonly Word[]): number {
  const at = line.findIndex(({ type }, i) => i > 0 && type === '=');
  return at > 0 && netBrackets(line.slice(at)) === 0 ? at : line.length;
}

/** `open` holds, for each level of indentation, how many brackets its line left open. */
function indentOf(line: readonly Word[], open: number[]): number {
  if (line[0]!.type === 'newline') return 0;
  const lead = line.slice(0, assignmentAt(line));
  const heredoc = lead.findIndex(({ type }) => type === 'openHeredoc');
  let net = netBrackets(heredoc < 0 ? lead : lead.slice(0, heredoc));
  if (net > 0) return open.push(net) - 1;
  while (net < 0 && open.length > 0) {
    net += open.pop()!;
    if (net > 0) open.push(net);
  }
  return open.length;
}

function cells(line: readonly Word[], indent: number): Line {
  const comment = line.length > 1 && line.at(-1)!.type === 'comment' ? line.at(-1)!.text : undefined;
  const code = comment === undefined ? line : line.slice(0, -1);
  const at = assignmentAt(code);
  const assignment = at < code.length ? join(code.slice(at)) : undefined;
  return { text: '  '.repeat(indent) + join(code.slice(0, at)), assignment, comment };
}

function join(words: readonly Word[]): string {
  return words
    .map((word, i) => (i > 0 && spaced(words[i - 2], words[i - 1]!, word) ? ` ${word.text}` : word.text))
    .join('');
}

/** Appends a cell to each line that has it, in one column for each run of such lines. */
function align(lines: readonly Line[], cell: 'assignment' | 'comment'): void {
  for (let start = 0; start < lines.length; start++) {
    let end = start;
    while (lines[end]?.[cell] !== undefined) end++;
    const run = lines.slice(start, end);
    const widths = run.map((line) => widthOf(line.text));
    const column = widths.reduce((a, b) => Math.max(a, b), 0) + 1;
    for (const [i, line] of run.entries()) line.text += ' '.repeat(column - widths[i]!) + line[cell];
    start = end;
  }
}

let segmenter: Intl.Segmenter | undefined;

/** In graphemes. Each run of other characters than ASCII is counted with the one before it, which it may join. */
function widthOf(text: string): number {
  let width = text.length;
  for (const [run] of text.matchAll(/[ -~]?[^\t -~]{1,256}/gu)) {
    segmenter ??= new Intl.Segmenter();
    width += [...segmenter.segment(run)].length - run.length;
  }
  return width;
}
