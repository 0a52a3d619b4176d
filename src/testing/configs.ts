// The configuration that each run works on.
import { formatConfigModule, formatConfigResource, formatTarget, providerId } from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import { allConfigs, type Config, graphOf, type ProviderBlock, providerKey, type RemoteCall } from '../config/index.js';
import { type Diagnostic, distinct, fail, warning } from '../diag/index.js';
import { type Expr, emptyBody } from '../hcl/index.js';
import type { Value } from '../value/index.js';
import type { Override, RunBlock, TestFile, TestProvider } from './model.js';

/** Gives the module that a run names or, without one, the root module. */
export type ConfigLoader = (module?: RemoteCall) => Config;

/** The file's providers that a run gets, under the names that its module has for them. */
export function providersFor(file: TestFile, run: RunBlock): ReadonlyMap<string, TestProvider> {
  if (run.providers.size === 0) return file.providers;
  return new Map(
    [...run.providers].flatMap(([key, passed]) => {
      const [name, alias] = key.split('.');
      // Missing only in a file that was read for installing.
      const block = file.providers.get(providerKey(passed));
      return block ? [[key, { ...block, name: name!, alias }] as const] : [];
    }),
  );
}

function regrown(config: Config, caller: Config['caller']): Config {
  const children = new Map<string, Config>();
  const copy = { ...config, caller, children };
  for (const [name, child] of config.children) children.set(name, regrown(child, { ...child.caller!, config: copy }));
  return copy;
}

/**
 * The blocks are left empty: their expressions mean the test file's names, not the module's. For the same reason a
 * `for_each` goes in as the value that `evaluate` gives. Without one, the module's own stays.
 */
export function withTestProviders(
  config: Config,
  providers: Iterable<TestProvider>,
  evaluate?: (expr: Expr) => Value,
): Config {
  const blocks = new Map<string, ProviderBlock>(config.module.providers);
  for (const { name, alias, version, range, forEach: own } of providers) {
    const key = providerKey({ name, alias });
    const forEach: Expr | undefined =
      own && evaluate ? { kind: 'literal', value: evaluate(own), range: own.range } : blocks.get(key)?.forEach;
    blocks.set(key, { name, alias, version, range, forEach, body: emptyBody(range) });
  }
  return regrown({ ...config, module: { ...config.module, providers: blocks } }, undefined);
}

/** A test file's provider block takes its source from the modules that it is given to, so they must agree. */
function checkSources(file: TestFile, load: ConfigLoader): void {
  const sources = new Map<string, string>();
  for (const run of file.runs) {
    for (const [key, { name, range }] of providersFor(file, run)) {
      const declared = load(run.module).module.requiredProviders.get(name);
      if (!declared) continue;
      const block = run.providers.get(key)?.name ?? name;
      const source = providerId(declared.source);
      const first = getOrCreate(sources, block, () => source);
      if (first === source) continue;
      const detail = `"${block}" configures ${first} for one run and ${source} for another. Give each its own block, and pass it in the run's providers argument.`;
      fail('Provider type mismatch', detail, range);
    }
  }
}

/** The root module with the providers that test files name, and each module that a run names: all that needs providers. */
export function configsUnderTest(files: readonly TestFile[], load: ConfigLoader): Config[] {
  for (const file of files) checkSources(file, load);
  const root = load();
  const others = [...new Set(files.flatMap(({ runs }) => runs.flatMap(({ module }) => (module ? load(module) : []))))];
  const declares = (config: Config, name: string): boolean => config.module.requiredProviders.has(name);
  // A name that only another module declares has its source from there.
  const named = files
    .flatMap(({ providers }) => [...providers.values()])
    .filter(({ name }) => declares(root, name) || !others.some((config) => declares(config, name)));
  return [withTestProviders(root, named), ...others];
}

function exists(config: Config, { target }: Override): boolean {
  if (target.kind === 'resource') return graphOf(config).has(formatConfigResource(target));
  return allConfigs(config).some(({ address }) => address === formatConfigModule(target.module));
}

/** An override that matches nothing is likely a slip, which leaves the real thing in use. */
export function strayOverrides(file: TestFile, load: ConfigLoader): Diagnostic[] {
  const stray = (overrides: readonly Override[], configs: readonly Config[]): Diagnostic[] =>
    overrides
      .filter((override) => !configs.some((config) => exists(config, override)))
      .map(({ target, range }) =>
        warning('Invalid override target', `The configuration under test has no ${formatTarget(target)}.`, range),
      );
  const ofMocks = [...file.providers.values()].flatMap(({ mock }) => mock?.overrides ?? []);
  return distinct([
    ...stray([...file.overrides, ...ofMocks], [load(), ...file.runs.map(({ module }) => load(module))]),
    ...file.runs.flatMap(({ overrides, module }) => stray(overrides, [load(module)])),
  ]);
}
