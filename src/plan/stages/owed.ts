// Replacements that deferred objects are owed, and that must outlast the run.
//
// A `replace_triggered_by` fires in the plan that changes its source. If the dependent is deferred, that plan is over before
// the dependent's begins, and the run may end in between. So when it changes the source, the apply notes the trigger on the
// dependent in the state (apply/owed.ts). It then fires in whichever plan reaches the object, of this run or a later one.
//
// A `-replace` is noted too, but a later run only reminds of it: nobody has asked that run to destroy anything.
import {
  formatInstance,
  formatKey,
  formatModule,
  formatResource,
  type InstanceAddr,
  type InstanceKey,
  within,
} from '../../addr/index.js';
import { groupBy } from '../../base/collections.js';
import { configAt, keyOf, type Resource, type Trigger } from '../../config/index.js';
import { type Diagnostic, diagnosticsOf, typedFlags, warning } from '../../diag/index.js';
import { blockOf } from '../../engine/index.js';
import { detachedModule, keySymbols } from '../../eval/index.js';
import { isEnding } from '../../order/index.js';
import { REPLACE_NOTE, resourceIn, type State, withObject } from '../../state/index.js';
import { differsAt, formatPath, type Path } from '../../value/index.js';
import { type Entry, isRequested, type Pass } from '../pass.js';
import type { Change } from '../plan.js';
import type { Later, OwedTrigger } from './model.js';

/** Whether a change fires a trigger on `path` of its object. */
export function firesAt({ action, before, after }: Change, path: Path): boolean {
  if (action !== 'update' && action !== 'replace') return false;
  return path.length === 0 || differsAt(before, after, path);
}

export function triggerNote({ resource, path }: Trigger, key?: InstanceKey): string {
  return resource + formatKey(key) + formatPath(path);
}

/** Whether the block still has a trigger on the resource that a note is about. */
export function isStillTrigger({ triggers }: Resource, note: string): boolean {
  return triggers.some(({ resource }) => resource === resourceIn(note));
}

/** What earlier stages and runs have noted on an instance. Terraform knows of none, so `-rules=off` does not either. */
export function notesOn({ moves, request }: Pass, address: string): readonly string[] {
  return (request.rules !== 'off' && moves.state.instances.get(address)?.current?.owed) || [];
}

/** The key of a trigger's source. If it cannot be worked out, the object's own stage will say so, or will not keep the object. */
async function sourceKey({ root }: Pass, addr: InstanceAddr, { key }: Trigger): Promise<InstanceKey> {
  if (!key) return undefined;
  const module = detachedModule(root, configAt(root.config, addr.module)!, addr.module);
  try {
    return keyOf(await module.evaluate(key, keySymbols(addr.key)));
  } catch (caught) {
    return void diagnosticsOf(caught);
  }
}

/** Gives the triggers that this stage fires. */
export function triggerFinder(pass: Pass): (addr: InstanceAddr, block: Resource) => Promise<OwedTrigger[]> {
  const changing = [...pass.entries.values()].flatMap(({ change }) => (change && firesAt(change, []) ? change : []));
  const byResource = groupBy(changing, ({ addr }) => formatResource(addr));
  // Many objects have the same trigger, and can share its list.
  const sourcesByResource = new Map(Array.from(byResource, ([name, all]) => [name, all.map(({ id }) => id)]));
  const fired = async (addr: InstanceAddr, trigger: Trigger): Promise<OwedTrigger[]> => {
    const name = within(formatModule(addr.module), trigger.resource);
    const sources = sourcesByResource.get(name);
    if (!sources) return [];
    if (!trigger.key && trigger.path.length === 0) return [{ note: triggerNote(trigger), sources }];
    const key = await sourceKey(pass, addr, trigger);
    const change = pass.entries.get(name + formatKey(key))?.change;
    return change && firesAt(change, trigger.path) ? [{ note: triggerNote(trigger, key), sources: [change.id] }] : [];
  };
  return async (addr, { triggers }) => (await Promise.all(triggers.map((each) => fired(addr, each)))).flat();
}

/** An object that has been planned keeps its notes only until the replacement that they led to has been made. */
export function notesAfter({ request }: Pass, { change, loaded }: Entry): readonly string[] | undefined {
  return request.mode !== 'normal' || change?.action === 'replace' ? loaded?.stored?.owed : undefined;
}

/** The apply starts from `state`, so the notes are stored before its first step. */
export function noteRequests(later: Later | undefined, state: State): void {
  for (const { id } of later?.objects.filter(({ requested }) => requested) ?? []) {
    const instance = state.instances.get(id)!;
    const owed = [...new Set([...(instance.current!.owed ?? []), REPLACE_NOTE])];
    state.instances.set(id, withObject(instance, { ...instance.current!, owed })!);
  }
}

/** A note that no plan will act on: a `-replace` of another run, or a trigger that the block no longer has by that name. */
function hasIdleNote(pass: Pass, address: string, addr: InstanceAddr): boolean {
  const notes = notesOn(pass, address);
  const block = notes.length > 0 ? blockOf(pass.root.config, addr) : undefined;
  if (!block) return false;
  return notes.includes(REPLACE_NOTE) || !notes.some((note) => isStillTrigger(block, note));
}

export function replaceReminders(pass: Pass): Diagnostic[] {
  if (pass.request.mode !== 'normal') return [];
  const noted = [...pass.moves.state.instances.values()].filter(({ current }) => current?.owed);
  const flags = noted.flatMap(({ addr }) => {
    const address = formatInstance(addr);
    if (!hasIdleNote(pass, address, addr) || isRequested(pass, address) || !pass.selection.includes(addr)) return [];
    const change = pass.entries.get(address)?.change;
    return change && (isEnding(change) || change.action === 'create')
      ? []
      : `\n  ${typedFlags([`-replace=${address}`])}`;
  });
  const detail = `An earlier apply stopped before the stage that was to replace the following. This plan does not replace them, and its apply drops the request. To replace them, plan again with:\n${flags.join('')}`;
  return flags.length > 0 ? [warning('A requested replacement was not made', detail)] : [];
}
