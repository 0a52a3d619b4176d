// Where in the configuration a finding belongs, for tools that annotate files.
import { formatName, type InstanceAddr } from '../addr/index.js';
import { type Config, isLocalSource } from '../config/index.js';
import type { Range } from '../diag/index.js';
import type { PeerObject } from './read-plan.js';

export interface Place {
  /** The id of the object that it stands for. */
  readonly object: string;
  readonly range: Range;
  /** The object's block is gone, and this is only the call of the module that had it. */
  readonly isGone: boolean;
}

/** The files of an installed module are in no repository, so the call stands for all that is in it. */
function placeOf(root: Config, object: string, addr: InstanceAddr): Place | undefined {
  let config = root;
  let nearest: Range | undefined;
  for (const { name } of addr.module) {
    const call = config.module.calls.get(name);
    if (!call) return nearest && { object, range: nearest, isGone: true };
    const child = config.children.get(name)!;
    if (!isLocalSource(child.caller!.source)) return { object, range: call.range, isGone: false };
    [config, nearest] = [child, call.range];
  }
  const block = config.module.resources.get(formatName(addr));
  return block ? { object, range: block.range, isGone: false } : nearest && { object, range: nearest, isGone: true };
}

/** The best first: a block that changes is the likeliest to be in a pull request's diff. */
export function placesOf(config: Config, objects: readonly PeerObject[]): Place[] {
  const changingFirst = objects.toSorted((a, b) => Number(a.action === 'no-op') - Number(b.action === 'no-op'));
  return changingFirst
    .flatMap(({ id, addr }) => placeOf(config, id, addr) ?? [])
    .sort((a, b) => Number(a.isGone) - Number(b.isGone));
}
