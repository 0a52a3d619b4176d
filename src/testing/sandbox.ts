// A state that lives in memory, and the plans and applies on it.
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
import { copyState, emptyState, type Intent, putInstance, type Recorder, type State } from '../state/index.js';
import type { Value } from '../value/index.js';
import type { Leftovers } from './events.js';
import { isCheckFailure } from './expectations.js';

/** How a run plans and applies. The clean-up uses that of the last run that applied. */
export interface Setup {
  readonly run: string;
  readonly engine: Engine<ApplyEvent>;
  readonly variables: ReadonlyMap<string, Value>;
}

type Wishes = Pick<PlanRequest, 'mode' | 'refresh' | 'replace' | 'targets' | 'warnings' | 'unprotected'>;

export class Sandbox implements Recorder {
  state: State = emptyState();
  last?: Setup;
  /** That of the latest plan. */
  private request?: PlanRequest;
  private readonly underWay = new Set<Intent>();

  async begin(intent: Intent): Promise<void> {
    this.underWay.add(intent);
  }

  async record(...[address, instance, ends]: Parameters<Recorder['record']>): Promise<void> {
    putInstance(this.state, address, instance);
    if (ends) this.underWay.delete(ends);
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
