// To which members of rolling groups the objects in the state belong, such as an attachment to its node.
//
// `order` works that out for the objects of a plan (order/rolls/owners.ts). But one that targeting leaves out, or that a refresh
// drops, is in no plan, and its member is down without it all the same. So here the same question is put to the stored objects.
import { formatConfigResource } from '../addr/index.js';
import { dependenciesOf, referenceGraph } from '../config/index.js';
import { diagnosticsOf } from '../diag/index.js';
import { isRolled } from '../engine/index.js';
import { type OrderObject, ownersAmong } from '../order/index.js';
import { groupFinder, type RuleSet } from '../rules/index.js';
import type { StoredInstance } from '../state/index.js';
import type { Pass } from './pass.js';
import { linkedTypes, storedForOrder } from './unplanned.js';

export interface Attachment {
  readonly object: OrderObject;
  readonly member: OrderObject;
  /** The member's. */
  readonly groups: readonly string[];
}

/** The members, and all that a rule or a reference could tie to one. */
function nearMembers({ root, moves }: Pass, rules: RuleSet): StoredInstance[] {
  const all = [...moves.state.instances.values()].filter(({ addr, current }) => addr.mode === 'managed' && current);
  const blocks = new Set(all.filter((each) => isRolled(rules, each)).map(({ addr }) => formatConfigResource(addr)));
  const used = new Set([...blocks].flatMap((block) => dependenciesOf(root.config, block)));
  const linked = linkedTypes(rules);
  return all.filter(({ addr }) => {
    const block = formatConfigResource(addr);
    return (
      linked.has(addr.type) || used.has(block) || dependenciesOf(root.config, block).some((each) => blocks.has(each))
    );
  });
}

/** Those of the members of the `wanted` groups. An object that cannot be decoded shows no tie, and fails no plan. */
export async function storedAttachments(
  pass: Pass,
  rules: RuleSet,
  wanted: (group: string) => boolean = () => true,
): Promise<Attachment[]> {
  const decoded = nearMembers(pass, rules).map((instance) =>
    storedForOrder(pass, instance, instance.current!).catch((caught) => void diagnosticsOf(caught)),
  );
  const objects = (await Promise.all(decoded)).filter((object) => object !== undefined);
  const groupsOf = groupFinder(rules);
  const members = new Map<string, Omit<Attachment, 'object'>>();
  for (const member of objects) {
    const groups = groupsOf(member, member.before);
    if (groups.some(wanted)) members.set(member.id, { member, groups });
  }
  const graph = referenceGraph(
    pass.root.config,
    objects.map(({ addr }) => addr),
  );
  const ownerOf = ownersAmong({ objects, graph, rules }, new Set(members.keys()));
  return objects.flatMap((object) => {
    const owner = members.has(object.id) ? undefined : ownerOf(object.id);
    return owner === undefined ? [] : { object, ...members.get(owner)! };
  });
}
