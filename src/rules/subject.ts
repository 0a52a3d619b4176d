import type { InstanceAddr, ProviderAddr } from '../addr/index.js';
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
  /** As the state had it before the refresh. Absent if there was no drift. */
  readonly stored?: Value;
  /** The evaluated block, whose unknowns carry `origin` and `waits`. Absent if it has left the configuration. */
  readonly config?: Value;
  /** Absent when there is no provider to ask. */
  readonly schema?: BlockSchema;
  readonly ignoreChanges?: readonly Path[] | 'all';
}
