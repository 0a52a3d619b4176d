import { formatConfigResource, type InstanceAddr, type ProviderAddr } from '../addr/index.js';
import type { BlockSchema } from '../schema/index.js';
import type { Path, Value } from '../value/index.js';

export type Action = 'no-op' | 'create' | 'update' | 'replace' | 'delete' | 'read' | 'forget';

/** One object, and what the plan does to it, as rules see it. Objects that do not change are subjects too. */
export interface Subject {
  /** Its `objectId`. */
  readonly id: string;
  readonly addr: InstanceAddr;
  readonly deposed?: string;
  readonly provider: ProviderAddr;
  readonly action: Action;
  /** Refreshed; null for a create. Values carry their marks. */
  readonly before: Value;
  /** Planned; null for a delete. Its unknowns carry their `origin`. */
  readonly after: Value;
  /** The evaluated block, whose unknowns carry `origin` and `waits`. Absent if it has left the configuration. */
  readonly config?: Value;
  /** The dotted paths of attributes that its block is known not to set. It stands in for the schema, where an object is deleted. */
  readonly unset?: ReadonlySet<string>;
  /** Absent when there is no provider to ask. */
  readonly schema?: BlockSchema;
  readonly ignoreChanges?: readonly Path[] | 'all';
  /** Transitive, by the configuration, spelled as in a state. Instances of one block share the array. */
  readonly dependencies: readonly string[];
  /** Absent for a new object. */
  readonly storedDependencies?: readonly string[];
}

/** Whether `subject` refers to the block of `other`, however indirectly, or did when it was last applied. */
export function refersTo(subject: Subject, other: Subject): boolean {
  const block = formatConfigResource(other.addr);
  return subject.dependencies.includes(block) || subject.storedDependencies?.includes(block) === true;
}
