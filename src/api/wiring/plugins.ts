// Wires an engine to the providers of a project.

import { join } from 'node:path';
import { BUILTIN_PROVIDER, type ProviderSource, providerId, providerType } from '../../addr/index.js';
import type { ApplyEvent } from '../../apply/index.js';
import { currentWorkspace } from '../../backend/index.js';
import { getOrCreate } from '../../base/collections.js';
import { userCacheDir } from '../../base/user-dirs.js';
import { allConfigs, type Config, requiredProviders, servedBlocks, sourceOf } from '../../config/index.js';
import { fail } from '../../diag/index.js';
import type { Engine, ProviderPackage } from '../../engine/index.js';
import { type InstalledProviders, installedProviders } from '../../install/index.js';
import { pluginFactory, reattachedProviders } from '../../plugin/index.js';
import { FLY_SOURCES } from '../../providers/fly/sources.js';
import type { State } from '../../state/index.js';
import type { Context } from './context.js';
import { withCallLog } from './log/calls.js';
import { packFor } from './packs.js';

export interface EngineOptions {
  /** How many provider calls may run at once. Without it, that is 10, and more for refreshes while their API keeps up. */
  readonly parallelism?: number;
  /** Stops the work: nothing new starts, and the steps of an apply that are running finish. */
  readonly signal?: AbortSignal;
}

/** Finds each provider once. `versions` has those of the installed ones that were found. */
export interface ProviderSupply {
  readonly versions: ReadonlyMap<string, string>;
  find(source: ProviderSource): Promise<ProviderPackage>;
}

/** The built-in provider's schema depends on the state, so `stateOf` is asked when that provider is first needed. */
export function providerSupply(context: Context, config: Config, stateOf?: () => State | undefined): ProviderSupply {
  const { dir, env, emit } = context;
  const found = new Map<string, Promise<ProviderPackage>>();
  const versions = new Map<string, string>();
  let installed: InstalledProviders | undefined;

  async function locate(source: ProviderSource, id: string): Promise<ProviderPackage> {
    const reattached = reattachedProviders(env).get(id);
    if (reattached) return { source, start: reattached };
    if (source === BUILTIN_PROVIDER)
      return { source, start: (await import('./builtin.js')).builtinProvider(context, config, stateOf?.()) };
    if (FLY_SOURCES.includes(id)) {
      const { flyProvider } = await import('../../providers/fly/index.js');
      return { source, start: () => flyProvider({ source, env }) };
    }
    if (!installed) {
      installed = installedProviders(context);
      for (const diagnostic of installed.warnings) emit({ type: 'warning', diagnostic });
    }
    const plugin = await installed.find(source, requiredProviders(config).get(id)?.constraints ?? []);
    versions.set(id, plugin.version);
    const log = (message: string): void => emit({ type: 'log', message });
    return {
      source: plugin.source,
      start: pluginFactory({ ...plugin, dir, env, cacheDir: join(userCacheDir(env), 'schemas'), log }),
    };
  }

  async function locateLogged(source: ProviderSource, id: string): Promise<ProviderPackage> {
    const { log } = context;
    const located = await locate(source, id);
    if (!log) return located;
    log('info', `provider ${id}${versions.has(id) ? ` v${versions.get(id)}` : ''}`);
    return { ...located, start: () => withCallLog(located.start(), providerType(source), log) };
  }

  return {
    versions,
    find(source) {
      const id = providerId(source);
      return getOrCreate(found, id, () => locateLogged(source, id));
    },
  };
}

export function engineOf(
  context: Context,
  config: Config,
  options: EngineOptions = {},
  supply = providerSupply(context, config),
): Engine<ApplyEvent> {
  const { dir, cwd, env, emit, log } = context;
  const { parallelism = 10, signal } = options;
  if (!Number.isInteger(parallelism) || parallelism < 1)
    fail('Invalid parallelism', 'It must be a whole number, 1 or more.');
  return {
    config,
    dir,
    cwd,
    env,
    emit,
    log,
    parallelism,
    widens: options.parallelism === undefined,
    signal,
    workspace: currentWorkspace(context),
    provider: supply.find,
    pack: packFor,
  };
}

/** The providers that have blocks to be validated, and so are sure to be started. */
export function providersInUse(config: Config): Set<ProviderSource> {
  return new Set(
    allConfigs(config).flatMap(({ module }) =>
      servedBlocks(module).map(({ provider }) => sourceOf(module, provider.name)),
    ),
  );
}
