// Which providers a project needs installed.
import { BUILTIN_PROVIDER, type ProviderSource } from '../../addr/index.js';
import { type Config, requiredProviders } from '../../config/index.js';
import { DiagnosticError } from '../../diag/index.js';
import type { Needs } from '../../install/fetching.js';
import { reattachedProviders } from '../../plugin/index.js';
import { FLY_SOURCES } from '../../providers/fly/sources.js';
import { loadTestNeeds, type TestFile } from '../../testing/index.js';
import { type BackendOptions, withState } from './backend.js';
import type { Context } from './context.js';

/** The test files, as far as they say what to install. Their mistakes are emitted as warnings. */
export function testFilesFor(context: Context, testDirectory?: string): readonly TestFile[] {
  const { files, warnings } = loadTestNeeds(context.dir, { testDirectory });
  for (const diagnostic of warnings) context.emit({ type: 'warning', diagnostic });
  return files;
}

/** If the state is `optional`, a backend that is not set up, or cannot be reached, counts as an empty one. */
export async function storedProviders(
  context: Context,
  backend: BackendOptions,
  optional: boolean,
): Promise<ProviderSource[]> {
  try {
    return await withState(context, backend, ({ state }) =>
      [...new Set(Array.from(state.instances.values(), (instance) => instance.provider.source))].sort(),
    );
  } catch (caught) {
    if (optional && caught instanceof DiagnosticError) return [];
    throw caught;
  }
}

export function needsOf({ env }: Context, configs: readonly Config[], stored: readonly ProviderSource[]): Needs {
  const builtIn = new Set([BUILTIN_PROVIDER, ...FLY_SOURCES, ...reattachedProviders(env).keys()]);
  return { configured: [...requiredProviders(...configs).values()], stored, builtIn };
}
