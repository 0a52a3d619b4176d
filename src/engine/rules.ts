import { type InstanceAddr, type ProviderAddr, type ProviderSource, providerId } from '../addr/index.js';
import { allConfigs, type Config, isRuleFile, sourceOf } from '../config/index.js';
import { isIdentifier } from '../hcl/index.js';
import type { FunctionTable } from '../lang/index.js';
import { loadRules, type RuleSet, type RuleSources } from '../rules/index.js';
import type { State } from '../state/index.js';
import type { Engine, Pack } from './engine.js';
import type { Plugins } from './plugins.js';

type Placed = { readonly addr: InstanceAddr; readonly provider: ProviderAddr };

/** The provider of each managed type in the configuration or among `objects`. */
function typeSources(config: Config, objects: Iterable<Placed>): Map<string, ProviderSource> {
  const sources = new Map<string, ProviderSource>();
  for (const { addr, provider } of objects) if (addr.mode === 'managed') sources.set(addr.type, provider.source);
  for (const { module } of allConfigs(config)) {
    for (const { mode, type, provider } of module.resources.values())
      if (mode === 'managed') sources.set(type, sourceOf(module, provider.name));
  }
  return sources;
}

function distinctSources(sources: ReadonlyMap<string, ProviderSource>): ProviderSource[] {
  return [...new Map([...sources.values()].map((source) => [providerId(source), source])).values()];
}

function resourcesIn(config: Config, objects: readonly Placed[]): InstanceAddr[] {
  const blocks = allConfigs(config).flatMap(({ path, module }) => {
    const steps = path.map((name) => ({ name }));
    return Array.from(module.resources.values(), ({ mode, type, name }) => ({ mode, type, name, module: steps }));
  });
  return [...blocks, ...objects.map(({ addr }) => addr)].filter(({ mode }) => mode === 'managed');
}

/** `objects` are those of the state, or of a plan. */
export function ruleSources(
  config: Config,
  objects: readonly Placed[],
  packFor: (source: ProviderSource) => Pack | undefined,
  sources = typeSources(config, objects),
): Omit<RuleSources, 'functions' | 'schemaOf'> {
  const packs = distinctSources(sources).flatMap((source) => packFor(source) ?? []);
  return {
    files: allConfigs(config).flatMap(({ address, module }) =>
      module.files.filter(({ name }) => isRuleFile(name)).map((file) => ({ module: address, file })),
    ),
    packs: [...new Map(packs.map((pack) => [pack.name, pack])).values()],
    isBuiltInPack: (name) => isIdentifier(name) && packFor(name) !== undefined,
    shared: config.packs?.(),
    types: new Set(sources.keys()),
    resources: resourcesIn(config, objects),
  };
}

/** The rule files of every module, the user's packs, and the packs of the providers whose resources are in the configuration or the state. */
export async function rulesOf(
  engine: Engine<never>,
  plugins: Plugins,
  state: State | undefined,
  functions: FunctionTable,
  oneMoreFile?: string,
): Promise<RuleSet> {
  const objects = [...(state?.instances.values() ?? [])];
  const sources = typeSources(engine.config, objects);
  const schemas = (await Promise.all(distinctSources(sources).map((source) => plugins.any(source)))).map(
    ({ schema }) => schema,
  );
  const found = ruleSources(engine.config, objects, engine.pack, sources);
  const more = oneMoreFile ? [{ module: '', file: { name: 'way-out.ordo.hcl', text: oneMoreFile } }] : [];
  return loadRules({
    ...found,
    withoutState: !state,
    files: [...found.files, ...more],
    functions,
    schemaOf: (type) => schemas.map((schema) => schema.resource('managed', type)).find(Boolean)?.block,
  });
}
