// The static reference graph: one item for each block of each module in the tree.

import { formatName, type InstanceKey, providerBlockId, within } from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import { collecting, type Diagnostic, didYouMean, error, fail, type Range, throwIfErrors } from '../diag/index.js';
import { bodyVariables, computedKeyOf, type Expr, type Step, type Variable } from '../hcl/index.js';
import { keyOf } from './arguments.js';
import { checkArguments, checkBuiltIn, checkImportProvider } from './fit.js';
import { importsOf } from './imports.js';
import { allConfigs, type Config, type Resource } from './model.js';
import { checkProviderInstances } from './provider-instances.js';
import { checkProviders, type ProviderConfig, resolveProvider } from './providers.js';
import { resolveReference } from './reference.js';
import { conditionUses, expressionUses, importUses, provisionerUses, resourceUses, triggerUses } from './uses.js';

export interface Item {
  /** Such as `module.a.var.x`. A resource's is its `formatConfigResource`. */
  readonly id: string;
  readonly config: Config;
  /** `expansion` decides a module's instances, and all in the module need it; `call` needs all in the module. */
  readonly kind:
    | 'variable'
    | 'local'
    | 'output'
    | 'resource'
    | 'provider'
    | 'expansion'
    | 'call'
    | 'check'
    | 'import'
    | 'action';
  readonly resource?: Resource;
  readonly needs: Need[];
  /** What a resource's provisioners read of that resource itself, and what its `depends_on` names of it. */
  siblings?: Need[];
  /** What a resource's arguments read of that resource itself. */
  selfReferences?: Need[];
  /** The actions that a resource may trigger. They are not among its needs, since an action may need the resource. */
  actions?: Item[];
  range?: Range;
}

export interface Need {
  readonly item: Item;
  /** Only this instance of the resource, or of the module whose output it is. */
  readonly key?: InstanceKey;
  /** The steps that lead into a resource's instance. */
  readonly steps?: readonly Step[];
  /** Each instance uses the resource's instance with its own key, as by `[count.index]`. It still depends on them all. */
  readonly byOwnKey?: boolean;
  /** A provisioner or a postcondition reads it, so the planned value does not show how much of it is used. */
  readonly readLate?: boolean;
  /** The name in an expression that asks for it. */
  readonly variable?: Variable;
}

/** Whether a key is just `count.index` or `each.key`. */
export function isOwnKey(key: Expr | undefined): boolean {
  const [step, more] = key?.kind === 'variable' ? key.steps : [];
  if (key?.kind !== 'variable' || step?.kind !== 'attribute' || more) return false;
  return ['count.index', 'each.key'].includes(`${key.name}.${step.name}`);
}

function usedBy({ repetition, provisioners, postconditions }: Resource, variable: Variable, need: Need): Need {
  const isRepeatedOver = repetition?.kind === 'for_each' && repetition.expr === variable;
  const byOwnKey =
    need.item.resource !== undefined && need.key === undefined && (isRepeatedOver || isOwnKey(computedKeyOf(variable)));
  const readLate = [...provisioners.flatMap(provisionerUses), ...conditionUses(postconditions)].includes(variable);
  return { ...need, byOwnKey, readLate };
}

/** By id, each item after all that it needs. */
export type Graph = ReadonlyMap<string, Item>;

/** `items`, and all that they need. */
export function withNeeds(items: Iterable<Item>): Set<Item> {
  const found = new Set(items);
  for (const item of found) for (const need of item.needs) found.add(need.item);
  return found;
}

class Builder {
  readonly items = new Map<string, Item>();
  readonly diagnostics: Diagnostic[] = [];

  item(config: Config, kind: Item['kind'], name: string, resource?: Resource): Item {
    const id = kind === 'provider' || kind === 'import' ? name : within(config.address, name);
    let item = this.items.get(id);
    if (!item) {
      item = { id, config, kind, resource, needs: [], siblings: resource?.provisioners.length ? [] : undefined };
      this.items.set(id, item);
      if (config.caller) item.needs.push({ item: this.expansion(config.caller.config, config.caller.call.name) });
    }
    return item;
  }

  expansion(config: Config, call: string): Item {
    return this.item(config, 'expansion', `module.${call} (expand)`);
  }

  resource(config: Config, resource: Resource): Item {
    return this.item(config, 'resource', formatName(resource), resource);
  }

  provider({ addr, config }: ProviderConfig): Item {
    return this.item(config, 'provider', providerBlockId(addr));
  }

  needOf(config: Config, variable: Variable): Need | undefined {
    const reference = resolveReference(config, variable);
    switch (reference.kind) {
      case 'variable':
        return { item: this.item(config, 'variable', `var.${reference.variable.name}`) };
      case 'local':
        return { item: this.item(config, 'local', `local.${reference.local.name}`) };
      case 'resource':
      case 'own': {
        const { resource, key, used } = reference;
        return {
          item: this.resource(config, resource),
          key,
          steps: variable.steps.slice(key === undefined ? used : used + 1),
        };
      }
      case 'call':
        return { item: this.item(config, 'call', `module.${reference.call.name}`) };
      case 'output': {
        const child = config.children.get(reference.call.name)!;
        return { item: this.item(child, 'output', `output.${reference.output.name}`), key: reference.key };
      }
      case 'symbol':
      case 'invalid':
        return undefined;
    }
  }

  /** Makes `item` need what `variables` name in `config`. With `maySelfRefer`, names of `item` itself are passed over. */
  link(item: Item, range: Range, variables: readonly Variable[], config = item.config, maySelfRefer = false): Item {
    item.range ??= range;
    for (const variable of variables) {
      collecting(this.diagnostics, () => {
        const need = this.needOf(config, variable);
        if (need?.item === item && maySelfRefer) {
          item.siblings?.push({ ...need, variable });
          return;
        }
        if (need && resolveReference(config, variable).kind === 'own') {
          const list = item.resource!.dependsOn.includes(variable) ? 'siblings' : 'selfReferences';
          item[list] = [...(item[list] ?? []), { ...need, variable }];
          return;
        }
        if (need?.item === item) fail('Self-referential block', `${item.id} may not refer to itself.`, variable.range);
        const check = need?.item.resource?.check;
        if (check && item.id !== within(config.address, `check.${check}`)) {
          fail(
            'Reference to scoped resource',
            `${need.item.id} can be used only inside check "${check}".`,
            variable.range,
          );
        }
        if (!need) return;
        if (item.kind === 'provider')
          item.needs.push({ ...need, variable, byOwnKey: isOwnKey(computedKeyOf(variable)) });
        else item.needs.push({ ...(item.resource ? usedBy(item.resource, variable, need) : need), variable });
      });
    }
    return item;
  }

  checkWhole(config: Config, dependsOn: readonly Variable[]): void {
    for (const variable of dependsOn) {
      const reference = collecting([], () => resolveReference(config, variable));
      // What follows a module's name is an output, which may be named.
      if (!reference || reference.kind === 'call') continue;
      if (!variable.steps.slice(reference.used).some(({ kind }) => kind === 'attribute')) continue;
      const detail = 'Name the whole resource, instance or value, not an attribute.';
      this.diagnostics.push(error('Invalid depends_on reference', detail, variable.range));
    }
  }

  /** A block needs its provider's configuration, and whatever picks an instance of that. */
  linkProvider(item: Item, block: Resource): void {
    const provider = resolveProvider(item.config, block.provider, block.range);
    item.needs.push({ item: this.provider(provider) });
    const { pick } = provider;
    if (pick) this.link(item, block.range, expressionUses([pick.expr]), pick.passedTo?.caller?.config);
  }

  addResource(config: Config, resource: Resource): Item {
    const item = this.link(this.resource(config, resource), resource.range, [
      ...resourceUses(resource),
      ...resource.dependsOn,
    ]);
    this.checkWhole(config, resource.dependsOn);
    this.link(item, resource.range, resource.provisioners.flatMap(provisionerUses), config, true);
    this.link(item, resource.range, triggerUses(resource), config, true);
    collecting(this.diagnostics, () => {
      this.linkProvider(item, resource);
      for (const { resource: name, key, range } of resource.triggers) {
        const trigger = config.module.resources.get(name);
        if (!trigger) fail('Reference to undeclared resource', `There is no resource "${name}" in this module.`, range);
        // Refused once the block has an instance.
        if (trigger === resource) continue;
        item.needs.push({
          item: this.resource(config, trigger),
          key: key?.kind === 'literal' ? keyOf(key.value) : undefined,
          byOwnKey: isOwnKey(key),
        });
      }
    });
    return item;
  }

  addAction(config: Config, action: Resource): void {
    const item = this.link(this.item(config, 'action', formatName(action)), action.range, resourceUses(action));
    collecting(this.diagnostics, () => this.linkProvider(item, action));
  }

  /** A resource needs what its actions need, except where that needs the resource in turn. So this comes last. */
  addTriggers(item: Item): void {
    for (const { action: name, key, range } of item.resource?.actionTriggers.flatMap(({ actions }) => actions) ?? []) {
      const action = this.items.get(within(item.config.address, name));
      if (!action) {
        const detail = `There is no ${name} in this module.${didYouMean(name, item.config.module.actions.keys())}`;
        this.diagnostics.push(error('action_trigger actions references non-existent action', detail, range));
        continue;
      }
      item.actions = [...(item.actions ?? []), action];
      const repeatedOver = item.config.module.actions.get(name)!.repetition?.expr;
      for (const need of action.needs) {
        if (withNeeds([need.item]).has(item)) continue;
        const { variable } = need;
        const isPicked = variable !== undefined && (variable === repeatedOver || isOwnKey(computedKeyOf(variable)));
        const byOwnKey = need.item.resource !== undefined && isOwnKey(key) && isPicked;
        item.needs.push({ ...need, byOwnKey, readLate: true });
      }
    }
  }

  addModule(config: Config): void {
    const { module, caller } = config;
    const members: Item[] = [];
    this.diagnostics.push(
      ...checkArguments(config),
      ...checkBuiltIn(module),
      ...checkProviders(config),
      ...checkProviderInstances(config),
    );
    for (const { name, range, validations } of module.variables.values()) {
      const input = caller?.call.inputs.get(name);
      const item = this.item(config, 'variable', `var.${name}`);
      this.link(item, input?.range ?? range, expressionUses([input?.expr]), caller?.config);
      members.push(this.link(item, range, conditionUses(validations), config, true));
    }
    for (const { name, range, expr } of module.locals.values()) {
      members.push(this.link(this.item(config, 'local', `local.${name}`), range, expressionUses([expr])));
    }
    for (const { name, range, expr, dependsOn, preconditions } of module.outputs.values()) {
      this.checkWhole(config, dependsOn);
      const uses = [...expressionUses([expr]), ...dependsOn, ...conditionUses(preconditions)];
      members.push(this.link(this.item(config, 'output', `output.${name}`), range, uses));
    }
    for (const resource of module.resources.values()) {
      const item = this.addResource(config, resource);
      if (!resource.check) members.push(item);
    }
    for (const action of module.actions.values()) this.addAction(config, action);
    for (const block of module.providers.values()) {
      collecting(this.diagnostics, () => {
        const provider = resolveProvider(config, block, block.range);
        const uses = [...bodyVariables(block.body), ...expressionUses([block.forEach])];
        if (provider.block === block) this.link(this.provider(provider), block.range, uses);
      });
    }
    for (const { name, range, repetition, dependsOn } of module.calls.values()) {
      this.checkWhole(config, dependsOn);
      const expansion = this.link(this.expansion(config, name), range, [
        ...expressionUses([repetition?.expr]),
        ...dependsOn,
      ]);
      const call = this.link(this.item(config, 'call', `module.${name}`), range, []);
      call.needs.push({ item: expansion });
      members.push(call);
    }
    for (const { name, range, assertions } of module.checks.values()) {
      this.link(this.item(config, 'check', `check.${name}`), range, conditionUses(assertions));
    }
    if (!caller) return;
    const call = this.item(caller.config, 'call', `module.${caller.call.name}`);
    for (const item of members) call.needs.push({ item });
  }

  addImports(root: Config): void {
    for (const { id, config, blocks, resource } of [...importsOf(root).values()].flat()) {
      const item = this.item(config, 'import', id);
      const target = this.items.get(resource);
      target?.needs.push({ item });
      for (const block of blocks) {
        this.link(item, block.range, importUses(block));
        this.diagnostics.push(...checkImportProvider(block, target?.resource));
      }
    }
  }
}

/** Depth first without recursion, since a chain of references may be very long. */
function sorted(items: Iterable<Item>): Map<string, Item> {
  const done = new Map<string, Item>();
  const open = new Set<Item>();
  for (const start of items) {
    const stack = done.has(start.id) ? [] : [{ item: start, next: 0 }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      open.add(top.item);
      const needed = top.item.needs[top.next++]?.item;
      if (!needed) {
        open.delete(top.item);
        done.set(top.item.id, top.item);
        stack.pop();
      } else if (open.has(needed)) {
        const cycle = stack.slice(stack.findIndex(({ item }) => item === needed)).map(({ item }) => item.id);
        const shown = cycle.length > 20 ? [...cycle.slice(0, 20), `and ${cycle.length - 20} more`] : cycle;
        fail(
          `Cycle: ${shown.join(', ')}`,
          'Each of these needs the next, and the last needs the first. Remove one of the references.',
          needed.range,
        );
      } else if (!done.has(needed.id)) stack.push({ item: needed, next: 0 });
    }
  }
  return done;
}

const graphs = new WeakMap<Config, Graph>();

/** Throws if a reference is undeclared, or if references form a cycle. */
export function graphOf(root: Config): Graph {
  return getOrCreate(graphs, root, () => {
    const builder = new Builder();
    for (const config of allConfigs(root)) builder.addModule(config);
    builder.addImports(root);
    for (const item of builder.items.values()) builder.addTriggers(item);
    throwIfErrors(builder.diagnostics);
    return sorted(builder.items.values());
  });
}
