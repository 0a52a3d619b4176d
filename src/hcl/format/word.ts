import type { TokenType } from '../scanner.js';

/** A token with its text. One that a rewrite made has no place in the source. */
export interface Word {
  readonly type: TokenType;
  readonly text: string;
  readonly start?: number;
}

/** 1 if the word opens a bracket, -1 if it closes one. */
export function bracketChange({ type }: Pick<Word, 'type'>): number {
  if (type === '{' || type === '[' || type === '(' || type === '${' || type === '%{') return 1;
  return type === '}' || type === ']' || type === ')' || type === 'closeSequence' ? -1 : 0;
}

export function endsLine({ type, text }: Word): boolean {
  return type === 'newline' || (type === 'comment' && text.endsWith('\n'));
}
