// Give up before take, across stages.
//
// A deferred object keeps its name until its stage, which may delete it. A create that took the name now would clash. Or it
// would overwrite the object, and that delete would remove the new one. So the create waits for the same stage, where the
// two are put in order. It cannot wait if the later stage needs it; a check after the delete then has to do.
import { formatConfigResource, parseInstance } from '../../addr/index.js';
import { dependenciesOf } from '../../config/index.js';
import { type OrderObject, takersFrom } from '../../order/index.js';
import type { Pass } from '../pass.js';
import { storedForOrder } from '../unplanned.js';
import { untouchedObjects } from './untouched.js';

/** The blocks without which something stays deferred. */
function neededBlocks({ deferrals, root }: Pass): Set<string> {
  const causes = deferrals.all().filter(({ reason }) => reason !== 'name-taken');
  const awaited = causes.flatMap(({ waitsFor }) => waitsFor.flatMap((id) => parseInstance(id) ?? []));
  const items = new Set([...causes.map(({ item }) => item), ...awaited.map(formatConfigResource)]);
  const behind = [...items].flatMap((item) => dependenciesOf(root.config, item));
  return new Set([...awaited.map(formatConfigResource), ...behind]);
}

/** `planned` are this pass's objects. True if more is deferred now, so that the pass is out of date. */
export async function deferNameTakers(pass: Pass, planned: readonly OrderObject[]): Promise<boolean> {
  const { deferrals } = pass;
  const known = deferrals.size;
  if (known === 0) return false;
  const changing = planned.filter(({ action }) => action !== 'no-op');
  const sources = new Set(changing.map(({ provider }) => provider.source));
  const untouched = untouchedObjects(pass).filter(({ instance }) => sources.has(instance.provider.source));
  if (untouched.length === 0) return false;
  // Inference refuses no plan, so it passes over an object that it cannot read.
  const holders = await Promise.all(
    untouched.map(({ instance, stored, deposed }) => storedForOrder(pass, instance, stored, deposed).catch(() => [])),
  );
  const needed = neededBlocks(pass);
  const canWait = ({ addr }: OrderObject): boolean => !needed.has(formatConfigResource(addr));
  for (const [{ id, addr }, waitsFor] of takersFrom(holders.flat(), changing, canWait)) {
    const item = formatConfigResource(addr);
    deferrals.add({ key: id, address: id, item, module: addr.module, reason: 'name-taken', waitsFor });
  }
  return deferrals.size > known;
}
