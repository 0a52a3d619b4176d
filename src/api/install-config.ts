import { type Config, diskReader, type EarlyInputs, loadConfig } from '../config/index.js';
import { installedModules } from '../install/index.js';
import { builtinFunctions } from '../lang/index.js';
import type { Context } from './context.js';

export type VariableOptions = { readonly signal?: AbortSignal };

export function earlyInputs({ dir }: Context, _options: VariableOptions): EarlyInputs {
  return { functions: builtinFunctions({ dir, pure: true }), variable: () => undefined };
}

export function configOf(context: Context, options: VariableOptions): Config {
  const early = earlyInputs(context, options);
  return loadConfig({ reader: diskReader(context.dir), locate: installedModules(context), early });
}
