import { formatInstance, formatModule, type InstanceKey, type ModulePath } from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import {
  type Config,
  type InputVariable,
  type ModuleCall,
  type Output,
  type Reference,
  type Repetition,
  type Resource,
  resolveReference,
} from '../config/index.js';
import { type Body, bodyVariables, type Expr, type Variable, variablesOf } from '../hcl/index.js';
import { decodeBody, evaluate } from '../lang/index.js';
import type { BlockSchema } from '../schema/index.js';
import { numberValue, objectValue, stringValue, type Value } from '../value/index.js';
import { Budget } from './budget.js';
import {
  asCollection,
  assemble,
  checkInstanceCount,
  type Expansion,
  expand,
  representative,
  SINGLE,
  UNDECIDED,
} from './expansion.js';
import type { Evaluation, Host, Members, ModuleInstance, ResourceInstance, View } from './host.js';
import { outputValue, variableValue } from './named-values.js';
import { expandOver, splitPicks, standInsFor, withEachValue } from './picks.js';
import { ProviderFunctions } from './provider-functions.js';
import { type StandIns, scopeOf } from './scope.js';
import { checkSelfReferences } from './self-references.js';
import { NO_SYMBOLS, type Symbols } from './setting.js';
import { viewOf, viewOfVariable } from './views.js';
import { Memo, Work } from './work.js';

/** Starts an evaluation. Nothing is evaluated until it is asked for, and nothing twice. */
export function rootModule(config: Config, host: Host): ModuleInstance {
  const budget = host.phase === 'validate' || host.phase === 'plan' ? new Budget() : undefined;
  const evaluation = {
    host,
    work: new Work(),
    providerFunctions: new ProviderFunctions(host),
    budget,
    instanceCount: 0,
  };
  return new LazyModule(evaluation, config, [], NO_SYMBOLS);
}

class LazyModule implements ModuleInstance {
  readonly address: string;
  readonly host: Host;
  readonly root: ModuleInstance;
  readonly givenOutputs?: ReadonlyMap<string, Value>;
  readonly values: Memo<object, Value>;
  readonly calls: Memo<ModuleCall, Members<LazyModule>>;
  readonly resources: Memo<Resource, Members<ResourceInstance>>;
  /** By a list of names: that all of them have their values. */
  private readonly readied: Memo<readonly Variable[], undefined>;
  /** By a `depends_on` or a module call: that all in it is done. */
  private readonly waits: Memo<object, unknown>;
  private views?: Memo<Variable, View | undefined>;

  constructor(
    readonly evaluation: Evaluation,
    readonly config: Config,
    readonly path: ModulePath,
    readonly symbols: Symbols,
    readonly parent?: ModuleInstance,
  ) {
    this.address = formatModule(path);
    this.host = evaluation.host;
    this.root = parent?.root ?? this;
    this.givenOutputs = this.host.givenOutputs?.(path);
    this.values = new Memo(evaluation.work);
    this.calls = new Memo(evaluation.work);
    this.resources = new Memo(evaluation.work);
    this.readied = new Memo(evaluation.work);
    this.waits = new Memo(evaluation.work);
  }

  async evaluate(expr: Expr, given: Symbols, validating?: InputVariable): Promise<Value> {
    const late = withEachValue(given);
    const symbols = late ? await late : given;
    const standIns = await this.prepare(variablesOf(expr), symbols, validating);
    return this.compute(() => evaluate(expr, scopeOf(this, symbols, standIns)));
  }

  async evaluateWith(expr: Expr, given: Symbols, standIns: StandIns): Promise<Value> {
    const symbols = await (withEachValue(given) ?? given);
    const others = variablesOf(expr).filter((variable) => !standIns.has(variable));
    await Promise.all(others.map((variable) => this.ready(variablesOf(variable))));
    return this.compute(() => evaluate(expr, scopeOf(this, symbols, standIns)));
  }

  view(variable: Variable): Promise<View | undefined> {
    this.views ??= new Memo(this.evaluation.work);
    return this.views.get(variable, () => viewOfVariable(this, variable));
  }

  async decode(body: Body, schema: BlockSchema, given: Symbols): Promise<Value> {
    const late = withEachValue(given);
    const symbols = late ? await late : given;
    const standIns = await this.prepare(bodyVariables(body), symbols);
    return this.compute(() => {
      const block = decodeBody(body, schema, scopeOf(this, symbols, standIns));
      if (!this.evaluation.providerFunctions.isWaiting) this.evaluation.budget?.keep(block, body.range);
      return block;
    });
  }

  /** As `ready`, but an apply does without the blocks of which only one instance is picked. */
  private prepare(
    variables: readonly Variable[],
    symbols: Symbols,
    validating?: InputVariable,
  ): Promise<StandIns | undefined> | undefined {
    const split = this.host.phase === 'apply' ? splitPicks(this.config, variables) : undefined;
    if (validating || !split?.picks.length) return this.ready(variables, validating);
    const standIns = Promise.all(split.picks.map((pick) => standInsFor(this, pick, symbols)));
    return Promise.all([standIns, this.ready(split.others)]).then(([all]) => new Map(all.flat()));
  }

  private compute(action: () => Value): Promise<Value> {
    const { providerFunctions, budget } = this.evaluation;
    return providerFunctions.resolve(budget ? () => budget.spend(action) : action);
  }

  ready(variables: readonly Variable[], validating?: InputVariable): Promise<undefined> | undefined {
    if (variables.length === 0) return undefined;
    return this.readied.get(variables, async () => {
      await Promise.all(
        variables.map((variable) => {
          const reference = resolveReference(this.config, variable);
          return reference.kind === 'variable' && reference.variable === validating
            ? undefined
            : this.demand(reference);
        }),
      );
      return undefined;
    });
  }

  after(dependsOn: readonly Variable[]): Promise<unknown> | undefined {
    if (dependsOn.length === 0 || this.host.phase === 'apply' || this.host.phase === 'validate') return undefined;
    const waitFor = (reference: Reference): Promise<unknown> | undefined =>
      reference.kind === 'call' ? this.whole(reference.call) : this.demand(reference);
    return this.waits.get(dependsOn, () =>
      Promise.all(dependsOn.map((variable) => waitFor(resolveReference(this.config, variable)))),
    );
  }

  private whole(call: ModuleCall): Promise<unknown> {
    const contents = (child: LazyModule): Promise<unknown>[] => [
      ...[...child.config.module.resources.values()].filter((each) => !each.check).map((each) => child.resource(each)),
      ...[...child.config.module.calls.values()].map((each) => child.whole(each)),
    ];
    return this.waits.get(call, async () =>
      Promise.all([...(await this.children(call)).byKey.values()].flatMap(contents)),
    );
  }

  private demand(reference: Reference): Promise<unknown> | undefined {
    switch (reference.kind) {
      case 'variable':
        return this.variable(reference.variable);
      case 'local':
        return this.values.get(reference.local, () => this.evaluate(reference.local.expr, NO_SYMBOLS));
      case 'call':
        return this.call(reference.call);
      case 'resource':
        if (reference.key === undefined) return this.resource(reference.resource);
        return this.instances(reference.resource).then(({ byKey }) => {
          const instance = byKey.get(reference.key);
          return instance ? this.instance(instance) : this.resource(reference.resource);
        });
      case 'output':
        return this.children(reference.call).then(({ expansion, byKey }) => {
          const child = expansion.known ? byKey.get(reference.key) : undefined;
          return child?.output(reference.output);
        });
      case 'own':
      case 'symbol':
      case 'invalid':
        return undefined;
    }
  }

  demandNamed(wanted: (name: string) => boolean): void {
    const { variables, locals, outputs } = this.config.module;
    for (const variable of variables.values()) if (wanted(`var.${variable.name}`)) this.variable(variable);
    for (const local of locals.values())
      if (wanted(`local.${local.name}`)) this.demand({ kind: 'local', local, used: 1 });
    for (const output of outputs.values()) if (wanted(`output.${output.name}`)) this.output(output);
  }

  variable(variable: InputVariable): Promise<Value> {
    return this.values.get(variable, () => variableValue(this, variable));
  }

  output(output: Output): Promise<Value> {
    return this.values.get(output, () => outputValue(this, output));
  }

  instance(instance: ResourceInstance): Promise<Value> {
    return this.values.get(instance, () => this.host.instance(instance));
  }

  resource(resource: Resource): Promise<Value> {
    return this.values.get(resource, async () => {
      const { expansion, byKey } = await this.instances(resource);
      return assemble(
        resource.repetition,
        expansion,
        await Promise.all([...byKey.values()].map((each) => this.instance(each))),
      );
    });
  }

  async outputs(): Promise<Value> {
    const outputs = [...this.config.module.outputs.values()];
    const values = await Promise.all(outputs.map((output) => this.output(output)));
    return objectValue(outputs.map(({ name }, i) => [name, values[i]!]));
  }

  private call(call: ModuleCall): Promise<Value> {
    return this.values.get(call, async () => {
      const { expansion, byKey } = await this.children(call);
      const value = assemble(
        call.repetition,
        expansion,
        await Promise.all([...byKey.values()].map((child) => child.outputs())),
      );
      return asCollection(value, call, this.config.children.get(call.name)!.module);
    });
  }

  instances(resource: Resource): Promise<Members<ResourceInstance>> {
    const { mode, type, name } = resource;
    return this.resources.get(resource, () =>
      this.members(resource, (key, symbols) => {
        const addr = { module: this.path, mode, type, name, key };
        return { addr, address: formatInstance(addr), resource, module: this, symbols };
      }),
    );
  }

  children(call: ModuleCall): Promise<Members<LazyModule>> {
    const { name } = call;
    const config = this.config.children.get(name)!;
    return this.calls.get(call, () =>
      this.members(
        call,
        (key, symbols) => new LazyModule(this.evaluation, config, [...this.path, { name, key }], symbols, this),
      ),
    );
  }

  private async expansionOf(block: Resource | ModuleCall, repetition: Repetition): Promise<Expansion> {
    const isApply = this.host.phase === 'apply';
    const view = isApply && repetition.kind === 'for_each' ? await viewOf(this, repetition.expr) : undefined;
    if (view?.shape === 'for_each') return expandOver(view);
    const kept = repetition.kind === 'count' ? this.host.counts : undefined;
    const counts = kept && getOrCreate(kept, block, () => new Map());
    const counted = counts?.get(this.address);
    if (counted) return counted;
    const value = await this.evaluate(repetition.expr, NO_SYMBOLS);
    let expansion = expand(repetition, value);
    if (this.host.phase === 'validate') expansion = representative(repetition);
    if (!expansion.known) this.host.undecided?.(this, block, value);
    else counts?.set(this.address, expansion);
    return expansion;
  }

  private async members<T>(
    block: Resource | ModuleCall,
    make: (key: InstanceKey, symbols: Symbols) => T,
  ): Promise<Members<T>> {
    if (this.givenOutputs) return { expansion: UNDECIDED, byKey: new Map() };
    await this.after(block.dependsOn);
    const expansion = block.repetition ? await this.expansionOf(block, block.repetition) : SINGLE;
    if ('mode' in block) checkSelfReferences(this, block, expansion.instances);
    this.evaluation.instanceCount += expansion.instances.size;
    const { budget, instanceCount } = this.evaluation;
    if (budget) budget.admit(instanceCount, block.range);
    else checkInstanceCount(instanceCount, block.range);
    const byKey = new Map<InstanceKey, T>();
    for (const [key, symbols] of expansion.instances) byKey.set(key, make(key, symbols));
    return { expansion, byKey };
  }
}

/** A module instance that the configuration may no longer have, for blocks that use only `self`, `path` and the like. */
export function detachedModule(root: ModuleInstance, config: Config, path: ModulePath): ModuleInstance {
  return new LazyModule(root.evaluation, config, path, NO_SYMBOLS, root);
}

/** What an instance's key alone says: `count.index` or `each.key`. */
export function keySymbols(key: InstanceKey): Symbols {
  if (key === undefined) return NO_SYMBOLS;
  return new Map<string, Value>([
    typeof key === 'number' ? ['count.index', numberValue(key)] : ['each.key', stringValue(key)],
  ]);
}

function anySymbols({ repetition }: Resource | ModuleCall): Symbols {
  return representative(repetition!).instances.get(undefined)!;
}

/** An instance that stands for all of a block whose keys are unknown. */
export function anyInstance(module: ModuleInstance, resource: Resource): ResourceInstance {
  const { mode, type, name } = resource;
  const addr = { module: module.path, mode, type, name };
  return { addr, address: formatInstance(addr), resource, module, symbols: anySymbols(resource) };
}

/** The same for a module call. It has a host and errors of its own, and takes its inputs from `parent`. */
export function anyChild(parent: ModuleInstance, call: ModuleCall, host: Host): ModuleInstance {
  const { name } = call;
  const evaluation = { ...parent.evaluation, host, work: new Work() };
  return new LazyModule(
    evaluation,
    parent.config.children.get(name)!,
    [...parent.path, { name }],
    anySymbols(call),
    parent,
  );
}
