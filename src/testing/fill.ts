// Makes up the attributes that a provider would compute.
import { createHash } from 'node:crypto';
import { convertAt } from '../config/index.js';
import { fail, type Range } from '../diag/index.js';
import { type Attribute, type BlockSchema, mapEntries, mapMembers, nestedIn } from '../schema/index.js';
import {
  FALSE,
  formatPath,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  objectValue,
  type Path,
  setValue,
  stringValue,
  type Type,
  tupleValue,
  unknownValue,
  type Value,
} from '../value/index.js';

/** The values that a test gives for one object. */
export interface Filling {
  readonly values?: Value;
  readonly range?: Range;
  /** Made-up strings follow from it, so that the apply gets the ones that the plan showed. */
  readonly seed: string;
}

const LETTERS = 'abcdefghijklmnopqrstuvwxyz0123456789';

function madeUp(type: Type, path: Path, seed: string): Value {
  switch (type.kind) {
    case 'string': {
      const bytes = createHash('sha256')
        .update(seed + formatPath(path))
        .digest()
        .subarray(0, 8);
      return stringValue(Array.from(bytes, (byte) => LETTERS[byte % LETTERS.length]).join(''));
    }
    case 'number':
      return numberValue(0);
    case 'bool':
      return FALSE;
    case 'list':
      return listValue([], type.element);
    case 'set':
      return setValue([], type.element);
    case 'map':
      return mapValue([], type.element);
    case 'object':
      return objectValue([...type.attributes].map(([name, inner]) => [name, madeUp(inner, [...path, name], seed)]));
    default:
      return nullValue(type);
  }
}

/** `given`, with whatever its objects lack made up. */
function completed(given: Value | undefined, type: Type, path: Path, seed: string): Value {
  if (!given) return madeUp(type, path, seed);
  if (type.kind === 'object' && 'entries' in given) {
    return objectValue(
      [...type.attributes].map(([name, inner]) => [
        name,
        completed(given.entries.get(name), inner, [...path, name], seed),
      ]),
    );
  }
  if (!('element' in type)) return given;
  const member = (value: Value, key: string | number): Value =>
    completed(value, type.element, [...path, { key }], seed);
  if ('items' in given) return tupleValue(given.items.map(member));
  return 'entries' in given ? objectValue([...given.entries].map(([key, each]) => [key, member(each, key)])) : given;
}

type Choose = (attribute: Attribute, value: Value, given: Value | undefined, path: Path) => Value | undefined;

/** Replaces the computed attributes for which `choose` has a value. One given object serves all members of a nested block. */
function mapComputed(block: BlockSchema, object: Value, given: Value | undefined, path: Path, choose: Choose): Value {
  return mapEntries(object, (value, name) => {
    const [attribute, nested] = [block.attributes.get(name), nestedIn(block, name)];
    const own = given && 'entries' in given ? given.entries.get(name) : undefined;
    const chosen = attribute?.computed && choose(attribute, value, own, [...path, name]);
    if (chosen || !nested) return chosen || value;
    return mapMembers(nested.nesting, value, (member, key = 0) => {
      const forMember = own && 'items' in own ? own.items[Number(key)] : own;
      return mapComputed(nested.block, member, forMember, [...path, name, { key }], choose);
    });
  });
}

export function withUnknowns(block: BlockSchema, object: Value): Value {
  return mapComputed(block, object, undefined, [], ({ type }, value) =>
    value.kind === 'null' ? unknownValue(type) : undefined,
  );
}

/** Fills in the computed attributes that are `blank`. What the configuration sets stays. */
export function filled(
  block: BlockSchema,
  object: Value,
  blank: 'null' | 'unknown',
  { values, range, seed }: Filling,
): Value {
  if (values && values.kind !== 'null' && !('entries' in values)) {
    fail('Invalid mock values', 'This must be an object, with a value for each attribute.', range);
  }
  return mapComputed(block, object, values, [], ({ type, nested }, value, given, path) => {
    if (value.kind !== blank) return undefined;
    // An object is a pattern for the members of a nested collection, and this one has none.
    const pattern = given?.kind === 'object' && (nested?.nesting === 'list' || nested?.nesting === 'set');
    const what = `Unsuitable value for ${formatPath(path).slice(1)}`;
    return convertAt(
      completed(pattern ? undefined : given, type, path, seed),
      type,
      'Failed to compute attribute',
      what,
      range,
    );
  });
}
