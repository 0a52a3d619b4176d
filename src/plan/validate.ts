// Checks each block once, with no state and no provider configured.

import { limitTo } from '../base/limit.js';
import {
  allConfigs,
  type Config,
  graphOf,
  isEmptyProvider,
  type ProvisionerBlock,
  providerWarnings,
  type Resource,
  resolveProvider,
  sharedForEachWarnings,
} from '../config/index.js';
import { type Diagnostic, didYouMean, distinct, error, fail, throwIfErrors, warning } from '../diag/index.js';
import type { Engine, Plugins } from '../engine/index.js';
import { conditionOf, evaluateBlock, settingOf, validateBlock } from '../engine/index.js';
import {
  CheckLog,
  evaluateAll,
  type ModuleInstance,
  modulesBelow,
  providerKeyValue,
  providerOfBlock,
  type ResourceInstance,
  rootModule,
  withSelf,
} from '../eval/index.js';
import { isInDynamicContent } from '../hcl/index.js';
import { type BlockSchema, impliedType } from '../schema/index.js';
import {
  EPHEMERAL,
  formatPath,
  isPrimitive,
  type Path,
  type Type,
  UNKNOWN,
  unknownValue,
  type Value,
  withMarks,
} from '../value/index.js';
import { deprecations } from './deprecations.js';
import { evaluateProtection } from './protection.js';
import { listArguments } from './query/arguments.js';

function checkAttribute(block: BlockSchema, name: string, resource: Resource, range = resource.range): void {
  if (block.attributes.has(name) || block.blocks.has(name)) return;
  const hint = didYouMean(name, [...block.attributes.keys(), ...block.blocks.keys()]);
  fail('Unsupported attribute', `${resource.type} has no argument, block or attribute named "${name}".${hint}`, range);
}

async function validateProvisioner(
  { module, symbols }: ResourceInstance,
  block: ProvisionerBlock,
  self: Value,
): Promise<void> {
  const { findProvisioner, CONNECTION_SCHEMA } = await import('../provisioners/index.js');
  const provisioner = findProvisioner(block.type);
  if (!provisioner)
    fail(
      'Unknown provisioner',
      `There is no provisioner "${block.type}". Use local-exec, remote-exec or file.`,
      block.range,
    );
  if (block.connection) await module.decode(block.connection, CONNECTION_SCHEMA, withSelf(symbols, self));
  const problems = provisioner.validate(await module.decode(block.body, provisioner.schema, withSelf(symbols, self)));
  throwIfErrors(problems.map((problem) => ({ ...problem, range: problem.range ?? block.range })));
}

/** Evaluation misses an attribute that does not exist if the resource is repeated, or if try() hides it. */
function checkReferences(root: ModuleInstance, schemas: ReadonlyMap<Resource, BlockSchema>): void {
  for (const item of graphOf(root.config).values()) {
    for (const { item: needed, steps: [step] = [], key, variable } of [...item.needs, ...(item.selfReferences ?? [])]) {
      if (variable && isInDynamicContent(variable)) continue;
      const schema = needed.resource && schemas.get(needed.resource);
      if (!schema || (key === undefined && needed.resource!.repetition) || step?.kind !== 'attribute') continue;
      root.evaluation.work.start(() => checkAttribute(schema, step.name, needed.resource!, step.range));
    }
  }
}

function leadsNowhere(type: Type, [step, ...rest]: Path): boolean {
  if (step === undefined) return false;
  if (type.kind === 'object' && typeof step === 'string') {
    const member = type.attributes.get(step);
    return !member || leadsNowhere(member, rest);
  }
  return isPrimitive(type) || ('element' in type && typeof step !== 'string' && leadsNowhere(type.element, rest));
}

function checkIgnored(block: BlockSchema, resource: Resource, log: CheckLog): void {
  for (const path of resource.ignoreChanges === 'all' ? [] : resource.ignoreChanges) {
    const [name] = path;
    checkAttribute(block, name as string, resource);
    if (leadsNowhere(impliedType(block), path))
      fail('Unsupported attribute', `${resource.type} has no ${formatPath(path).slice(1)} to ignore.`, resource.range);
    const attribute = block.attributes.get(name as string);
    if (!attribute?.computed || attribute.optional) continue;
    const detail = `Only the provider sets "${name}", so there is no configured value to ignore. Remove it from ignore_changes.`;
    log.warn(warning('Redundant ignore_changes element', detail, resource.range));
  }
}

/** Terraform allows no `deprecated` on an output of the root module, and OpenTofu no blank one. */
function blankDeprecations({ module }: Config): Diagnostic[] {
  return [...module.outputs.values()]
    .filter(({ deprecated }) => deprecated?.trim() === '')
    .map(({ range }) =>
      error('Invalid deprecated argument', 'Say what to use instead, or remove the argument.', range),
    );
}

/** Errors and warnings. */
export async function validate(engine: Engine<never>, plugins: Plugins): Promise<Diagnostic[]> {
  const { config } = engine;
  const graph = graphOf(config);
  const checks = new CheckLog();
  const limit = limitTo(engine.parallelism);
  const schemas = new Map<Resource, BlockSchema>();

  async function validateInstance(instance: ResourceInstance, self: Value): Promise<void> {
    const { resource, module, symbols } = instance;
    const site = await plugins.unconfiguredSite(instance);
    checkIgnored(site.schema.block, resource, checks);
    if (typeof resource.preventDestroy === 'object') await evaluateProtection(module, resource.preventDestroy);
    const { pick } = providerOfBlock(instance);
    if (pick) await providerKeyValue(module, pick, symbols);
    const value = await evaluateBlock(instance, site);
    await limit(() => validateBlock(site, value));
    for (const block of resource.provisioners) await validateProvisioner(instance, block, self);
    if (resource.listing) await listArguments(instance);
    for (const trigger of resource.actionTriggers) {
      await conditionOf(instance, trigger);
      for (const { key } of trigger.actions) if (key) await module.evaluate(key, symbols);
    }
    // A condition that is false here may belong to a block with no instances.
    for (const { condition } of resource.preconditions) await module.evaluate(condition, symbols);
    for (const { condition } of resource.postconditions) await module.evaluate(condition, withSelf(symbols, self));
  }

  const root: ModuleInstance = rootModule(config, {
    ...settingOf(engine, plugins, new Map(), { applying: false }),
    phase: 'validate',
    checks,
    variable: () => UNKNOWN,
    async instance(instance) {
      const { block } = (await plugins.unconfiguredSite(instance)).schema;
      // The schema of a list is that of its arguments, and says nothing of its value.
      const { listing } = instance.resource;
      if (!listing) schemas.set(instance.resource, block);
      const self = withMarks(
        listing ? UNKNOWN : unknownValue(impliedType(block)),
        instance.addr.mode === 'ephemeral' ? EPHEMERAL : 0,
      );
      root.evaluation.work.start(() => validateInstance(instance, self));
      return self;
    },
  });

  const used = new Set([...graph.values()].flatMap((item) => item.needs.map((need) => need.item)));
  for (const { config: where, kind, range } of used) {
    const block =
      kind === 'provider' ? [...where.module.providers.values()].find((each) => each.range === range) : undefined;
    if (!block || isEmptyProvider(block)) continue;
    root.evaluation.work.start(async () =>
      plugins.settings((await modulesBelow(root, where.path))[0]!, resolveProvider(where, block)),
    );
  }
  for (const { module, path } of allConfigs(config)) {
    for (const action of module.actions.values())
      root.evaluation.work.start(async () => (await modulesBelow(root, path))[0]?.resource(action));
  }
  await evaluateAll(root);
  checkReferences(root, schemas);
  const errors = await root.evaluation.work.settle();
  const loaded = [...new Set(allConfigs(config).map(({ module }) => module))].flatMap((module) => module.warnings);
  // A module that is called many times has each of its warnings once.
  const warnings = distinct([...allConfigs(config).flatMap(providerWarnings), ...deprecations(config, schemas)]);
  return [
    ...loaded,
    ...warnings,
    ...sharedForEachWarnings(config),
    ...checks.warnings,
    ...blankDeprecations(config),
    ...errors,
  ];
}
