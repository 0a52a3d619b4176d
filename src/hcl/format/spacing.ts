import type { TokenType } from '../scanner.js';
import { bracketChange, type Word } from './word.js';

const TIGHT_BEFORE = new Set<TokenType>(['newline', '.', ',', '...']);
const TEMPLATE_BEFORE = new Set<TokenType>(['text', 'closeQuote', 'closeHeredoc']);
const TEMPLATE_AFTER = new Set<TokenType>(['text', 'openQuote', 'openHeredoc']);

/** After these, a minus negates rather than subtracts. */
// biome-ignore format: a table
const STARTS_OPERAND = new Set<TokenType>([
  '(', '{', '[', '=', ':', ',', '?', '+', '-', '*', '/', '%', '==', '!=', '<', '<=', '>', '>=', '&&', '||', '!',
]);

/** Whether a space goes between `left` and `right`. The order of the rules matters. */
export function spaced(before: Word | undefined, left: Word, right: Word): boolean {
  const [a, b] = [left.type, right.type];
  if (TIGHT_BEFORE.has(b) || a === '.') return false;
  if ((a === 'name' && (b === '(' || b === '::')) || (a === '::' && b === 'name')) return false;
  if (a === ',') return true;
  if (TEMPLATE_AFTER.has(a) || TEMPLATE_BEFORE.has(b)) return false;
  if (a === 'name' && left.text === 'in' && before?.type === 'name') return true;
  if (b === '[' && (a === 'name' || a === 'number' || bracketChange(left) < 0)) return false;
  if (a === '!') return false;
  if (a === '-') return before !== undefined && !STARTS_OPERAND.has(before.type);
  if (a === '{' || b === '}') return !(a === '{' && b === '}');
  if ((opensSequence(a) && b === '{') || (a === '}' && b === 'closeSequence')) return true;
  if (a === 'closeSequence' && opensSequence(b)) return false;
  return bracketChange(left) <= 0 && bracketChange(right) >= 0;
}

function opensSequence(type: TokenType): boolean {
  return type === '${' || type === '%{';
}
