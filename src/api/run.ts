import type { ApplyResult } from '../apply/index.js';
import type { StateHandle } from '../backend/index.js';
import type { Config } from '../config/index.js';
import { diagnosticsOf, distinct, fail } from '../diag/index.js';
import { type Plan, withPlugins } from '../plan/index.js';
import type { Value } from '../value/index.js';
import type { Context } from './context.js';
import type { SavedPlan } from './plan-file.js';
import { type EngineOptions, engineOf, type ProviderSupply } from './plugins.js';

/** A plan, and the lock on the state that it was made from. The lock is held until `close`. */
export interface Run {
  readonly plan: Plan;
  readonly config: Config;
  save(path: string): Promise<void>;
  /** Can be called once. It resolves even if steps fail: see the result's `status`. */
  apply(options?: EngineOptions): Promise<ApplyResult>;
  close(): Promise<void>;
}

export interface RunParts {
  readonly plan: Plan;
  readonly config: Config;
  readonly handle: StateHandle;
  readonly supply: ProviderSupply;
  /** With the ephemeral ones, which the plan lacks. */
  readonly variables: ReadonlyMap<string, Value>;
  readonly workspace: string;
  readonly paths: SavedPlan['paths'];
  readonly options: EngineOptions;
}

async function apply(context: Context, parts: RunParts, options: EngineOptions): Promise<ApplyResult> {
  const { plan, config, handle, supply, variables, workspace } = parts;
  const engine = { ...engineOf(context, config, { ...parts.options, ...options }, supply), workspace };
  const { applyPlan } = await import('../apply/index.js');
  return withPlugins(engine, async (plugins) => {
    plugins.warm(new Set(plan.changes.flatMap(({ action, provider }) => (action === 'no-op' ? [] : provider.source))));
    const recorder = await handle.record(plan.priorState);
    const result = await applyPlan(engine, plugins, plan, variables, recorder);
    const unsaved = await handle.save(recorder.state).then(() => [], diagnosticsOf);
    return unsaved.length === 0
      ? result
      : { ...result, status: 'failed', diagnostics: distinct([...result.diagnostics, ...unsaved]) };
  });
}

async function save(
  context: Context,
  { plan, config, handle, supply, variables, workspace, paths }: RunParts,
  path: string,
): Promise<void> {
  const { sourcesOf, stampOf, writePlanFile } = await import('./plan-file.js');
  const ephemeralVariables = [...variables.keys()].filter((name) => config.module.variables.get(name)?.ephemeral);
  const origin = { sources: sourcesOf(config), stamp: stampOf(handle.state), providerVersions: supply.versions };
  await writePlanFile(context, path, { plan, workspace, paths, ephemeralVariables, ...origin });
}

export function runOf(context: Context, parts: RunParts): Run {
  let spent = false;
  let applying: Promise<ApplyResult> | undefined;
  let closing: Promise<void> | undefined;
  const checkFresh = (): void => {
    if (spent) fail('The plan is used up', 'It has been applied or closed. Plan again.');
  };
  return {
    plan: parts.plan,
    config: parts.config,
    async save(path) {
      checkFresh();
      await save(context, parts, path);
    },
    async apply(options = {}) {
      checkFresh();
      spent = true;
      applying = apply(context, parts, options);
      return applying;
    },
    close() {
      spent = true;
      closing ??= Promise.allSettled([applying]).then(() => parts.handle.close());
      return closing;
    },
  };
}
