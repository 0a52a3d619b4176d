import type { Range } from '../diag/index.js';
import type { Body } from '../hcl/index.js';
import { type BlockSchema, emptyValue, impliedType, nestedType, noBlocks } from '../schema/index.js';
import {
  checkSize,
  DYNAMIC,
  describeType,
  hasDynamic,
  inheritWaits,
  isPrimitive,
  joinWaits,
  listValue,
  type MappingValue,
  mapChildren,
  mapValue,
  nullValue,
  objectValue,
  SizeTally,
  setOf,
  setValue,
  tupleValue,
  typedObject,
  UNKNOWN,
  unknownValue,
  type Value,
  waitsOf,
  withMarks,
  withoutOptional,
} from '../value/index.js';
import { compute } from './evaluate.js';
import { Evaluation, objectKey, pending } from './evaluation.js';
import { iterate } from './for.js';
import { type BlockGroup, type DynamicBlock, type Layout, layoutOf } from './layout.js';
import { placed } from './limits.js';
import { bind, type Scope } from './scope.js';

/** The object that a body describes, with `dynamic` blocks expanded and marks kept. Throws `DiagnosticError`. */
export function decodeBody(body: Body, schema: BlockSchema, scope: Scope): Value {
  const run = new Evaluation(compute);
  try {
    const value = run.finish(decode(body, schema, scope, run));
    checkSize(value);
    return value;
  } catch (caught) {
    throw placed(caught, body.range, 'This block');
  }
}

/**
 * A `tentative` body is the content of a `dynamic` block that may turn out to have no elements. Its shape must be
 * right, but its arguments are evaluated only to learn what they wait for, and their mistakes do not count yet.
 */
function decode(body: Body, schema: BlockSchema, scope: Scope, run: Evaluation, tentative = false): Value {
  let layout: Layout;
  try {
    layout = layoutOf(body, schema);
  } catch (caught) {
    run.absorb(caught);
    return emptyValue(schema);
  }
  const entries = new Map((emptyValue(schema) as MappingValue).entries);
  for (const argument of layout.arguments) {
    const value = tentative
      ? run.attempt(() => decodeArgument(argument, scope, run)).value
      : decodeArgument(argument, scope, run);
    entries.set(argument.name, value);
  }
  for (const group of layout.groups) entries.set(group.name, decodeGroup(group, body.range, scope, run, tentative));
  return typedObject(impliedType(schema), entries);
}

function decodeArgument({ name, expr, type }: Layout['arguments'][number], scope: Scope, run: Evaluation): Value {
  const given = run.compute(expr, scope);
  const subject = `Inappropriate value for "${name}"`;
  const value = run.convert(given, type, 'Incorrect attribute value type', subject, expr.range);
  return value ? inheritWaits(value, [given]) : unknownValue(withoutOptional(type));
}

interface Decoded {
  readonly value: Value;
  readonly label?: string;
  readonly range: Range;
  /** The unknown that keeps it open how many blocks this stands for. */
  readonly undecided?: Value;
}

function decodeGroup(group: BlockGroup, parent: Range, scope: Scope, run: Evaluation, tentative: boolean): Value {
  const schema = group.nested.block;
  const blocks = group.written.flatMap((block): Decoded[] =>
    block.kind === 'dynamic'
      ? expand(block, schema, scope, run, tentative)
      : [{ value: decode(block.body, schema, scope, run, tentative), label: block.label, range: block.range }],
  );
  if (blocks.some((block) => block.undecided)) return unknownBlocks(group, blocks);
  checkCount(group, blocks, parent, run);
  if (blocks.length > 0) return collect(group, blocks, run);
  const none = noBlocks(group.nested);
  return group.attribute ? nullValue(none.type) : none;
}

function expand(
  block: DynamicBlock,
  schema: BlockSchema,
  scope: Scope,
  run: Evaluation,
  tentative: boolean,
): Decoded[] {
  const { range } = block;
  const collection = run.compute(block.forEach, scope);
  const blocks: Decoded[] = [];
  const size = new SizeTally();
  const isIndexed = collection.kind === 'list' || collection.kind === 'tuple';
  const generate = (key: Value, item: Value, undecided?: Value): void => {
    // The peers leave these unmarked, and so show a secret that a nested block takes from them. An index is none.
    const iterator = objectValue([
      ['key', isIndexed ? key : withMarks(key, collection.marks)],
      ['value', withMarks(item, collection.marks)],
    ]);
    const inner = bind(scope, new Map([[block.iterator, iterator]]));
    const label = block.label && objectKey(block.label, inner, run);
    const content = decode(block.body, schema, inner, run, tentative || undecided !== undefined);
    const value = markArguments(size.add(content), block, schema, collection);
    if (label && label.kind !== 'string') blocks.push({ value, range, undecided: undecided ?? label });
    else blocks.push({ value: withMarks(value, label?.marks ?? 0), label: label?.value, range, undecided });
  };
  if (collection.kind === 'null' || isPrimitive(collection.type)) {
    const found = collection.kind === 'null' ? 'null' : `a ${describeType(collection.type)}`;
    const detail = `for_each needs a collection, but this is ${found}. For no blocks, give an empty list.`;
    generate(UNKNOWN, UNKNOWN, run.report('Invalid dynamic for_each value', detail, block.forEach.range));
  } else if (collection.kind === 'unknown') generate(UNKNOWN, UNKNOWN, collection);
  else iterate(collection, run, generate);
  return blocks;
}

/** As with the peers, the marks of a `for_each` go to the arguments written in its content, but not to nested blocks. */
function markArguments(value: Value, { body }: DynamicBlock, schema: BlockSchema, { marks }: Value): Value {
  if (!marks || value === emptyValue(schema)) return value;
  const written = new Set(layoutOf(body, schema).arguments.map(({ name }) => name));
  return mapChildren(value, (child, name) => (written.has(String(name)) ? withMarks(child, marks) : child));
}

function unknownBlocks({ nested }: BlockGroup, blocks: readonly Decoded[]): Value {
  const inputs = blocks.flatMap(({ value, undecided }) => (undecided ? [value, undecided] : [value]));
  const waits = joinWaits(inputs.map(waitsOf));
  const marks = blocks.reduce((all, { undecided }) => all | (undecided?.marks ?? 0), 0);
  const member = impliedType(nested.block);
  const untyped = (nested.nesting === 'list' || nested.nesting === 'map') && hasDynamic(member);
  return pending(unknownValue(untyped ? DYNAMIC : nestedType(nested.nesting, member)), waits, marks);
}

function checkCount({ name, nested }: BlockGroup, blocks: readonly Decoded[], parent: Range, run: Evaluation): void {
  const single = nested.nesting === 'single' || nested.nesting === 'group';
  const most = single ? 1 : nested.maxItems || Number.POSITIVE_INFINITY;
  const least = nested.minItems ?? 0;
  const amount = (n: number): string => (n === 1 ? `one "${name}" block is` : `${n} "${name}" blocks are`);
  if (blocks.length < least) {
    run.report(
      single ? `Missing ${name} block` : `Insufficient ${name} blocks`,
      `At least ${amount(least)} required.`,
      parent,
    );
  } else if (blocks.length > most) {
    const summary = single ? `Duplicate ${name} block` : `Too many ${name} blocks`;
    run.report(summary, `No more than ${amount(most)} allowed.`, blocks[most]!.range);
  }
}

/** Blocks with a dynamic attribute may differ in type, so their list is a tuple and their map an object. */
function collect({ name, nested }: BlockGroup, blocks: readonly Decoded[], run: Evaluation): Value {
  const values = blocks.map(({ value }) => value);
  if (nested.nesting === 'single' || nested.nesting === 'group') return values[0]!;
  const member = impliedType(nested.block);
  const mixed = hasDynamic(member);
  if (nested.nesting === 'list') return mixed ? tupleValue(values) : listValue(values);
  if (nested.nesting === 'set') {
    if (!mixed) return setValue(values);
    const summary = `Inconsistent argument types in ${name} blocks`;
    return run.convert(tupleValue(values), setOf(member), summary, 'They must agree', blocks[0]!.range) ?? UNKNOWN;
  }
  const entries = new Map<string, Value>();
  for (const { label = '', value, range } of blocks) {
    if (entries.has(label))
      run.report(`Duplicate ${name} block`, `Two have the label ${run.show(label, value.marks)}.`, range);
    entries.set(label, value);
  }
  return mixed ? objectValue(entries) : mapValue(entries);
}
