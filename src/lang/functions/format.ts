import {
  BOOL,
  checkCharacters,
  childrenOf,
  formatFloat,
  isInfinite,
  LimitError,
  lengthRange,
  listValue,
  NOT_NULL,
  NUMBER,
  type Num,
  quote,
  SizeTally,
  STRING,
  stringValue,
  toBigInt,
  unknownValue,
  type Value,
} from '../../value/index.js';
import { convertArgument, defineFunction, FunctionError } from '../function.js';
import {
  type Functions,
  hasKnownLength,
  isSequence,
  jsonText,
  numberOf,
  parameter,
  STRINGS,
  textOf,
  UNDECIDED,
} from './define.js';
import { countGraphemes, graphemes, safePrefix } from './unicode.js';

interface Verb {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
  /** Counts from 1, as the format itself is the call's argument 0. */
  readonly argument: number;
}

const VERB = /%(?:%|([0#+ -]*)([1-9]\d*)?(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-zA-Z]))?/g;
const MAX_WIDTH = 1_000_000;

function pad(text: string, { flags, width }: Verb): string {
  if (width === 0) return text;
  const padding = (flags.includes('0') ? '0' : ' ').repeat(Math.max(0, width - countGraphemes(text)));
  return flags.includes('-') ? text + padding : padding + text;
}

function signOf(negative: boolean, { flags }: Verb): string {
  return negative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
}

function align(text: string, { flags, width }: Verb): string {
  return flags.includes('-') ? text.padEnd(width) : text.padStart(width);
}

const RADIXES: Readonly<Record<string, readonly [number, string]>> = {
  b: [2, '0b'],
  o: [8, '0'],
  d: [10, ''],
  x: [16, '0x'],
  X: [16, '0x'],
};

function formatInteger(n: Num, verb: Verb): string {
  const { flags, width, precision, letter } = verb;
  const whole = toBigInt(n);
  if (whole === undefined) throw new FunctionError(`%${letter} needs a whole number`, verb.argument);
  if (whole === 0n && precision === 0) return '';
  const [radix, marker] = RADIXES[letter]!;
  const head = signOf(whole < 0n, verb) + (flags.includes('#') ? marker : '');
  const least = precision ?? (flags.includes('0') && !flags.includes('-') ? width - head.length : 0);
  const text = align(head + (whole < 0n ? -whole : whole).toString(radix).padStart(least, '0'), verb);
  return letter === 'X' ? text.toUpperCase() : text;
}

function formatFraction(n: Num, verb: Verb): string {
  const { flags, width, precision, letter } = verb;
  const style = letter.toLowerCase() as 'e' | 'f' | 'g';
  const text = formatFloat(n, style, precision ?? (style === 'g' ? undefined : 6));
  const sign = n === Infinity ? (flags.includes(' ') ? ' ' : '+') : signOf(text.startsWith('-'), verb);
  const digits = text.replace(/^[+-]/, '').replace('e', letter === style ? 'e' : 'E');
  return align(
    sign + (flags.includes('0') && !isInfinite(n) ? digits.padStart(width - sign.length, '0') : digits),
    verb,
  );
}

function formatPlain(value: Value, verb: Verb): string {
  if (!verb.flags.includes('#') && value.kind === 'string') return value.value;
  if (!verb.flags.includes('#') && value.kind === 'number') return formatFloat(value.value, 'g');
  return jsonText(value);
}

function formatVerb(value: Value, verb: Verb): string {
  const { letter, argument, precision } = verb;
  if (letter === 'v') return pad(formatPlain(value, verb), verb);
  if (value.kind === 'null') throw new FunctionError(`%${letter} cannot format a null`, argument);
  if (letter === 't') return formatPlain(convertArgument(value, BOOL, argument), verb);
  if ('bodxX'.includes(letter)) return formatInteger(numberOf(convertArgument(value, NUMBER, argument)), verb);
  if ('eEfgG'.includes(letter)) return formatFraction(numberOf(convertArgument(value, NUMBER, argument)), verb);
  if (letter !== 's' && letter !== 'q') throw new FunctionError(`there is no verb ${quote(`%${letter}`)}`, 0);
  const whole = textOf(convertArgument(value, STRING, argument));
  const text = precision ? graphemes(whole).slice(0, precision).join('') : whole;
  return pad(letter === 'q' ? jsonText(stringValue(text)) : text, verb);
}

function render(template: string, values: readonly Value[]): string {
  let argument = 0;
  let highest = 0;
  let length = 0;
  const text = template.replace(VERB, (all, flags = '', width = 0, places, index, letter, offset) => {
    if (all === '%%') return '%';
    if (!letter) throw new FunctionError(`the % at offset ${offset} begins no verb; write %% for a percent sign`, 0);
    argument = index ? Number(index) : argument + 1;
    highest = Math.max(highest, argument);
    const value = values[argument - 1];
    if (!value) throw new FunctionError(`not enough arguments: there is none for ${quote(all)}`, 0);
    if (Number(width) > MAX_WIDTH || Number(places) > MAX_WIDTH) {
      throw new LimitError(`have a width or precision of more than ${MAX_WIDTH}`);
    }
    const precision = places === undefined ? undefined : Number(places);
    const piece = formatVerb(value, { flags, width: Number(width), precision, letter, argument });
    length += piece.length;
    checkCharacters(length);
    return piece;
  });
  if (highest < values.length) throw new FunctionError('too many arguments: no verb uses this one', highest + 1);
  return text;
}

function format([template, ...values]: readonly Value[]): Value {
  const text = textOf(template);
  if (values.every((value) => value.known)) return stringValue(render(text, values));
  const prefix = safePrefix(text.slice(0, Math.max(0, text.indexOf('%'))));
  return unknownValue(STRING, prefix ? { prefix } : undefined);
}

function formatList([template, ...values]: readonly Value[]): Value {
  const isList = (value: Value): boolean => isSequence(value.type) && value.kind !== 'null';
  let length: number | undefined;
  for (const [i, value] of values.entries()) {
    if (!isList(value) || (value.type.kind !== 'tuple' && !hasKnownLength(value))) continue;
    length ??= lengthRange(value)[0];
    if (length !== lengthRange(value)[0]) throw new FunctionError('all the lists must have the same length', i + 1);
  }
  const undecided = (value: Value): boolean =>
    (isList(value) || value.type.kind === 'dynamic') && !hasKnownLength(value);
  if (values.some(undecided)) return unknownValue(STRINGS);
  const size = new SizeTally();
  const lines = Array.from({ length: length ?? 1 }, (_, i) => {
    const row = values.map((value) => (isList(value) ? childrenOf(value)[i]! : value));
    return row.every((value) => value.known)
      ? size.add(stringValue(render(textOf(template), row)))
      : unknownValue(STRING, NOT_NULL);
  });
  return listValue(lines, STRING);
}

const signature = {
  parameters: [parameter('format', STRING)],
  variadic: parameter('args', undefined, UNDECIDED),
  notNull: true,
};

export const formatFunctions: Functions = {
  format: defineFunction({ ...signature, returns: STRING, run: format }),
  formatlist: defineFunction({ ...signature, returns: STRINGS, run: formatList }),
};
