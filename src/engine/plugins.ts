import {
  formatInstance,
  formatProvider,
  type InstanceAddr,
  type Mode,
  type ProviderAddr,
  type ProviderSource,
  providerConfigId,
  providerId,
  type ResourceName,
} from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import type { Limit } from '../base/limit.js';
import { type Config, isEmptyProvider, type ProviderConfig, providerAt, sourceOf } from '../config/index.js';
import { didYouMean, fail, type Range } from '../diag/index.js';
import {
  type ModuleInstance,
  moduleAt,
  NO_SYMBOLS,
  pickProvider,
  providerInstances,
  providerOfBlock,
  providerOfInstance,
  type ResourceInstance,
  type Symbols,
} from '../eval/index.js';
import type { Provider, ProviderSchema } from '../plugin/index.js';
import { emptyValue, type ResourceSchema } from '../schema/index.js';
import type { State } from '../state/index.js';
import type { Value } from '../value/index.js';
import type { Engine } from './engine.js';
import { accept, type Plugin, type Site } from './site.js';

const KINDS: Record<Mode, string> = {
  managed: 'resource type',
  data: 'data source',
  ephemeral: 'ephemeral resource',
  action: 'action type',
  list: 'list resource',
};

export function resourceSchema(
  schema: ProviderSchema,
  source: ProviderSource,
  { mode, type }: ResourceName,
  range?: Range,
): ResourceSchema {
  const found = schema.resource(mode, type);
  if (found) return found;
  const other = (['managed', 'data'] as const).find((each) => schema.resource(each, type));
  const hint = other ? ` It has a ${KINDS[other]} of that name.` : didYouMean(type, schema.resourceTypes(mode));
  return fail(
    `Invalid ${KINDS[mode]}`,
    `The provider ${providerId(source)} has no ${KINDS[mode]} "${type}".${hint}`,
    range,
  );
}

export function failProviderGone(address: string, provider: ProviderAddr): never {
  const detail = `${address} was made with ${formatProvider(provider)}, whose block is gone. Put the block back until the object is destroyed.`;
  return fail('Provider configuration not present', detail);
}

/** `pick` is absent if only the state names the instance. */
function failInstanceGone(address: string, { addr, block, pick }: ProviderConfig): never {
  const name = formatProvider(addr);
  const remedy =
    addr.key === undefined
      ? 'that block now has for_each. Take it out until the object is destroyed, or keep the object in the configuration.'
      : 'that block no longer has the key. Put it back until the object is destroyed: an instance must stay for one apply longer than its objects.';
  const detail = pick
    ? `${address} uses ${name}, but the for_each of that block has no such key.`
    : `${address} was made with ${name}, and ${remedy}`;
  return fail('Provider instance not present', detail, pick?.expr.range ?? block?.forEach?.range ?? block?.range);
}

/** The module in which a provider block is evaluated. A module that has such blocks has only one instance. */
async function homeOf(root: ModuleInstance, { config, block }: ProviderConfig): Promise<ModuleInstance> {
  const path = config.path.map((name) => ({ name }));
  return isEmptyProvider(block) ? root : (await moduleAt(root, path))!;
}

/** `each.key` and `each.value`, for an instance of a block with `for_each`. Undefined if there is no such instance. */
async function symbolsOf(home: ModuleInstance, { addr, block }: ProviderConfig): Promise<Symbols | undefined> {
  if (!block?.forEach) return addr.key === undefined ? NO_SYMBOLS : undefined;
  return (await providerInstances(home, block.forEach)).instances.get(addr.key);
}

/** Throws unless the configuration has the very instance that the object at `address` needs. */
export async function checkProviderInstance(
  root: ModuleInstance,
  address: string,
  config: ProviderConfig,
): Promise<void> {
  if (!(await symbolsOf(await homeOf(root, config), config))) failInstanceGone(address, config);
}

/** The providers of one phase. Each is started once, and once more for each further configuration. */
export class Plugins {
  private readonly started: Provider[] = [];
  private readonly firsts = new Map<string, Promise<Plugin>>();
  private readonly spellings = new Map<string, ProviderSource>();
  private readonly claimed = new Set<string>();
  private readonly configured = new Map<string, Promise<Plugin>>();
  private readonly validated = new Map<string, Promise<Value>>();
  private readonly evaluated = new WeakMap<ModuleInstance, Map<string, Promise<Value>>>();
  private readonly given = new Map<string, Value>();
  private readonly byBlock = new Map<Config, Map<object, Promise<Plugin>>>();
  private within: Limit = (call) => call();

  constructor(private readonly engine: Pick<Engine<never>, 'config' | 'provider' | 'standIns'>) {}

  private async start(source: ProviderSource): Promise<Plugin> {
    const found = await this.engine.provider(source);
    const provider = found.start();
    this.started.push(provider);
    return { addr: { module: '', source: found.source }, provider, schema: await provider.schema() };
  }

  /** An instance that may not be configured: enough for schemas, validation and functions. */
  any(source: ProviderSource): Promise<Plugin> {
    return getOrCreate(this.firsts, providerId(source), () => this.start(source));
  }

  /** Starts providers that will be needed, so that they get ready meanwhile. A failure shows when one is used. */
  warm(sources: Iterable<ProviderSource>): void {
    for (const source of sources) this.any(source).catch(() => {});
  }

  /** Makes providers keep the registry host that a state gives them, so that a colleague sees no difference. */
  spellAs(state: State): void {
    for (const { provider } of state.instances.values())
      this.spellings.set(providerId(provider.source), provider.source);
  }

  /** A provider may log in when it is configured, so that call can be made to wait until its API has room. */
  configureWithin(limit: Limit): void {
    this.within = limit;
  }

  /** Evaluates and validates a provider block. */
  async settings(module: ModuleInstance, config: ProviderConfig): Promise<Value> {
    const { addr, block } = config;
    const symbols = (await symbolsOf(module, config))!;
    const { provider, schema } = await this.any(addr.source);
    const missing = block
      ? []
      : [...schema.config.attributes].filter(([, { required }]) => required).map(([name]) => name);
    if (missing.length > 0) {
      fail(
        'Missing provider configuration',
        `${providerId(addr.source)} needs a provider block that sets ${missing.join(', ')}.`,
      );
    }
    const value =
      this.engine.standIns?.settings(addr, schema.config, symbols) ??
      (block ? await module.decode(block.body, schema.config, symbols) : emptyValue(schema.config));
    accept(
      await provider.validateConfig(value),
      { log: module.host.checks, address: formatProvider(addr), block },
      value,
    );
    return value;
  }

  /** As `settings`, once for each configuration, and without configuring the provider. An unknown key leaves it for later. */
  async validateSettings(root: ModuleInstance, instance: ResourceInstance): Promise<void> {
    const config = { ...providerOfBlock(instance), addr: await providerOfInstance(instance) };
    if (config.pick && config.addr.key === undefined) return;
    await checkProviderInstance(root, instance.address, config);
    const id = providerConfigId(config.addr);
    if (this.engine.standIns?.isMocked(config.addr)) return;
    await getOrCreate(this.validated, id, () => this.settingsIn(root, config));
  }

  /** What a provider was configured with, even if it then failed. It may hold unknown values. */
  settingsOf(provider: ProviderAddr): Value | undefined {
    return this.given.get(providerConfigId(provider));
  }

  /** Without configuring the provider: whether its block is there, and has only known values. */
  async hasKnownSettings(root: ModuleInstance, provider: ProviderAddr): Promise<boolean> {
    const config = providerAt(root.config, provider);
    if (!config || !(await symbolsOf(await homeOf(root, config), config))) return false;
    return (await this.settingsIn(root, config)).known;
  }

  private settingsIn(root: ModuleInstance, config: ProviderConfig): Promise<Value> {
    const byProvider = getOrCreate(this.evaluated, root, () => new Map<string, Promise<Value>>());
    return getOrCreate(byProvider, providerConfigId(config.addr), async () =>
      this.settings(await homeOf(root, config), config),
    );
  }

  private configure(root: ModuleInstance, config: ProviderConfig): Promise<Plugin> {
    const { addr, block } = config;
    return getOrCreate(this.configured, providerConfigId(addr), async () => {
      const id = providerId(addr.source);
      const placed = (plugin: Plugin): Plugin => ({
        ...plugin,
        addr: { ...addr, source: this.spellings.get(id) ?? plugin.addr.source },
      });
      if (this.engine.standIns?.isMocked(addr)) return placed(await this.any(addr.source));
      const starting = this.claimed.has(id) ? this.start(addr.source) : this.any(addr.source);
      this.claimed.add(id);
      const settings = this.settingsIn(root, config);
      // If only an early read asks for the provider, a mistake in its block still shows through `validateSettings`.
      this.validated.set(providerConfigId(addr), settings);
      const [plugin, value] = await Promise.all([starting, settings]);
      this.given.set(providerConfigId(addr), value);
      accept(
        await this.within(() => plugin.provider.configure(value)),
        { log: root.host.checks, address: formatProvider(addr), block },
        value,
      );
      return placed(plugin);
    });
  }

  private serving(addr: InstanceAddr, plugin: Plugin): Plugin {
    const { standIns } = this.engine;
    return standIns ? { ...plugin, provider: standIns.provider(addr, plugin) } : plugin;
  }

  private async pluginFor(instance: ResourceInstance): Promise<Plugin> {
    const { address, resource, module } = instance;
    const byResource = getOrCreate(this.byBlock, module.config, () => new Map<object, Promise<Plugin>>());
    const known = byResource.get(resource);
    if (known) return known;
    const named = providerOfBlock(instance);
    if (!named.pick) return getOrCreate(byResource, resource, () => this.configure(module.root, named));
    const picked = await pickProvider(named, instance);
    await checkProviderInstance(module.root, address, picked);
    return this.configure(module.root, picked);
  }

  /** For an instance in the configuration. */
  async site(instance: ResourceInstance): Promise<Site> {
    const { addr, address, resource, module } = instance;
    const { config } = module;
    const plugin = await this.pluginFor(instance);
    const metaBody = config.module.providerMeta.get(resource.provider.name);
    if (metaBody && !plugin.schema.meta)
      fail(
        'Unsupported provider_meta',
        `${providerId(plugin.addr.source)} takes no provider_meta. Remove the block.`,
        metaBody.range,
      );
    const meta = metaBody && plugin.schema.meta && (await module.decode(metaBody, plugin.schema.meta, NO_SYMBOLS));
    const schema = resourceSchema(plugin.schema, plugin.addr.source, resource, resource.range);
    return {
      addr,
      address,
      block: resource,
      log: module.host.checks,
      plugin: this.serving(addr, plugin),
      schema,
      meta,
    };
  }

  /** For an object of which only the state, or a plan, says which provider it has. */
  async storedSite(root: ModuleInstance, addr: InstanceAddr, provider: ProviderAddr): Promise<Site> {
    const address = formatInstance(addr);
    const config = providerAt(root.config, provider);
    if (!config) failProviderGone(address, provider);
    if (config.block?.forEach || provider.key !== undefined) await checkProviderInstance(root, address, config);
    const plugin = this.serving(addr, await this.configure(root, config));
    return {
      addr,
      address,
      log: root.host.checks,
      plugin,
      schema: resourceSchema(plugin.schema, plugin.addr.source, addr),
    };
  }

  /** For a block, without configuring its provider. */
  async unconfiguredSite({ addr, address, resource, module }: ResourceInstance): Promise<Site> {
    const plugin = await this.any(sourceOf(module.config.module, resource.provider.name));
    const schema = resourceSchema(plugin.schema, plugin.addr.source, resource, resource.range);
    return { addr, address, block: resource, log: module.host.checks, plugin, schema };
  }

  /** Asks the calls in flight to end soon. */
  async stop(): Promise<void> {
    await Promise.allSettled(this.started.map((provider) => provider.stop()));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.firsts.values(), ...this.configured.values()]);
    await Promise.allSettled(this.started.splice(0).map((provider) => provider.close()));
  }
}

/** No provider that `action` starts outlives it. */
export async function withPlugins<T>(engine: Engine<never>, action: (plugins: Plugins) => Promise<T>): Promise<T> {
  const plugins = new Plugins(engine);
  try {
    return await action(plugins);
  } finally {
    await plugins.close();
  }
}

/** While `action` runs, the signal asks the providers to cut their calls short. */
export function passingInterrupt<T>(
  signal: AbortSignal | undefined,
  plugins: Plugins,
  action: () => Promise<T>,
): Promise<T> {
  const stop = (): void => void plugins.stop();
  signal?.addEventListener('abort', stop);
  return action().finally(() => signal?.removeEventListener('abort', stop));
}
