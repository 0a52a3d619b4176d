// One description of each object serves both older providers: a field says what each of them calls it.
import { type Attribute, type BlockSchema, blockOf, impliedType } from '../../schema/index.js';
import {
  BOOL,
  boolValue,
  fromFloat,
  listOf,
  listValue,
  mapOf,
  mapValue,
  NUMBER,
  nullValue,
  numberValue,
  objectValue,
  STRING,
  stringValue,
  type Type,
  toFloat,
  unknownValue,
  type Value,
} from '../../value/index.js';

/** Whose attribute names to use: those of fly-apps/fly, or of its fork andrewbaxter/fly. */
export type Dialect = 'original' | 'fork';

export interface Field {
  /** Fields stand for a list of objects. */
  readonly type: keyof typeof TYPES | Fields;
  /** `either` is optional, and computed if it is not set. */
  readonly use: 'required' | 'optional' | 'computed' | 'either';
  readonly default?: string | boolean;
  /** Its name in fly-apps/fly, if that differs. */
  readonly original?: string;
  /** In the other dialect it does not exist, and reads as null. */
  readonly only?: Dialect;
  readonly sensitive?: boolean;
  readonly deprecated?: boolean;
}

export type Fields = Readonly<Record<string, Field>>;

/** Values by field, as plain JavaScript. `undefined` is a value that is not known yet. */
export type Plain = Readonly<Record<string, unknown>>;

/** An object of which any part may not be known yet. */
export type Draft<T> = T extends object ? { readonly [K in keyof T]: Draft<T[K]> | undefined } : T;

const TYPES = { string: STRING, number: NUMBER, bool: BOOL, strings: listOf(STRING), map: mapOf(STRING) };

export function fieldsIn(dialect: Dialect, fields: Fields): { key: string; name: string; field: Field }[] {
  return Object.entries(fields)
    .filter(([, field]) => (field.only ?? dialect) === dialect)
    .map(([key, field]) => ({ key, name: (dialect === 'original' && field.original) || key, field }));
}

function attributeOf(dialect: Dialect, { type, use, sensitive, deprecated }: Field): Attribute {
  const flags = {
    required: use === 'required',
    optional: use === 'optional' || use === 'either',
    computed: use === 'computed' || use === 'either',
    sensitive,
    deprecated,
  };
  if (typeof type === 'string') return { ...flags, type: TYPES[type] };
  const block = schemaOf(dialect, type);
  return { ...flags, type: listOf(impliedType(block)), nested: { nesting: 'list', block } };
}

export function schemaOf(dialect: Dialect, fields: Fields): BlockSchema {
  const attributes = fieldsIn(dialect, fields).map(({ name, field }) => [name, attributeOf(dialect, field)]);
  return blockOf(Object.fromEntries(attributes));
}

/** Takes the names of either dialect, so that a state can pass from one provider to the other. */
export function toPlain(fields: Fields, value: Value): Plain {
  const entries = 'entries' in value ? value.entries : undefined;
  const members = Object.entries(fields).map(([key, field]) => {
    const member = entries?.get(key) ?? entries?.get(field.original ?? key);
    return [key, member ? plainOf(field.type, member) : null];
  });
  return Object.fromEntries(members);
}

function plainOf(type: Field['type'], value: Value): unknown {
  switch (value.kind) {
    case 'unknown':
      return undefined;
    case 'null':
      return null;
    case 'number':
      return toFloat(value.value);
    case 'string':
    case 'bool':
      return value.value;
    case 'map':
    case 'object':
      if (typeof type !== 'string') return toPlain(type, value);
      return Object.fromEntries([...value.entries].map(([key, item]) => [key, plainOf(type, item)]));
    default:
      return value.items.map((item) => plainOf(type, item));
  }
}

export function toValue(dialect: Dialect, fields: Fields, type: Type, plain: unknown): Value {
  if (plain === undefined) return unknownValue(type);
  if (plain === null) return nullValue(type);
  switch (type.kind) {
    case 'object':
      return objectValue(
        fieldsIn(dialect, fields).map(({ key, name, field }) => {
          const inner = typeof field.type === 'string' ? {} : field.type;
          return [name, toValue(dialect, inner, type.attributes.get(name)!, (plain as Plain)[key])];
        }),
      );
    case 'list':
      return listValue(
        (plain as unknown[]).map((item) => toValue(dialect, fields, type.element, item)),
        type.element,
      );
    case 'map':
      return mapValue(
        Object.entries(plain as Plain).map(([key, item]) => [key, toValue(dialect, {}, type.element, item)]),
        type.element,
      );
    case 'number':
      return numberValue(fromFloat(Number(plain)));
    case 'bool':
      return boolValue(plain === true);
    default:
      return stringValue(String(plain));
  }
}
