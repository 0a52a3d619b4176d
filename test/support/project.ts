// The library on a scratch folder: quick, since `terraform_data` needs no plugin and no process is started.
import assert from 'node:assert/strict';
import { openProject } from '../../dist/index.js';
import { folder } from './folder.js';
import { labEnv } from './lab.js';

export function project(t, files, env = {}) {
  const scratch = folder(t, files, env);
  const events = [];
  const api = openProject({ dir: scratch.dir, env: { ...labEnv, ...env }, onEvent: (event) => events.push(event) });
  const optionsOf = ({ vars = {}, ...options } = {}) => ({
    variables: Object.entries(vars).map(([name, value]) => ({ name, value })),
    ...options,
  });

  async function withRun(options, action) {
    const run = await api.plan(optionsOf(options));
    try {
      return await action(run);
    } finally {
      await run.close();
    }
  }
  const plan = (options) => withRun(options, (run) => run.plan);
  const tryApply = (options) => withRun(options, (run) => run.apply());
  const state = () => JSON.parse(scratch.read('terraform.tfstate'));
  return {
    ...scratch,
    api,
    events,
    plan,
    tryApply,
    state,
    /** By id, for the objects that change. */
    async actions(options) {
      const { changes } = await plan(options);
      return Object.fromEntries(
        changes.filter(({ action }) => action !== 'no-op').map(({ id, action }) => [id, action]),
      );
    },
    async apply(options) {
      const result = await tryApply(options);
      assert.equal(
        result.status,
        'complete',
        JSON.stringify(result.diagnostics.map(({ summary, detail }) => [summary, detail])),
      );
      return result;
    },
    outputs: () => Object.fromEntries(Object.entries(state().outputs).map(([name, { value }]) => [name, value])),
    /** The stored objects of the resource with this name. */
    objects: (name) =>
      state()
        .resources.filter((each) => each.name === name)
        .flatMap(({ instances }) => instances),
  };
}
