import type { InstanceAddr, ModulePath, ProviderSource } from '../addr/index.js';
import type { InputVariable, Resource } from '../config/index.js';
import type { FunctionTable } from '../lang/index.js';
import type { Value } from '../value/index.js';
import type { CheckLog } from './check-log.js';
import type { ModuleInstance } from './module.js';

/** The values of `count.index`, `each.key`, `each.value` and `self`, by those names, where they have any. */
export type Symbols = ReadonlyMap<string, Value>;

export const NO_SYMBOLS: Symbols = new Map();

export interface ResourceInstance {
  readonly addr: InstanceAddr;
  /** `addr` as text. */
  readonly address: string;
  readonly resource: Resource;
  readonly module: ModuleInstance;
  readonly symbols: Symbols;
}

/** What a run is given, whichever phase it is in. */
export interface Setting {
  readonly functions: FunctionTable;
  readonly workspace: string;
  readonly cwd: string;
  /** The value given for a variable of the root module, if any. */
  variable(declared: InputVariable): Value | undefined;
  /** Whether the root module may have ephemeral outputs, as one under test may. */
  readonly ephemeralOutputs?: boolean;
  /** Outputs that stand for a whole module instance. Nothing in it but its variables is then evaluated. */
  givenOutputs?(module: ModulePath): ReadonlyMap<string, Value> | undefined;
  /** Calls a function that a provider defines. The arguments are as the user wrote them. */
  callProvider(source: ProviderSource, name: string, args: readonly Value[]): Promise<Value>;
}

/** Validate, plan, apply and console differ only in the host that they give the evaluator. */
export interface Host extends Setting {
  /**
   * `validate`: each block is evaluated once, with its variables, `count.index` and `each` unknown.
   * `plan`: `count` and `for_each` must be known, and `depends_on` is waited for.
   * `refresh`: as `plan`, but a block whose `count` or `for_each` is unknown has no instances and an unknown value.
   * `apply`: as `refresh`, but the schedule has done the waiting.
   */
  readonly phase: 'validate' | 'plan' | 'refresh' | 'apply';
  readonly checks: CheckLog;
  /** Called once for each instance that is asked for. */
  instance(instance: ResourceInstance): Promise<Value>;
}

export function withSelf(symbols: Symbols, self: Value): Symbols {
  return new Map(symbols).set('self', self);
}
