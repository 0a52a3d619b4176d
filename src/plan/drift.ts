// What changed behind ordo's back, and which of it matters to the plan.
import { formatConfigResource } from '../addr/index.js';
import { graphOf, type Item, type Need, pathOf } from '../config/index.js';
import { sameValue } from '../value/index.js';
import type { Entry, Pass } from './pass.js';
import type { Change, OutputChange, Plan } from './plan.js';

export function driftOf({ moves }: Pass, { site, deposed, loaded }: Entry): Change[] {
  if (!loaded?.stored || deposed) return [];
  const { addr, address, plugin, schema } = site;
  const { previous, current } = loaded;
  const movedFrom = moves.origins.get(address!)?.addr;
  const action =
    current.value.kind === 'null' ? 'delete' : sameValue(previous.value, current.value) ? 'no-op' : 'update';
  if (action === 'no-op' && !movedFrom) return [];
  const identities = { beforeIdentity: previous.identity, afterIdentity: current.identity };
  return [
    {
      id: address!,
      addr,
      provider: plugin.addr,
      schema,
      action,
      before: previous.value,
      after: current.value,
      ...identities,
      movedFrom,
    },
  ];
}

/** The references to resources that `items` make, directly or through values. */
function resourceNeeds(items: readonly Item[]): Need[] {
  const reached = new Set(items);
  const needs: Need[] = [];
  for (const item of reached) {
    for (const need of item.needs) {
      if (need.steps) needs.push(need);
      else if (need.item.kind !== 'provider' && !need.item.resource) reached.add(need.item);
    }
  }
  return needs;
}

export function relevantAttributes(
  pass: Pass,
  changes: readonly Change[],
  outputs: readonly OutputChange[],
  drift: readonly Change[],
): Plan['relevantAttributes'] {
  if (drift.length === 0) return [];
  const graph = graphOf(pass.root.config);
  const changing = new Set([
    ...changes.filter(({ action }) => action !== 'no-op').map(({ addr }) => formatConfigResource(addr)),
    ...outputs.filter(({ action }) => action !== 'no-op').map(({ name }) => `output.${name}`),
  ]);
  const byResource = new Map<string, Need[]>();
  for (const need of resourceNeeds([...changing].flatMap((id) => graph.get(id) ?? []))) {
    byResource.set(need.item.id, [...(byResource.get(need.item.id) ?? []), need]);
  }
  return drift.flatMap(({ addr, id }) => {
    const needs =
      byResource.get(formatConfigResource(addr))?.filter(({ key }) => key === undefined || key === addr.key) ?? [];
    const paths = new Map(needs.map(({ steps }) => pathOf(steps!)).map((path) => [JSON.stringify(path), path]));
    return [...paths.values()].map((path) => ({ resource: id, path }));
  });
}
