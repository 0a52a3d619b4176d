// The objects that a plan leaves out or defers, as `order` sees them.
import { formatConfigResource, formatInstance, objectId } from '../addr/index.js';
import { dependenciesOf } from '../config/index.js';
import { DiagnosticError, diagnosticsOf, error } from '../diag/index.js';
import { inspectObject } from '../engine/index.js';
import type { OrderObject } from '../order/index.js';
import { type RuleSet, typesOf } from '../rules/index.js';
import { markEchoes } from '../schema/index.js';
import type { StoredInstance, StoredObject } from '../state/index.js';
import type { Pass } from './pass.js';
import { isProtected, isRetained } from './protection.js';
import { untouchedObjects } from './stages/untouched.js';

/** An object that this plan does not touch, as the state has it. */
export async function storedForOrder(
  pass: Pass,
  instance: StoredInstance,
  stored: StoredObject,
  deposed?: string,
): Promise<OrderObject> {
  const { addr } = instance;
  const id = objectId(formatInstance(addr), deposed);
  const { provider, value, schema } = await inspectObject(pass.plugins, instance, stored).catch((caught) => {
    const detail = `${id} is left out of this plan, but rules must still see what it names, and it cannot be read from the state. Include it in the plan, or use -rules=off.`;
    throw new DiagnosticError([...diagnosticsOf(caught), error('A rule cannot see an object', detail)]);
  });
  const { before } = markEchoes(schema.block, { before: value });
  return {
    id,
    addr,
    deposed,
    provider,
    action: 'no-op',
    withoutRules: 'excluded',
    before,
    after: before,
    schema: schema.block,
    excluded: true,
    tainted: stored.tainted,
    unfinished: stored.unfinished !== undefined,
    keepsPlace: false,
    createBeforeDestroy: stored.createBeforeDestroy ?? false,
    preventDestroy: isProtected(pass, addr),
    retained: isRetained(pass, addr, stored, false),
    dependencies: dependenciesOf(pass.root.config, formatConfigResource(addr)),
    storedDependencies: stored.dependencies,
  };
}

export function linkedTypes({ rules }: RuleSet): Set<string> {
  return new Set(rules.flatMap((rule) => (rule.kind === 'link' || rule.kind === 'claim' ? typesOf(rule) : [])));
}

/** Deferred objects hold their links and their keys too, until their stage. */
export function deferredObjects(pass: Pass): Promise<OrderObject[]> {
  const ruled = linkedTypes(pass.rules);
  for (const { type } of pass.rules.traits) ruled.add(type);
  for (const rule of pass.rules.rules)
    if (rule.kind === 'stores_data' || rule.kind === 'change') for (const type of typesOf(rule)) ruled.add(type);
  return Promise.all(
    untouchedObjects(pass)
      .filter(({ addr }) => ruled.has(addr.type))
      .map(async ({ instance, stored, deposed }) => ({
        ...(await storedForOrder(pass, instance, stored, deposed)),
        deferred: true,
      })),
  );
}

/** Objects that targeting leaves out still hold their links and their keys. */
export async function excludedObjects(pass: Pass): Promise<OrderObject[]> {
  const ruled = linkedTypes(pass.rules);
  const objects: OrderObject[] = [];
  for (const [address, instance] of pass.moves.state.instances) {
    const { addr, current, deposed = [] } = instance;
    if (addr.mode !== 'managed' || !ruled.has(addr.type) || pass.selection.includes(addr)) continue;
    if (current && !pass.entries.has(address)) objects.push(await storedForOrder(pass, instance, current));
    for (const [key, stored] of deposed) objects.push(await storedForOrder(pass, instance, stored, key));
  }
  return objects;
}
