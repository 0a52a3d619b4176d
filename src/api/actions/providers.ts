import type { ProviderSource } from '../../addr/index.js';
import { type Config, formatConstraint, requiredProviders } from '../../config/index.js';
import * as install from '../../install/fetching.js';
import { readLockFile } from '../../install/index.js';
import { configsUnderTest } from '../../testing/index.js';
import type { Context } from '../wiring/context.js';
import { Inputs } from '../wiring/inputs.js';
import { needsOf, storedProviders, testFilesFor } from '../wiring/needs.js';
import type { VariableOptions } from '../wiring/variables.js';

export interface ModuleProviders {
  readonly providers: readonly { readonly source: ProviderSource; readonly constraint: string }[];
  /** By the name of the call. */
  readonly modules: ReadonlyMap<string, ModuleProviders>;
}

export interface ProviderTree {
  readonly root: ModuleProviders;
  /** The providers of the objects in the state. */
  readonly stored: readonly ProviderSource[];
}

interface FetchOptions extends VariableOptions {
  readonly signal?: AbortSignal;
}

export type LockProvidersOptions = install.LockProvidersOptions & FetchOptions;
export type MirrorProvidersOptions = install.MirrorProvidersOptions & FetchOptions;

/** With what the tests need, so that the lock file and a mirror serve them too. */
async function loadNeeds(context: Context, options: VariableOptions): Promise<install.Needs> {
  const inputs = new Inputs(context, options);
  const stored = await storedProviders(context, { source: inputs.backend() }, true);
  return needsOf(context, configsUnderTest(testFilesFor(context), inputs.testConfigs()), stored);
}

export async function providerTree(context: Context, options: VariableOptions = {}): Promise<ProviderTree> {
  const inputs = new Inputs(context, options);
  const stored = await storedProviders(context, { source: inputs.backend() }, false);
  const lock = readLockFile(context.dir);
  const describe = (node: Config): ModuleProviders => ({
    providers: [...requiredProviders({ ...node, children: new Map() }).values()].map((requirement) => ({
      source: install.spellingOf(requirement, lock, stored) ?? requirement.source,
      constraint: formatConstraint(install.joinConstraints(requirement.source, requirement.constraints)),
    })),
    modules: new Map([...node.children].map(([name, child]) => [name, describe(child)])),
  });
  return { root: describe(inputs.config()), stored };
}

export async function lockProviders(
  context: Context,
  options: LockProvidersOptions = {},
): Promise<{ changed: boolean }> {
  const needs = await loadNeeds(context, options);
  return { changed: await install.lockProviders(install.openSession(context, options.signal), needs, options) };
}

export async function mirrorProviders(context: Context, options: MirrorProvidersOptions): Promise<void> {
  const needs = await loadNeeds(context, options);
  await install.mirrorProviders(install.openSession(context, options.signal), needs, options);
}
