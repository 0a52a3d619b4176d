// Runs ordo and OpenTofu side by side on one folder.
import assert from 'node:assert/strict';

/** The paths of the `true` leaves: the engines pad the rest of such a tree differently. */
function flagged(tree, path = '') {
  if (tree === true) return [path];
  return tree && typeof tree === 'object'
    ? Object.entries(tree)
        .flatMap(([key, child]) => flagged(child, `${path}/${key}`))
        .sort()
    : [];
}

function essentials(change) {
  const { actions, before = null, after = null, after_unknown, replace_paths = [], importing } = change;
  return { actions, before, after, unknown: flagged(after_unknown), replace_paths, importing: importing?.id };
}

/** Saves a plan and gives it as `show -json` prints it. */
export async function planJson(tool, ...args) {
  await tool('plan', '-out=saved.plan', ...args);
  return JSON.parse((await tool('show', '-json', 'saved.plan')).stdout);
}

/** By address, such as `delete,create`. Objects that do not change are left out. */
export function actionsOf(plan) {
  const changes = (plan.resource_changes ?? []).map(({ address, deposed, change }) => [
    deposed ? `${address} (deposed)` : address,
    change.actions.join(),
  ]);
  return Object.fromEntries(changes.filter(([, actions]) => actions !== 'no-op'));
}

function digest(plan) {
  const resources = (plan.resource_changes ?? []).map(({ address, change, action_reason, previous_address }) => [
    address,
    { ...essentials(change), action_reason, previous_address },
  ]);
  const outputs = Object.entries(plan.output_changes ?? {}).map(([name, change]) => [
    `output.${name}`,
    essentials(change),
  ]);
  return Object.fromEntries([...resources, ...outputs]);
}

function managedObjects(text) {
  const { resources, outputs } = JSON.parse(text);
  const objects = resources
    .filter(({ mode }) => mode === 'managed')
    .flatMap(({ module, type, name, instances }) =>
      instances.map(({ index_key, attributes, dependencies, create_before_destroy, status }) => [
        [module, type, name, index_key].join(' '),
        { attributes, dependencies, create_before_destroy, status },
      ]),
    );
  return { outputs, ...Object.fromEntries(objects) };
}

/** Both engines must plan the same. ordo applies; then the peer must find nothing to do, and nothing to put right in the state. */
export async function sameAsPeer(project, ...args) {
  const { ordo, tofu, read } = project;
  const expected = digest(await planJson(tofu, ...args));
  assert.deepEqual(digest(await planJson(ordo, ...args)), expected);
  const { stdout } = await ordo('apply', 'saved.plan');
  if (args.some((arg) => /^-(destroy|target|exclude)/.test(arg))) return stdout;
  const written = managedObjects(read('terraform.tfstate'));
  const peer = await tofu('apply', '-auto-approve', ...args.filter((arg) => arg.startsWith('-var')));
  assert.match(peer.stdout, /No changes/);
  assert.deepEqual(written, managedObjects(read('terraform.tfstate')));
  return stdout;
}

const LINES = {
  create: ['Creating...', 'Creation complete'],
  update: ['Modifying...', 'Modifications complete'],
  delete: ['Destroying...', 'Destruction complete'],
  read: ['Reading...', 'Read complete'],
};

/** Each step, such as `delete a.b`, must end before the next starts. */
export function assertOrder(log, ...steps) {
  const lines = log.replace(/ \(deposed object \w+\)/g, '').split('\n');
  let ended = -1;
  for (const step of steps) {
    const [action, address] = step.split(' ');
    const [start, end] = LINES[action].map((text) =>
      lines.findLastIndex((line) => line.startsWith(`${address}: ${text}`)),
    );
    assert.ok(start > ended && end > start, `"${step}" is missing or out of order in:\n${log}`);
    ended = end;
  }
}
