// A cloud and a state, with the real planner and the real scheduler between them. Nothing touches the disk.
import { parseTarget } from '../../../src/addr/index.js';
import { applyPlan } from '../../../src/apply/index.js';
import { loadConfig } from '../../../src/config/index.js';
import { DiagnosticError } from '../../../src/diag/index.js';
import { withPlugins } from '../../../src/engine/index.js';
import { createPlan } from '../../../src/plan/index.js';
import { copyState, emptyState, putInstance } from '../../../src/state/index.js';

export class Site {
  state = emptyState();
  /** Called before each result is recorded. It may throw, as a journal does that cannot be written. */
  beforeRecord = (_address) => {};

  constructor(cloud) {
    this.cloud = cloud;
  }

  /** `files` has each module's text by its folder. `rules` is the text of the user's rule file, or else of a pack. */
  load(files, rules, { pack = false, parallelism = 10, exemptions = '' } = {}) {
    const file = { name: 'c.ordo.hcl', text: rules };
    const own = [{ name: 'exempt.ordo.hcl', text: exemptions }, ...(pack ? [] : [file])];
    const reader = (dir) => [{ name: `${dir}/main.tf`, text: files[dir] }, ...(dir === '.' ? own : [])];
    this.engine = {
      config: loadConfig({ reader }),
      dir: '.',
      cwd: '.',
      env: {},
      workspace: 'default',
      parallelism,
      provider: async (source) => ({ source, start: () => this.cloud.provider }),
      pack: () => (pack ? { name: 'c', file } : undefined),
      emit() {},
    };
  }

  /** Gives `{ plan }` or `{ refusal }`. */
  async plan({ rules = 'on', mode = 'normal', replace = [], targets = [], excludes = [], refresh = true } = {}) {
    const request = { state: this.state, variables: new Map(), mode, rules, refresh };
    const aim = {
      replace: replace.map((text) => parseTarget(text)),
      targets: targets.map((text) => parseTarget(text)),
      excludes: excludes.map((text) => parseTarget(text)),
    };
    try {
      return {
        plan: await withPlugins(this.engine, (plugins) => createPlan(this.engine, plugins, { ...request, ...aim })),
      };
    } catch (caught) {
      if (caught instanceof DiagnosticError) return { refusal: caught.message };
      throw caught;
    }
  }

  /** `mishap` strikes the change with the number `at`: it fails "before" or "after" its effect, or the user says "stop". */
  apply(plan, { at, mishap } = {}) {
    const stop = new AbortController();
    let calls = 0;
    this.cloud.fault = () => {
      if (calls++ !== at) return undefined;
      return mishap === 'stop' ? stop.abort() : mishap;
    };
    this.state = copyState(plan.priorState);
    const recorder = {
      state: this.state,
      begin: async () => {},
      record: async (address, instance) => {
        this.beforeRecord(address);
        putInstance(this.state, address, instance);
      },
    };
    const engine = { ...this.engine, signal: stop.signal };
    return withPlugins(engine, (plugins) => applyPlan(engine, plugins, plan, new Map(), recorder));
  }

  /** The objects in the state, as `{ address, id, deposed }`. */
  tracked() {
    return [...this.state.instances].flatMap(([address, { current, deposed = [] }]) =>
      [[undefined, current], ...deposed].flatMap(([key, object]) =>
        object ? [{ address, id: JSON.parse(object.attributes).id, deposed: key !== undefined }] : [],
      ),
    );
  }
}
