// The real engine, provider, pack and simulator in one process, on a clock that never waits.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { openProject } from '../../../src/index.js';
import { REAL_CLOCK } from '../../../src/providers/fly/clock.js';
import { folder } from '../../support/folder.js';
import { cloud, fastClock } from '../support.js';

// The engine starts the provider on the real clock. Each test file has a process of its own.
const clock = Object.assign(REAL_CLOCK, fastClock());

/** `count` machines, each on a volume. `volume` and `machine` are more lines for their blocks. */
export function configuration({ count = 1, name = 'data', region = 'ams', size = 2, image = 'redis:7', ...more } = {}) {
  const {
    prefix = 'db',
    volume = '',
    machine = '',
    mount = 'id',
    volumeIndex = 'count.index',
    machineRegion = region,
    machines = count,
    rest = '',
  } = more;
  return `
terraform {
  required_providers {
    fly = { source = "fly-apps/fly" }
  }
}
resource "fly_app" "db" { name = "db" }
resource "fly_volume" "db" {
  count  = ${count}
  app    = fly_app.db.name
  name   = "${name}"
  region = "${region}"
  size   = ${size}
  ${volume}
}
resource "fly_machine" "db" {
  count  = ${machines}
  app    = fly_app.db.name
  name   = "${prefix}\${count.index}"
  region = "${machineRegion}"
  image  = "${image}"
  mounts = [{ path = "/data", volume = fly_volume.db[${volumeIndex}].${mount} }]
  ${machine}
}
${rest}`;
}

export const errorsOf = ({ diagnostics }) =>
  diagnostics
    .filter(({ severity }) => severity === 'error')
    .map(({ summary, detail }) => `${summary}: ${detail}`)
    .join('\n');

/** Applies `first`. Each method's `edit` is laid over that, and `options` are those of a plan. */
export async function fleet(t, first = {}, settings = {}) {
  let onAnswer = (_line) => {};
  const fly = await cloud(
    t,
    { clock, lagMs: 500, copyMs: 5000, newAppMs: 0, bootMs: 40, stepMs: 40, ...settings },
    (line) => onAnswer(line),
  );
  let here = folder(t);

  async function withRun(edit, options, action) {
    here.write({ 'main.tf': configuration({ ...first, ...edit }) });
    const run = await openProject({ dir: here.dir, env: { ...fly.env }, onEvent: options.onEvent }).plan(options);
    try {
      return await action(run);
    } finally {
      await run.close();
    }
  }
  const plan = (edit = {}, options = {}) => withRun(edit, options, (run) => run.plan);
  const tryApply = (edit = {}, options = {}) =>
    withRun(edit, options, async (run) => ({ ...(await run.apply()), plan: run.plan }));

  /** There must be nothing left to do afterwards. */
  async function apply(edit = {}, options = {}) {
    const result = await tryApply(edit, options);
    assert.equal(result.status, 'complete', errorsOf(result));
    assert.deepEqual((await plan(edit)).schedule.steps, []);
    return result;
  }

  /**
   * As `kill -9` when Fly has carried out a request for which `isLast` holds, and the answer is on its way: later runs get
   * the folder as it is at that moment, and Fly hears no more from this one. False if the apply ended before.
   */
  async function kill(edit, isLast, options = {}) {
    const dying = here;
    let listen = () => {};
    const onEvent = ({ type }) => {
      if (type !== 'apply-start') return;
      onAnswer = (line) => {
        if (here !== dying || !isLast(line)) return;
        here = folder(t);
        cpSync(dying.dir, here.dir, { recursive: true });
        listen = fly.inject({ on: /./, answer: { status: 401 }, times: Infinity });
      };
    };
    await tryApply(edit, { ...options, onEvent });
    onAnswer = () => {};
    listen();
    return here !== dying;
  }

  /** By index, the ids of the volumes that the state file tracks, the current one first. */
  function tracked() {
    const { instances } = JSON.parse(here.read('terraform.tfstate')).resources.find(
      ({ type }) => type === 'fly_volume',
    );
    const ids = [];
    for (const { index_key, attributes } of instances) ids[index_key] = [...(ids[index_key] ?? []), attributes.id];
    return ids;
  }

  if (first.rest?.includes('backend')) {
    here.write({ 'main.tf': configuration(first) });
    await openProject({ dir: here.dir, env: { ...fly.env } }).init();
  }
  assert.equal(errorsOf(await tryApply()), '');
  fly.requests.length = 0;
  return {
    fly,
    plan,
    tryApply,
    apply,
    kill,
    tracked,
    project: () => openProject({ dir: here.dir, env: { ...fly.env } }),
    /** By index, the content of the current volume. */
    contents: () => tracked().map(([id]) => fly.contentOf('db', id)),
    write: (files) => here.write(files),
    read: (name) => here.read(name),
    /** The id of the volume that a machine of this name mounts. */
    mounted: async (name) => (await fly.live('machines')).find((each) => each.name === name)?.config.mounts[0].volume,
  };
}

export function assertKept(content, earlier) {
  assert.ok(earlier.length > 0, 'there was no data to keep');
  assert.deepEqual(content?.slice(0, earlier.length), earlier);
}
