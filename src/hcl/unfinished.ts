import { diagnosticsOf } from '../diag/index.js';
import { bracketChange } from './format/word.js';
import { Scanner } from './scanner.js';
import { wholeFile } from './source.js';

/** Whether typed input, which ends in a line ending, still has a bracket or a heredoc open. */
export function isUnfinished(text: string): boolean {
  const scanner = new Scanner(wholeFile({ name: 'input', text }), 'code');
  let open = 0;
  try {
    for (let token = scanner.next(); token.type !== 'end'; token = scanner.next()) open += bracketChange(token);
    return open > 0;
  } catch (caught) {
    // A quoted string cannot go on to the next line, and fails under another name.
    return diagnosticsOf(caught)[0]!.summary.startsWith('Unterminated');
  }
}
