import { isDeepStrictEqual } from 'node:util';
import { formatProvider } from '../addr/index.js';
import { parseJson, sameValue, typesEqual } from '../value/index.js';
import { formatChecks } from './checks.js';
import type { State, StoredInstance, StoredObject, StoredOutput } from './model.js';
import { formatRoster } from './roster.js';

const NOTHING: ReadonlyMap<string, never> = new Map<string, never>();

function sameEntries<T>(
  a: ReadonlyMap<string, T> = NOTHING,
  b: ReadonlyMap<string, T> = NOTHING,
  same: (a: T, b: T) => boolean = Object.is,
): boolean {
  if (a.size !== b.size) return false;
  for (const [key, value] of a) {
    const other = b.get(key);
    if (other === undefined || !same(value, other)) return false;
  }
  return true;
}

/** Spacing and escapes differ from one writer to the next. */
function sameJson(a: string | undefined, b: string | undefined): boolean {
  if (a === b) return true;
  if (a === undefined || b === undefined) return false;
  return isDeepStrictEqual(parseJson(a), parseJson(b));
}

function sameMembers<T>(a: readonly T[], b: readonly T[], key: (item: T) => string): boolean {
  if (a.length !== b.length) return false;
  if (a === b || a.every((item, i) => item === b[i])) return true;
  return isDeepStrictEqual(a.map(key).sort(), b.map(key).sort());
}

function sameObject(a: StoredObject | undefined, b: StoredObject | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  return (
    a.schemaVersion === b.schemaVersion &&
    !a.skipDestroy === !b.skipDestroy &&
    !a.tainted === !b.tainted &&
    !a.createBeforeDestroy === !b.createBeforeDestroy &&
    (a.private ?? '') === (b.private ?? '') &&
    (a.identitySchemaVersion ?? 0) === (b.identitySchemaVersion ?? 0) &&
    sameMembers(a.dependencies, b.dependencies, String) &&
    sameMembers(a.sensitivePaths, b.sensitivePaths, (path) => JSON.stringify(path)) &&
    sameEntries(a.flatAttributes, b.flatAttributes) &&
    a.unfinished === b.unfinished &&
    isDeepStrictEqual(a.owed, b.owed) &&
    sameJson(a.applied, b.applied) &&
    sameJson(a.identity, b.identity) &&
    sameJson(a.attributes, b.attributes)
  );
}

export function sameInstance(a: StoredInstance, b: StoredInstance): boolean {
  if (a === b) return true;
  return (
    formatProvider(a.provider) === formatProvider(b.provider) &&
    sameObject(a.current, b.current) &&
    sameEntries(a.deposed, b.deposed, sameObject)
  );
}

function sameOutput(a: StoredOutput, b: StoredOutput): boolean {
  return (
    a.sensitive === b.sensitive &&
    a.deprecated === b.deprecated &&
    typesEqual(a.value.type, b.value.type) &&
    sameValue(a.value, b.value)
  );
}

/** Whether two states say the same, whatever their lineage, serial and layout. */
export function sameContent(a: State, b: State): boolean {
  return (
    sameEntries(a.instances, b.instances, sameInstance) &&
    sameEntries(a.outputs, b.outputs, sameOutput) &&
    formatChecks(a.checks) === formatChecks(b.checks) &&
    (a.roster === b.roster || formatRoster(a.roster) === formatRoster(b.roster))
  );
}
