// Values as Terraform's JSON spells them: the known part, with trees of flags beside it.
import { type Json, type Value, valueToJson } from '../../value/index.js';
import { isSensitive } from '../diff/pairs.js';

/** An unknown is left out of an object, and is null in an array, where indexes matter. */
export function knownPart(value: Value): Json | undefined {
  if (value.kind === 'unknown') return undefined;
  if ('items' in value) return value.items.map((item) => knownPart(item) ?? null);
  if (!('entries' in value)) return valueToJson(value);
  const members = new Map<string, Json>();
  for (const [key, entry] of value.entries) if (entry.kind !== 'unknown') members.set(key, knownPart(entry)!);
  return members;
}

function flagsOf(value: Value, decide: (part: Value) => Json | undefined): Json {
  const decided = decide(value);
  if (decided !== undefined) return decided;
  if ('items' in value) return value.items.map((item) => flagsOf(item, decide));
  if (!('entries' in value)) return false;
  const members = new Map<string, Json>();
  for (const [key, entry] of value.entries) {
    const flags = flagsOf(entry, decide);
    if (flags !== false) members.set(key, flags);
  }
  return members;
}

export function unknownFlags(value: Value): Json {
  return flagsOf(value, (part) => part.kind === 'unknown' || undefined);
}

export function sensitiveFlags(value: Value): Json {
  return flagsOf(value, (part) => {
    if (isSensitive(part)) return true;
    if (part.kind !== 'unknown') return undefined;
    const { kind } = part.type;
    if (kind === 'list' || kind === 'set' || kind === 'tuple') return [];
    return kind === 'map' || kind === 'object' ? new Map() : false;
  });
}

/** Go leaves an empty collection out. */
export function unlessEmpty<T extends readonly unknown[] | ReadonlyMap<string, unknown>>(items: T): T | undefined {
  return ('size' in items ? items.size : items.length) > 0 ? items : undefined;
}
