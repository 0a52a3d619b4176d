import { formatName, providerId } from '../../addr/index.js';
import {
  type Config,
  type ModuleCall,
  type ProviderName,
  providerKey,
  type Resource,
  resolveReference,
  servedBlocks,
  sourceOf,
} from '../../config/index.js';
import { collecting, concealAddress } from '../../diag/index.js';
import { type Body, type Expr, type Variable, variablesOf } from '../../hcl/index.js';
import { constant } from '../../lang/index.js';
import type { BlockSchema, ResourceSchema } from '../../schema/index.js';
import type { Jsonable } from '../../value/index.js';
import { sortedByName } from '../outputs.js';
import { formatVariable, partsOf } from '../syntax.js';
import { knownPart, unlessEmpty } from './values.js';

interface Job {
  /** By `providerId`, mode and type. A type of which no instance exists has none. */
  readonly schemas: ReadonlyMap<string, ResourceSchema>;
  /** `provider_config`, filled in as modules name their providers. */
  readonly providers: Map<string, Jsonable>;
}

function byName<T>(items: Iterable<[string, T]>, toJson: (item: T) => Jsonable): Jsonable {
  return unlessEmpty(new Map(sortedByName(items).map(([name, item]) => [name, toJson(item)])));
}

/** The whole reference, then each shorter form of it down to the thing that it names. */
function referencesOf(config: Config, variable: Variable): string[] {
  const reference = collecting([], () => resolveReference(config, variable));
  if (!reference || reference.kind === 'invalid') return [];
  const least = reference.kind === 'output' ? reference.used - 1 : reference.used;
  const most = variable.steps.length;
  return Array.from({ length: most - least + 1 }, (_, dropped) => formatVariable(variable, most - dropped));
}

function expressionJson(config: Config, expr: Expr): { references?: string[]; constant_value?: Jsonable } {
  const variables = variablesOf(expr);
  if (variables.length > 0) return { references: variables.flatMap((variable) => referencesOf(config, variable)) };
  const value = collecting([], () => constant(expr));
  return { constant_value: value && knownPart(value) };
}

function bodyJson(config: Config, body: Body, schema?: BlockSchema): Map<string, Jsonable> {
  const parts = partsOf(body, schema);
  const members = new Map<string, Jsonable>(
    Array.from(parts.arguments, ([name, { expr }]) => [name, expressionJson(config, expr)]),
  );
  for (const type of new Set(parts.blocks.map((block) => block.type))) {
    if (type === 'dynamic' || schema?.attributes.has(type)) continue;
    const nested = schema?.blocks.get(type);
    const blocks = parts.blocks.filter((block) => block.type === type);
    const bodies = blocks.map((block) => bodyJson(config, block.body, nested?.block));
    if (nested?.nesting === 'map') members.set(type, new Map(blocks.map((block, i) => [block.labels[0], bodies[i]])));
    else members.set(type, nested?.nesting === 'single' || nested?.nesting === 'group' ? bodies[0] : bodies);
  }
  return new Map(sortedByName(members));
}

function metaJson(config: Config, { repetition, dependsOn }: Resource | ModuleCall): object {
  const expression = repetition && expressionJson(config, repetition.expr);
  const telling = expression?.references || expression?.constant_value !== undefined;
  return {
    ...(telling && { [`${repetition!.kind}_expression`]: expression }),
    depends_on: unlessEmpty(dependsOn.map((variable) => formatVariable(variable))),
  };
}

function ownKey(config: Config, provider: ProviderName): string {
  return config.address ? `${config.address}:${providerKey(provider)}` : providerKey(provider);
}

/** The key of the entry in `provider_config` that a module's name for a provider leads to, if there is one yet. */
function findProvider(job: Job, config: Config, provider: ProviderName): string | undefined {
  if (job.providers.has(ownKey(config, provider))) return ownKey(config, provider);
  if (!config.caller) return undefined;
  const { call, config: parent } = config.caller;
  const outer = call.providers.get(providerKey(provider)) ?? provider;
  // A local name means what each module says, so the caller's may be another provider.
  const isSame = providerId(sourceOf(parent.module, outer.name)) === providerId(sourceOf(config.module, provider.name));
  return isSame ? findProvider(job, parent, outer) : undefined;
}

function addProviders(job: Job, config: Config): void {
  const { module } = config;
  const add = ({ name, alias }: ProviderName, body?: Body, version?: string): void => {
    job.providers.set(ownKey(config, { name, alias }), {
      name,
      full_name: sourceOf(module, name),
      alias,
      version_constraint: module.requiredProviders.get(name)?.constraint ?? version,
      module_address: config.address || undefined,
      expressions: body && unlessEmpty(bodyJson(config, body)),
    });
  };
  for (const block of module.providers.values()) add(block, block.body, block.version);
  const required = Array.from(module.requiredProviders.keys(), (name) => ({ name }));
  for (const provider of [...required, ...servedBlocks(module).map((each) => each.provider)]) {
    if (!findProvider(job, config, provider)) add(provider);
  }
}

function resourceJson(job: Job, config: Config, resource: Resource): Jsonable {
  const { mode, type, name, provider, body } = resource;
  const schema = job.schemas.get(`${providerId(sourceOf(config.module, provider.name))} ${mode} ${type}`);
  const provisioners = resource.provisioners.map((each) => ({
    type: each.type,
    expressions: unlessEmpty(bodyJson(config, each.body)),
  }));
  return {
    address: formatName(resource),
    mode,
    type,
    name,
    provider_config_key: findProvider(job, config, provider),
    provisioners: unlessEmpty(provisioners),
    expressions: unlessEmpty(bodyJson(config, body, schema?.block)),
    schema_version: schema?.version ?? 0,
    ...metaJson(config, resource),
  };
}

function moduleJson(job: Job, config: Config): Jsonable {
  const { outputs, resources, variables, actions } = config.module;
  addProviders(job, config);
  const sorted = sortedByName(resources).map(([, resource]) => resource);
  const inModeOrder = ['managed', 'data', 'ephemeral'].flatMap((mode) => sorted.filter((each) => each.mode === mode));
  return {
    outputs: byName(outputs, ({ sensitive, deprecated, expr, dependsOn, description }) => ({
      sensitive: sensitive || undefined,
      deprecated,
      expression: expressionJson(config, expr),
      depends_on: unlessEmpty(dependsOn.map((variable) => formatVariable(variable))),
      description,
    })),
    resources: unlessEmpty(inModeOrder.map((resource) => resourceJson(job, config, resource))),
    module_calls: byName(config.children, (child) => ({
      source: concealAddress(child.caller!.source),
      expressions: byName(child.caller!.call.inputs, ({ expr }) => expressionJson(config, expr)),
      ...metaJson(config, child.caller!.call),
      module: moduleJson(job, child),
      version_constraint: child.caller!.version,
    })),
    actions: unlessEmpty(
      sortedByName(actions).map(([address, action]) => ({
        address,
        type: action.type,
        name: action.name,
        provider_config_key: findProvider(job, config, action.provider),
        ...metaJson(config, action),
      })),
    ),
    variables: byName(variables, (variable) => ({
      default: variable.default && knownPart(variable.default),
      description: variable.description,
      sensitive: variable.sensitive || undefined,
    })),
  };
}

/** `schemas` are by `schemaKey`. */
export function configurationJson(config: Config, schemas: Iterable<readonly [string, ResourceSchema]>): Jsonable {
  const job: Job = {
    schemas: new Map(Array.from(schemas, ([key, schema]) => [providerId(key), schema])),
    providers: new Map(),
  };
  const root = moduleJson(job, config);
  return { provider_config: byName(job.providers, (entry) => entry), root_module: root };
}
