import type { ProviderSource } from '../addr/index.js';
import type { Config } from '../config/index.js';
import { fail } from '../diag/index.js';
import type { ProviderFactory } from '../provider/index.js';
import type { Pack } from './rules.js';

export interface ProviderPackage {
  /** As the lock file spells it. */
  readonly source: ProviderSource;
  readonly start: ProviderFactory;
}

/** What validate, plan and apply are given. `E` is the events that the phase emits. */
export interface Engine<E> {
  readonly config: Config;
  /** The project's folder, and the one in which the user started. Both are absolute. */
  readonly dir: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly workspace: string;
  readonly parallelism: number;
  readonly signal?: AbortSignal;
  provider(source: ProviderSource): Promise<ProviderPackage>;
  /** The built-in rules for a provider. */
  pack(source: ProviderSource): Pack | undefined;
  emit(event: E): void;
}

export function checkAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) fail('Operation interrupted', 'ordo was asked to stop.');
}
