import type { BackendBlock } from '../config/index.js';
import { decodeBody, functionScope, type Scope } from '../lang/index.js';
import { type BlockSchema, impliedType } from '../schema/index.js';
import {
  type Json,
  stringValue,
  tupleValue,
  unmarkDeep,
  type Value,
  ValueError,
  valueFromJson,
  valueKey,
} from '../value/index.js';

/** The settings that a `backend` block gives. Required ones may be missing, since `-backend-config` can supply them. */
export function declaredSettings({ body }: BackendBlock, schema: BlockSchema, scope?: Scope): Value {
  const attributes = new Map(
    [...schema.attributes].map(([name, a]) => [name, { ...a, required: false, optional: true }]),
  );
  const constants = functionScope({ get: () => undefined, names: () => [] });
  return unmarkDeep(decodeBody(body, { ...schema, attributes }, scope ?? constants));
}

/** Undefined if they do not fit. Settings that only another program knows are left out. */
export function recordedSettings(config: Json, schema: BlockSchema): Value | undefined {
  if (!(config instanceof Map)) return undefined;
  const known = [...config].filter(([name]) => schema.attributes.has(name) || schema.blocks.has(name));
  try {
    return valueFromJson(new Map(known), impliedType(schema));
  } catch (caught) {
    if (caught instanceof ValueError) return undefined;
    throw caught;
  }
}

function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** The peers' hash of a `backend` block. */
export function settingsHash(type: string, settings: Value): number {
  return crc32(Buffer.from(valueKey(tupleValue([stringValue(type), settings]))));
}
