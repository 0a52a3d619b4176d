import { type Diagnostic, diagnosticsOf, distinct } from '../diag/index.js';
import { rulesOf, validate } from '../plan/index.js';
import { emptyState } from '../state/index.js';
import { configOf, pureFunctions } from './config.js';
import type { Context } from './context.js';
import { engineOf, withPlugins } from './plugins.js';
import type { VariableOptions } from './variables.js';

export async function validateProject(context: Context, options: VariableOptions = {}): Promise<Diagnostic[]> {
  try {
    const engine = engineOf(context, configOf(context, options));
    return await withPlugins(engine, async (plugins) => {
      const diagnostics = await validate(engine, plugins);
      const ofRules = await rulesOf(engine, plugins, emptyState(), pureFunctions(context)).then(
        (rules) => rules.warnings,
        diagnosticsOf,
      );
      return distinct([...diagnostics, ...ofRules]);
    });
  } catch (caught) {
    return [...diagnosticsOf(caught)];
  }
}
