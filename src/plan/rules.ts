import { type ProviderSource, providerId } from '../addr/index.js';
import { allConfigs, isRuleFile, sourceOf } from '../config/index.js';
import type { SourceFile } from '../diag/index.js';
import type { FunctionTable } from '../lang/index.js';
import { loadRules, type RuleSet } from '../rules/index.js';
import type { State } from '../state/index.js';
import type { Engine } from './engine.js';
import type { Plugins } from './plugins.js';

export interface Pack {
  readonly name: string;
  readonly file: SourceFile;
}

/** The rule files of every module, and the packs of the providers whose resources are in the configuration or the state. */
export async function rulesOf(
  engine: Engine<never>,
  plugins: Plugins,
  state: State,
  functions: FunctionTable,
): Promise<RuleSet> {
  const configs = allConfigs(engine.config);
  const sources = new Map<string, ProviderSource>();
  for (const { addr, provider } of state.instances.values())
    if (addr.mode === 'managed') sources.set(addr.type, provider.source);
  for (const { module } of configs) {
    for (const { mode, type, provider } of module.resources.values())
      if (mode === 'managed') sources.set(type, sourceOf(module, provider.name));
  }
  const distinct = [...new Map([...sources.values()].map((source) => [providerId(source), source])).values()];
  const schemas = (await Promise.all(distinct.map((source) => plugins.any(source)))).map(({ schema }) => schema);
  return loadRules({
    files: configs.flatMap(({ address, module }) =>
      module.files.filter(({ name }) => isRuleFile(name)).map((file) => ({ module: address, file })),
    ),
    packs: [
      ...new Map(distinct.flatMap((source) => engine.pack(source) ?? []).map((pack) => [pack.name, pack])).values(),
    ],
    functions,
    types: new Set(sources.keys()),
    schemaOf: (type) => schemas.map((schema) => schema.resource('managed', type)).find(Boolean)?.block,
  });
}
