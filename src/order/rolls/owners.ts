// What belongs to one member alone.
//
//     attachment[0] -> node[0] -> volume[0] -> key
//     attachment[1] -> node[1] -> volume[1] -> key        and both attachments -> pool
//
// Each member's name spreads first against the arrows, to what uses it, and then along them, to what it and those use. What
// gets one name belongs to that member, as an attachment and a volume do here. The key and the pool get two, so are shared.
//
// What must stay true: a name never passes through a member, and each object changes its label at most twice, so the work
// is linear even if links form a cycle.
import { addTo } from '../../base/collections.js';
import { certaintiesOf, toleratingPacks } from '../../rules/index.js';
import { type Facts, factsOf, rulesOf } from '../facts.js';
import { addressOf, NO_ANSWERS, type OrderInput } from '../input.js';
import { type Used, usesIn } from './uses.js';

const SHARED = null;
type Labels = Map<Used, string | typeof SHARED>;

/** Hands the labels of `starts` on to all that `next` leads to, except what has a label already. */
function spread(labels: Labels, starts: readonly Used[], next: ReadonlyMap<Used, readonly Used[]>): void {
  const reached = new Set<Used>();
  const queue = [...starts];
  for (const from of queue) {
    const label = labels.get(from) ?? SHARED;
    for (const to of next.get(from) ?? []) {
      const present = labels.get(to);
      if ((present !== undefined && !reached.has(to)) || present === label || present === SHARED) continue;
      reached.add(to);
      labels.set(to, present === undefined ? label : SHARED);
      queue.push(to);
    }
  }
}

/** A link says more than a reference: a replica's volume is the replica's, although it takes its region from the primary. */
function yieldToHolders(facts: Facts, members: ReadonlySet<string>, labels: Labels): void {
  const partners: Labels = new Map();
  const note = (address: string, member: string | typeof SHARED): void => {
    partners.set(address, partners.has(address) && partners.get(address) !== member ? SHARED : member);
  };
  for (const link of rulesOf(facts, 'link').flatMap((rule) => facts.matches.links(rule))) {
    const [source, target] = [addressOf(link.source), addressOf(link.target)];
    if (members.has(source) === members.has(target) || !certaintiesOf(link).includes('sure')) continue;
    if (members.has(target)) note(source, SHARED);
    else if (link.rule.holds) note(target, source);
  }
  for (const [address, holder] of partners) if (holder !== SHARED && labels.get(address)) labels.set(address, holder);
}

/** Gives, by address, the member to which an object belongs. A member belongs to itself. */
export function ownersOf(facts: Facts, members: ReadonlySet<string>): (address: string) => string | undefined {
  const [uses, usedBy] = [new Map<Used, Used[]>(), new Map<Used, Used[]>()];
  const lists = new Set<readonly Used[]>();
  const connect = (user: Used, used: Used): void => {
    const target = typeof used === 'string' ? addressOf(facts.objectOf(used)) : used;
    addTo(uses, user, target);
    addTo(usedBy, target, user);
    if (typeof used !== 'string') lists.add(used);
  };
  for (const [user, byBlock] of usesIn(facts)) for (const used of byBlock.values()) connect(addressOf(user), used);
  for (const list of lists) for (const part of list) connect(list, part);

  const labels: Labels = new Map();
  for (const member of members) labels.set(member, member);
  spread(labels, [...members], usedBy);
  yieldToHolders(facts, members, labels);
  // A list only passes labels on, so it starts afresh.
  for (const list of lists) labels.delete(list);
  const isOwned = (used: Used): used is string => typeof used === 'string' && labels.get(used) !== SHARED;
  spread(labels, [...labels.keys()].filter(isOwned), uses);
  return (address) => labels.get(address) ?? undefined;
}

/** The same for objects that are in no plan. */
export function ownersAmong(
  input: Pick<OrderInput, 'objects' | 'graph' | 'rules'>,
  members: ReadonlySet<string>,
): (address: string) => string | undefined {
  return toleratingPacks(input.rules, (rules) =>
    ownersOf(factsOf({ ...input, rules, mode: 'on', answers: NO_ANSWERS }), members),
  ).result;
}
