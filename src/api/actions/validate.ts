import { type Diagnostic, diagnosticsOf, distinct } from '../../diag/index.js';
import { rulesOf, withPlugins } from '../../engine/index.js';
import { validate } from '../../plan/index.js';
import { loadTestFiles, providersFor, strayOverrides, withTestProviders } from '../../testing/index.js';
import type { Context } from '../wiring/context.js';
import { Inputs, queryInputs } from '../wiring/inputs.js';
import { engineOf } from '../wiring/plugins.js';
import { checkQueryProviders } from '../wiring/query-providers.js';
import type { VariableOptions } from '../wiring/variables.js';

export interface ValidateOptions extends VariableOptions {
  /** False leaves the test files unchecked. */
  readonly tests?: boolean;
  readonly testDirectory?: string;
  /** Checks the query files too. */
  readonly query?: boolean;
}

/** The test files, and each module that their runs name. */
async function validateTests(context: Context, inputs: Inputs, options: ValidateOptions): Promise<Diagnostic[]> {
  const { files, warnings } = loadTestFiles(context.dir, options);
  const load = inputs.testConfigs();
  const diagnostics = [...warnings];
  const seen = new Set([inputs.config()]);
  for (const file of files) {
    diagnostics.push(...strayOverrides(file, load));
    for (const run of file.runs) {
      const config = load(run.module);
      if (seen.has(config)) continue;
      seen.add(config);
      const tested = withTestProviders(config, providersFor(file, run).values());
      const engine = { ...engineOf(context, tested), ephemeralOutputs: true };
      diagnostics.push(...(await withPlugins(engine, (plugins) => validate(engine, plugins))));
    }
  }
  return diagnostics;
}

export async function validateProject(context: Context, options: ValidateOptions = {}): Promise<Diagnostic[]> {
  try {
    const inputs = options.query ? queryInputs(context, options) : new Inputs(context, options);
    if (options.query) await checkQueryProviders(context, inputs.config());
    const engine = engineOf(context, inputs.config());
    return await withPlugins(engine, async (plugins) => {
      const diagnostics = await validate(engine, plugins);
      const ofRules = await rulesOf(engine, plugins, undefined, inputs.early.functions).then(
        (rules) => rules.warnings,
        diagnosticsOf,
      );
      const ofTests = options.tests === false ? [] : await validateTests(context, inputs, options).catch(diagnosticsOf);
      return distinct([...diagnostics, ...ofRules, ...ofTests]);
    });
  } catch (caught) {
    return [...diagnosticsOf(caught)];
  }
}
