// Functions that cut, join and rearrange sequences. Elements pass through as they are, marks and origin included.
import {
  type CollectionType,
  childrenOf,
  DYNAMIC,
  lengthRange,
  listOf,
  listValue,
  type Marks,
  memberTypes,
  NUMBER,
  nullValue,
  type Type,
  tupleOf,
  tupleValue,
  UNKNOWN,
  unify,
  unknownValue,
  type Value,
  valueKey,
  withMarks,
} from '../../value/index.js';
import { convertArgument, defineFunction, FunctionError } from '../function.js';
import {
  type Functions,
  hasKnownLength,
  integerAt,
  isSequence,
  MARKED,
  numberParameter,
  parameter,
  STRINGS,
  textOf,
} from './define.js';

/** A list if `type` is one, and otherwise a tuple. */
export function sequenceOf(type: Type, items: readonly Value[]): Value {
  return type.kind === 'list' ? listValue(items, type.element) : tupleValue(items);
}

export function checkOrdered({ type }: Value, argument: number): void {
  if (type.kind === 'list' || type.kind === 'tuple') return;
  const hint = type.kind === 'set' ? '; a set has no order, so pass it through tolist first' : '';
  throw new FunctionError(`a list or tuple is required${hint}`, argument);
}

export function checkSequence({ type }: Value, argument: number): void {
  if (!isSequence(type)) throw new FunctionError('a list, set or tuple is required', argument);
}

function wrappedIndex(args: readonly Value[]): number {
  const index = integerAt(args, 1);
  const [length] = lengthRange(args[0]!);
  if (length === 0) throw new FunctionError('cannot take an element of an empty list', 0);
  return ((index % length) + length) % length;
}

const element = defineFunction({
  parameters: [parameter('list', DYNAMIC, MARKED), numberParameter('index')],
  returns(args) {
    const [list, index] = args as [Value, Value];
    checkOrdered(list, 0);
    if (list.type.kind === 'list') return list.type.element;
    return index.known ? memberTypes(list.type)[wrappedIndex(args)]! : DYNAMIC;
  },
  run: (args) => withMarks(childrenOf(args[0]!)[wrappedIndex(args)]!, args[0]!.marks),
});

function sliceBounds(args: readonly Value[]): (number | undefined)[] {
  const list = args[0]!;
  const length = list.kind === 'unknown' && list.type.kind === 'list' ? Infinity : lengthRange(list)[0];
  const [start, end] = [1, 2].map((i) => {
    const bound = args[i]!.known ? integerAt(args, i) : undefined;
    if (bound === undefined || (bound >= 0 && bound <= length)) return bound;
    throw new FunctionError('the index must be from zero to the length of the list', i);
  });
  if ((start ?? 0) > (end ?? Infinity)) throw new FunctionError('the start must not be after the end', 1);
  return [start, end];
}

const slice = defineFunction({
  parameters: [parameter('list', DYNAMIC, MARKED), numberParameter('start_index'), numberParameter('end_index')],
  returns(args) {
    const { type } = args[0]!;
    checkOrdered(args[0]!, 0);
    const bounds = sliceBounds(args);
    if (type.kind === 'list') return type;
    return bounds.includes(undefined) ? DYNAMIC : tupleOf(memberTypes(type).slice(...bounds));
  },
  notNull: true,
  run: (args, type) => withMarks(sequenceOf(type, childrenOf(args[0]!).slice(...sliceBounds(args))), args[0]!.marks),
});

export function ownMarks(values: readonly Value[]): Marks {
  return values.reduce((marks, value) => marks | value.marks, 0);
}

const concat = defineFunction({
  parameters: [],
  variadic: parameter('seqs', DYNAMIC, MARKED),
  returns(args) {
    if (args.length === 0) throw new FunctionError('at least one argument is required');
    const common = args.every((arg) => arg.type.kind === 'list') && unify(args.map((arg) => arg.type));
    if (common) return common;
    for (const [i, arg] of args.entries()) {
      checkOrdered(arg, i);
      if (arg.kind === 'unknown' && arg.type.kind === 'list') return DYNAMIC;
    }
    return tupleOf(
      args.flatMap((arg) => (arg.kind === 'list' ? arg.items.map((item) => item.type) : memberTypes(arg.type))),
    );
  },
  notNull: true,
  run(args, type) {
    const parts = type.kind === 'list' ? args.map((arg, i) => convertArgument(arg, type, i)) : args;
    return withMarks(sequenceOf(type, parts.flatMap(childrenOf)), ownMarks(args));
  },
});

function flatten([list]: readonly Value[]): Value {
  const items: Value[] = [];
  let marks = 0;
  let known = true;
  const visit = (value: Value): void => {
    const mayBeSequence = isSequence(value.type) || value.type.kind === 'dynamic';
    if (value.kind === 'null' || !mayBeSequence) return void items.push(value);
    marks |= value.marks;
    known &&= hasKnownLength(value);
    for (const item of childrenOf(value)) visit(item);
  };
  checkSequence(list!, 0);
  visit(list!);
  return withMarks(known ? tupleValue(items) : UNKNOWN, marks);
}

function chunk(args: readonly Value[]): Value {
  const list = args[0]!;
  const items = childrenOf(list);
  const size = integerAt(args, 1) || items.length;
  if (size < 0) throw new FunctionError('the size must not be negative', 1);
  const chunks: Value[] = [];
  for (let at = 0; at < items.length; at += size) chunks.push(sequenceOf(list.type, items.slice(at, at + size)));
  return withMarks(listValue(chunks, list.type), ownMarks(args));
}

const reverse = defineFunction({
  parameters: [parameter('list', DYNAMIC, MARKED)],
  returns([list]) {
    checkSequence(list!, 0);
    const { type } = list!;
    return type.kind === 'tuple' ? tupleOf(type.elements.toReversed()) : listOf((type as CollectionType).element);
  },
  notNull: true,
  run: ([list], type) => withMarks(sequenceOf(type, childrenOf(list!).toReversed()), list!.marks),
});

const AT_MOST_ONE = 'a list, set or tuple with at most one element is required';

const one = defineFunction({
  parameters: [parameter('list')],
  returns([list]) {
    const members = memberTypes(list!.type);
    if (!isSequence(list!.type) || members.length > 1) throw new FunctionError(AT_MOST_ONE, 0);
    return members[0] ?? DYNAMIC;
  },
  run([list], type) {
    if (!hasKnownLength(list!)) return unknownValue(type);
    const items = childrenOf(list!);
    if (items.length > 1) throw new FunctionError(AT_MOST_ONE, 0);
    return items[0] ?? nullValue(type);
  },
});

function filtered(list: Value, keep: (item: Value) => boolean): Value {
  return list.known ? sequenceOf(list.type, childrenOf(list).filter(keep)) : unknownValue(list.type);
}

export const listFunctions: Functions = {
  element,
  slice,
  concat,
  reverse,
  one,
  flatten: defineFunction({
    parameters: [parameter('list', DYNAMIC, MARKED)],
    returns: DYNAMIC,
    run: flatten,
  }),
  chunklist: defineFunction({
    parameters: [parameter('list', listOf(DYNAMIC), MARKED), parameter('size', NUMBER, MARKED)],
    returns: ([list]) => listOf(list!.type),
    notNull: true,
    run: chunk,
  }),
  compact: defineFunction({
    parameters: [parameter('list', STRINGS)],
    returns: STRINGS,
    notNull: true,
    run: ([list]) => filtered(list!, (item) => item.kind !== 'null' && textOf(item) !== ''),
  }),
  distinct: defineFunction({
    parameters: [parameter('list', listOf(DYNAMIC))],
    returns: ([list]) => list!.type,
    notNull: true,
    run([list]) {
      const seen = new Set<string>();
      return filtered(list!, (item) => seen.size < seen.add(valueKey(item)).size);
    },
  }),
};
