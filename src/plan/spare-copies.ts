// Copies that a stopped apply made without learning their ids, and that the refresh of their source has found.
//
// Each enters the state as a tainted, deposed object at its source's address, as if that apply had recorded it and then
// given it up. So the plan shows its delete, whatever has become of the configuration.
import { createHash } from 'node:crypto';
import { type Site, storeObject } from '../engine/index.js';
import type { Copy } from '../plugin/index.js';
import { hasObjectWithId, idOf, putInstance, type State, type StoredObject, withObject } from '../state/index.js';
import { attribute } from '../value/index.js';
import type { Loaded, Pass } from './pass.js';

function isBeingImported({ entries }: Pass, id: string): boolean {
  return [...entries.values()].some(({ loaded }) => {
    const imported = loaded?.importing && attribute(loaded.current.value, 'id');
    return imported?.kind === 'string' && imported.value === id;
  });
}

/** It is the same in every pass, and tells a spare from any other deposed object. */
function deposedKeyOf(id: string): string {
  return createHash('sha256').update(id).digest('hex').slice(0, 8);
}

/** Undefined for any object that is no spare. */
function spareId(stored: StoredObject, deposed: string | undefined): string | undefined {
  const id = deposed === undefined ? undefined : idOf(stored);
  return id !== undefined && deposed === deposedKeyOf(id) ? id : undefined;
}

function isCurrentIn({ instances }: State, id: string): boolean {
  return [...instances.values()].some(({ current }) => idOf(current) === id);
}

/** A spare that an earlier run has stored, and that the user has imported since or imports now. It must not be deleted. */
export function isImportedSpare(pass: Pass, stored: StoredObject, deposed: string | undefined): boolean {
  const id = spareId(stored, deposed);
  return id !== undefined && (isBeingImported(pass, id) || isCurrentIn(pass.moves.state, id));
}

/** No state may have an object both as imported and as a spare, since another engine would delete it. */
export function dropImportedSpares(state: State): void {
  for (const [address, { deposed = [] }] of state.instances) {
    for (const [key, stored] of deposed) {
      const id = spareId(stored, key);
      if (id !== undefined && isCurrentIn(state, id))
        putInstance(state, address, withObject(state.instances.get(address)!, undefined, key));
    }
  }
}

/** By deposed key: those that nothing tracks yet. */
export function untrackedSpares(pass: Pass, site: Site, source: Loaded | undefined): [string, StoredObject][] {
  return (source?.current.spares ?? [])
    .filter(({ id }) => !hasObjectWithId(pass.moves.state, id) && !isBeingImported(pass, id))
    .map(({ id, ...spare }) => [
      deposedKeyOf(id),
      storeObject(site.schema, spare, { tainted: true, dependencies: source?.stored?.dependencies }),
    ]);
}

/** Tells the plan that the spare's delete loses no data. */
export function spareOf(source: Loaded | undefined): Copy | undefined {
  const id = source?.current.spares?.[0]?.id;
  return id === undefined ? undefined : { id, status: 'unused' };
}
