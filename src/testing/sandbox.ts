// A state that lives in memory, and the plans and applies on it.
import { formatInstance } from '../addr/index.js';
import { type ApplyEvent, type ApplyResult, applyPlan } from '../apply/index.js';
import { type Diagnostic, diagnosticsOf } from '../diag/index.js';
import { type Engine, type Plugins, passingInterrupt, withPlugins } from '../engine/index.js';
import {
  createPlan,
  forgottenObjects,
  nextRequest,
  type Plan,
  type PlanRequest,
  planLaterStage,
} from '../plan/index.js';
import {
  copyState,
  emptyState,
  type Intent,
  putInstance,
  type Recorder,
  type State,
  visibleIdOf,
} from '../state/index.js';
import type { Value } from '../value/index.js';
import type { Leftovers } from './events.js';
import { isCheckFailure } from './expectations.js';

/** How a run plans and applies. The clean-up uses that of the last run that applied. */
export interface Setup {
  readonly run: string;
  readonly engine: Engine<ApplyEvent>;
  readonly variables: ReadonlyMap<string, Value>;
}

/** Names the real objects of one test file in a place that outlasts a kill. */
export interface Trail {
  /** Replaces what was noted under `key`. */
  note(key: string, objects: readonly string[]): Promise<void>;
  /** The objects are gone, or have been reported. */
  discard(): void;
}

type Wishes = Pick<PlanRequest, 'mode' | 'refresh' | 'replace' | 'targets' | 'warnings' | 'unprotected'>;

export class Sandbox implements Recorder {
  state: State = emptyState();
  last?: Setup;
  /** That of the latest plan. */
  private request?: PlanRequest;
  private readonly underWay = new Set<Intent>();

  /** The addresses of the managed objects that have had a provider which is no mock. */
  private readonly real = new Set<string>();

  constructor(private readonly note: Trail['note']) {}

  async begin(intent: Intent): Promise<void> {
    const { address, action } = intent;
    this.underWay.add(intent);
    if (action === 'create' && this.real.has(address))
      await this.note(`create ${address}`, [`${address}, which was being created`]);
  }

  async record(...[address, instance, ends]: Parameters<Recorder['record']>): Promise<void> {
    putInstance(this.state, address, instance);
    if (ends) this.underWay.delete(ends);
    if (!this.real.has(address)) return;
    const ids = [instance?.current ?? [], ...(instance?.deposed?.values() ?? [])].flat().map(visibleIdOf);
    await this.note(
      address,
      ids.map((id) => (id === undefined ? address : `${address} [id=${id}]`)),
    );
    if (ends?.action === 'create') await this.note(`create ${address}`, []);
  }

  private async planFor({ engine }: Setup, plugins: Plugins, request: PlanRequest): Promise<Plan> {
    const plan = await passingInterrupt(engine.signal, plugins, () => createPlan(engine, plugins, request));
    this.request = request;
    return plan;
  }

  plan(setup: Setup, plugins: Plugins, wishes: Wishes): Promise<Plan> {
    const { variables } = setup;
    return this.planFor(setup, plugins, { ...wishes, excludes: [], rules: 'on', state: this.state, variables });
  }

  private applyOne(setup: Setup, plan: Plan): Promise<ApplyResult> {
    for (const { addr, provider } of plan.changes)
      if (addr.mode === 'managed' && !setup.engine.standIns?.isMocked(provider)) this.real.add(formatInstance(addr));
    this.state = copyState(plan.priorState);
    return withPlugins(setup.engine, (plugins) => applyPlan(setup.engine, plugins, plan, setup.variables, this));
  }

  /** Applies the plan that was made last, and all that it defers. Only the last of those applies is inspected. */
  async apply(setup: Setup, first: Plan): Promise<Diagnostic[]> {
    this.last = setup;
    const uninspected = { ...setup, engine: { ...setup.engine, inspect: undefined } };
    const diagnostics: Diagnostic[] = [];
    for (let plan = first; ; ) {
      const result = await this.applyOne(plan.later ? uninspected : setup, plan);
      // Each apply decides the checks afresh.
      diagnostics.push(...result.diagnostics.filter((each) => result.status !== 'deferred' || !isCheckFailure(each)));
      if (result.status !== 'deferred') return diagnostics;
      const request = nextRequest(this.request!, plan, this.state);
      const attempt = (): Promise<Plan> =>
        withPlugins(setup.engine, (plugins) => this.planFor(uninspected, plugins, request));
      plan = await planLaterStage(plan, { attempt, signal: setup.engine.signal });
      diagnostics.push(...plan.warnings.filter((each) => !isCheckFailure(each)));
    }
  }

  /** Destroys all that the state holds, even after an interrupt, and gives the errors. It warns of what it must forget. */
  async destroy(): Promise<Diagnostic[]> {
    if (!this.last || this.remains().objects.length === 0) return [];
    const setup = { ...this.last, engine: { ...this.last.engine, signal: undefined, inspect: undefined } };
    const wishes = { mode: 'destroy', refresh: true, replace: [], targets: [], unprotected: true } as const;
    const errorsIn = (all: readonly Diagnostic[]): Diagnostic[] => all.filter(({ severity }) => severity === 'error');
    try {
      const plan = await withPlugins(setup.engine, (plugins) => this.plan(setup, plugins, wishes));
      const real = plan.changes.filter(({ provider }) => !setup.engine.standIns?.isMocked(provider));
      return [...forgottenObjects(real), ...errorsIn(await this.apply(setup, plan))];
    } catch (caught) {
      return errorsIn(diagnosticsOf(caught));
    }
  }

  remains(): Pick<Leftovers, 'objects' | 'uncertain'> {
    const objects = [...this.state.instances]
      .filter(([, { addr }]) => addr.mode === 'managed')
      .flatMap(([address, { current, deposed }]) => [
        ...(current ? [{ address }] : []),
        ...Array.from(deposed?.keys() ?? [], (key) => ({ address, deposed: key })),
      ]);
    const creating = [...this.underWay].filter(({ action }) => action === 'create');
    return { objects, uncertain: creating.map(({ address }) => address) };
  }
}
