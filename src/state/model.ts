import type { InstanceAddr, ProviderAddr } from '../addr/index.js';
import type { Path, Value } from '../value/index.js';

/** Fields of the file that ordo does not know, as JSON text by name. They survive a rewrite. */
export type UnknownFields = ReadonlyMap<string, string>;

/** One remote object. Its attributes stay JSON text, since only its provider can say what they mean. */
export interface StoredObject {
  readonly schemaVersion: number;
  readonly attributes?: string;
  /** In place of `attributes`, in states from before Terraform 0.12. */
  readonly flatAttributes?: ReadonlyMap<string, string>;
  readonly tainted?: boolean;
  /** Base64. */
  readonly private?: string;
  readonly identity?: string;
  readonly identitySchemaVersion?: number;
  readonly sensitivePaths: readonly Path[];
  /** Sorted and transitive, spelled by `formatConfigResource`. */
  readonly dependencies: readonly string[];
  readonly createBeforeDestroy?: boolean;
  /** Its block had `destroy = false`. As in OpenTofu, that outlasts the block. */
  readonly skipDestroy?: boolean;
  /** ordo's own: some attributes as they were when the configuration was last applied, as JSON text. */
  readonly applied?: string;
  /** ordo's own: a change to this member of a roll has begun, and was not seen to end well. */
  readonly unfinished?: string;
  /** ordo's own: why it was to be replaced in a stage that has not run yet. */
  readonly owed?: readonly string[];
  readonly unknownFields?: UnknownFields;
}

/** Immutable: a change to an instance puts a new one into the state. */
export interface StoredInstance {
  readonly addr: InstanceAddr;
  readonly provider: ProviderAddr;
  readonly current?: StoredObject;
  /** Objects that a create-first replacement has not deleted yet, by a key of 8 hex digits. */
  readonly deposed?: ReadonlyMap<string, StoredObject>;
}

export interface StoredOutput {
  /** Unmarked and wholly known. */
  readonly value: Value;
  readonly sensitive: boolean;
  /** The message of the block's `deprecated`, which OpenTofu shows to those who read this state. Never empty. */
  readonly deprecated?: string;
}

export type CheckStatus = 'pass' | 'fail' | 'error' | 'unknown';

/** The outcome of the conditions of one block, for each of its instances. */
export interface CheckResult {
  readonly kind: 'resource' | 'output' | 'check' | 'var';
  readonly address: string;
  readonly status: CheckStatus;
  readonly objects: readonly {
    readonly address: string;
    readonly status: CheckStatus;
    readonly messages: readonly string[];
  }[];
}

/** A member of a rolling group, or something that belongs to one, that may be missing. See roster.ts. */
export interface RosterEntry {
  readonly addr: InstanceAddr;
  /** The member, if this is not the member itself. */
  readonly partOf?: InstanceAddr;
  /** A digest of each key that the member had. */
  readonly groups: readonly string[];
}

/** By `formatInstance`. */
export type Roster = ReadonlyMap<string, RosterEntry>;

/** Plain data. `lineage` is empty and `serial` 0 for a state that has never been written. */
export interface State {
  lineage: string;
  serial: number;
  /** By `formatInstance`. */
  readonly instances: Map<string, StoredInstance>;
  readonly outputs: Map<string, StoredOutput>;
  checks: readonly CheckResult[];
  /** ordo's own. */
  roster?: Roster;
  readonly unknownFields?: UnknownFields;
  /** The unknown fields of resources, by `formatResource`, and of outputs, by name. */
  readonly resourceFields?: ReadonlyMap<string, UnknownFields>;
  readonly outputFields?: ReadonlyMap<string, UnknownFields>;
}

export function emptyState(): State {
  return { lineage: '', serial: 0, instances: new Map(), outputs: new Map(), checks: [] };
}

/** A copy whose instances and outputs can be changed without touching the original. */
export function copyState(state: State): State {
  return { ...state, instances: new Map(state.instances), outputs: new Map(state.outputs) };
}

export function objectOf(instance: StoredInstance | undefined, deposed?: string): StoredObject | undefined {
  return deposed ? instance?.deposed?.get(deposed) : instance?.current;
}

/** The instance with one of its objects set or removed; undefined if it then holds none. */
export function withObject(
  instance: StoredInstance,
  object: StoredObject | undefined,
  deposed?: string,
): StoredInstance | undefined {
  const { addr, provider } = instance;
  let changed: StoredInstance = instance.deposed
    ? { ...instance, current: object }
    : { addr, provider, current: object };
  if (deposed) {
    const others = new Map(instance.deposed);
    if (object) others.set(deposed, object);
    else others.delete(deposed);
    changed = { ...instance, deposed: others.size > 0 ? others : undefined };
  }
  return changed.current || changed.deposed?.size ? changed : undefined;
}

export function putInstance(state: State, address: string, instance: StoredInstance | undefined): void {
  if (instance) state.instances.set(address, instance);
  else state.instances.delete(address);
}
