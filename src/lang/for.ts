import type { Expr, ExprOf } from '../hcl/index.js';
import {
  BOOL,
  describeType,
  isPrimitive,
  type Marks,
  numberValue,
  objectValue,
  SizeTally,
  type StringValue,
  stringValue,
  TRUE,
  tupleValue,
  UNKNOWN,
  type Value,
  withMarks,
} from '../value/index.js';
import { asObjectKey, type Evaluation, pending, waitsOfUses } from './evaluation.js';
import { bind, type Scope } from './scope.js';

/** Calls `visit` with each key and element. The key of a set's element is the element. */
export function iterate(collection: Value, run: Evaluation, visit: (key: Value, item: Value) => void): void {
  const outer = run.iterating;
  run.iterating |= collection.marks;
  if ('entries' in collection) {
    run.work += collection.entries.size;
    for (const [key, item] of collection.entries) visit(stringValue(key), item);
  } else if ('items' in collection) {
    run.work += collection.items.length;
    for (const [i, item] of collection.items.entries()) visit(collection.kind === 'set' ? item : numberValue(i), item);
  }
  run.iterating = outer;
}

export function forExpression(expr: ExprOf<'for'>, scope: Scope, run: Evaluation): Value {
  const collection = run.compute(expr.collection, scope);
  const { range } = expr.collection;
  if (collection.kind === 'null') {
    return run.report('Iteration over null value', 'The collection of this "for" is null.', range);
  }
  if (isPrimitive(collection.type)) {
    const detail = `A "for" needs a collection, but this is a ${describeType(collection.type)}.`;
    return run.report('Iteration over non-iterable value', detail, range);
  }
  const { value, marks } = loop(expr, collection, scope, run);
  return value ? withMarks(value, marks) : pending(UNKNOWN, waitsOfUses(expr, scope, run), marks);
}

/** There is no value if a key or a condition is unknown. */
function loop(expr: ExprOf<'for'>, collection: Value, scope: Scope, run: Evaluation): { value?: Value; marks: Marks } {
  let { marks } = collection;
  if (collection.type.kind === 'dynamic') return { marks: 0 };
  const names = new Map<string, Value>();
  const inner = bind(scope, names);
  const enter = (key: Value, item: Value): void => {
    if (expr.keyName !== undefined) names.set(expr.keyName, key);
    names.set(expr.valueName, item);
  };
  if (expr.condition) {
    // A condition that cannot work is an error even if the collection is empty.
    const before = run.problems.length;
    enter(UNKNOWN, UNKNOWN);
    const trial = filter(expr.condition, inner, run);
    if (run.problems.length > before) return { marks };
    if (collection.kind === 'unknown') marks |= trial.marks;
  }
  if (collection.kind === 'unknown') return { marks };
  const items: Value[] = [];
  const groups = new Map<string, Value[]>();
  const size = new SizeTally();
  let decided = true;
  iterate(collection, run, (position, item) => {
    enter(position, item);
    const include = expr.condition ? filter(expr.condition, inner, run) : TRUE;
    marks |= include.marks;
    decided &&= include.kind === 'bool';
    if (include.kind !== 'bool' || !include.value) return;
    const key = expr.key && itemKey(expr.key, inner, run, decided);
    marks |= key?.marks ?? 0;
    if (!key) items.push(size.add(run.compute(expr.value, inner)));
    else if (key.kind === 'string')
      addEntry(groups, size.add(key), size.add(run.compute(expr.value, inner)), expr, run);
    else decided = false;
  });
  if (!decided) return { marks };
  if (!expr.key) return { value: tupleValue(items), marks };
  const entries = [...groups].map(([key, group]) => [key, expr.group ? tupleValue(group) : group[0]!] as const);
  return { value: objectValue(entries), marks };
}

/** As with the peers, an unknown key is not judged yet, nor any that follows an undecided item. */
function itemKey(expr: Expr, scope: Scope, run: Evaluation, decided: boolean): Value {
  const key = run.compute(expr, scope);
  const isInvalid = key.kind === 'null' || !(isPrimitive(key.type) || key.type.kind === 'dynamic');
  if (isInvalid && (key.kind === 'unknown' || !decided))
    return withMarks(UNKNOWN, key.kind === 'unknown' ? key.marks : 0);
  return asObjectKey(key, expr, run);
}

function addEntry(
  groups: Map<string, Value[]>,
  key: StringValue,
  value: Value,
  expr: ExprOf<'for'>,
  run: Evaluation,
): void {
  const group = groups.get(key.value);
  if (!group) groups.set(key.value, [value]);
  else if (expr.group) group.push(value);
  else {
    const detail = `Two items have the key ${run.show(key.value, key.marks)}. To group items by key, write ... after the value.`;
    run.report('Duplicate object key', detail, expr.key!.range);
  }
}

/** A bool, or else an unknown. */
function filter(condition: Expr, scope: Scope, run: Evaluation): Value {
  const summary = "Invalid 'for' condition";
  const value = run.compute(condition, scope);
  if (value.kind === 'null') return run.report(summary, 'It must be true or false, but is null.', condition.range);
  return run.convert(value, BOOL, summary, 'It must be true or false', condition.range) ?? UNKNOWN;
}
