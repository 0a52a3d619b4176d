import type { Expr } from '../hcl/index.js';
import {
  checkCharacters,
  childrenOf,
  inheritWaits,
  type Marks,
  NOT_NULL,
  normalize,
  STRING,
  stringValue,
  unknownValue,
  type Value,
  withMarks,
} from '../value/index.js';
import type { Evaluation } from './evaluation.js';
import { safePrefix } from './functions/unicode.js';
import type { Scope } from './scope.js';

const SUMMARY = 'Invalid template interpolation value';

/** As much of an unknown string's beginning as the peers keep. */
const LONGEST_PREFIX = 128;

export function template(parts: readonly Expr[], scope: Scope, run: Evaluation): Value {
  const unknowns: Value[] = [];
  let text = '';
  let marks: Marks = 0;
  for (const part of parts) {
    const value = run.compute(part, scope);
    if (value.kind !== 'null') marks |= value.marks;
    if (value.kind === 'unknown') unknowns.push(value);
    else if (value.kind === 'null') run.report(SUMMARY, 'This is null, which cannot be part of a string.', part.range);
    else {
      const piece = run.convert(value, STRING, SUMMARY, 'This cannot be part of a string', part.range);
      if (piece?.kind !== 'string' || unknowns.length > 0) continue;
      checkCharacters(text.length + piece.value.length);
      text += piece.value;
    }
  }
  if (unknowns.length === 0) return withMarks(stringValue(text), marks);
  const prefix = safePrefix(normalize(text.slice(0, LONGEST_PREFIX)));
  return withMarks(inheritWaits(unknownValue(STRING, prefix ? { ...NOT_NULL, prefix } : NOT_NULL), unknowns), marks);
}

/** The strings that a `%{ for }` yielded, as one. */
export function join(pieces: Value): Value {
  if (pieces.kind === 'unknown') return inheritWaits(unknownValue(STRING), [pieces]);
  if (!pieces.known) return withMarks(inheritWaits(unknownValue(STRING), [pieces]), pieces.marks);
  const texts = childrenOf(pieces).map((piece) => (piece.kind === 'string' ? piece.value : ''));
  return withMarks(stringValue(texts.join('')), pieces.deepMarks);
}
