// The members of rolling groups that are down, and that a plan leaves out. They use up some of their group's limit.
import { formatConfigResource, formatInstance, type InstanceAddr } from '../addr/index.js';
import { DiagnosticError } from '../diag/index.js';
import { blockOf, checkAborted, isPartial, isRolled } from '../engine/index.js';
import { instanceAt } from '../eval/index.js';
import type { Absence, OrderObject } from '../order/index.js';
import { groupFinder, plannedOf } from '../rules/index.js';
import { outstandingIn } from '../state/index.js';
import { storedAttachments } from './attachments.js';
import { load } from './load.js';
import type { Pass } from './pass.js';
import { isLeftOut } from './roster.js';

/** The instances of a block are known only if the plan has evaluated it. */
async function mayBeDeclared({ root, selection, deferrals }: Pass, addr: InstanceAddr): Promise<boolean> {
  if (!blockOf(root.config, addr)) return false;
  const isExpanded = selection.wants(formatConfigResource(addr)) && !deferrals.covers(addr);
  return !isExpanded || (await instanceAt(root, addr)) !== undefined;
}

function onRoster(pass: Pass): Absence[] {
  const { state } = pass.moves;
  return outstandingIn(state)
    .filter(({ addr }) => isLeftOut(pass, addr))
    .map(({ addr, partOf, groups }) => ({
      addr,
      member: formatInstance(partOf ?? addr),
      groups,
      why: state.instances.get(formatInstance(addr))?.current ? 'unfinished' : 'missing',
    }));
}

/** What the read finds is not stored, since the object is not part of the plan. */
async function whyAbsent(pass: Pass, { id, addr }: OrderObject): Promise<Absence['why'] | undefined> {
  const { provider, current } = pass.moves.state.instances.get(id)!;
  try {
    const site = await pass.plugins.storedSite(pass.root, addr, provider);
    const { value, down } = (await pass.limit(() => load(pass, site, current!))).current;
    if (value.kind === 'null') return 'missing';
    return down ? 'unwell' : undefined;
  } catch (caught) {
    checkAborted(pass.engine.signal);
    if (caught instanceof DiagnosticError) return 'unreadable';
    throw caught;
  }
}

/** As in a full plan, what an attachment's provider says of its health does not count. */
async function foundDetached(pass: Pass, affected: ReadonlySet<string>): Promise<Absence[]> {
  const attachments = await storedAttachments(pass, pass.rules, (group) => affected.has(group));
  const found = attachments
    .filter(({ object: { addr } }) => !pass.selection.includes(addr) && !pass.deferrals.covers(addr))
    .map(async ({ object, member, groups }): Promise<Absence[]> => {
      const why = await whyAbsent(pass, object);
      return why && why !== 'unwell' ? [{ addr: object.addr, member: member.id, groups, why }] : [];
    });
  return (await Promise.all(found)).flat();
}

/** Reads the members and attachments that targeting leaves out, but only in groups of which the plan may take a member down. */
async function foundDown(pass: Pass, objects: readonly OrderObject[]): Promise<Absence[]> {
  const members = objects.filter((object) => object.deposed === undefined && isRolled(pass.rules, object));
  const others = members.filter(({ excluded, deferred }) => excluded && !deferred);
  const groupsOf = groupFinder(pass.rules);
  const changing = members.filter(({ action }) => action === 'update' || action === 'replace' || action === 'delete');
  const affected = new Set(
    changing.flatMap((member) =>
      [member.before, plannedOf(member)].flatMap((value) => (value.kind === 'null' ? [] : groupsOf(member, value))),
    ),
  );
  if (affected.size === 0) return [];
  const found = others.map(async (member): Promise<Absence[]> => {
    const groups = groupsOf(member, member.before);
    const why = groups.some((group) => affected.has(group)) && (await whyAbsent(pass, member));
    return why ? [{ addr: member.addr, member: member.id, groups, why }] : [];
  });
  return (await Promise.all([...found, foundDetached(pass, affected)])).flat();
}

/** A destroy asks for members to be gone, so it has none. */
export async function absencesIn(pass: Pass, objects: readonly OrderObject[]): Promise<Absence[]> {
  const { mode, refresh } = pass.request;
  if (mode !== 'normal') return [];
  const readsOthers = refresh && isPartial(pass.request);
  const all = [...onRoster(pass), ...(readsOthers ? await foundDown(pass, objects) : [])];
  const declared = await Promise.all(all.map(({ addr }) => mayBeDeclared(pass, addr)));
  return all.filter((_, i) => declared[i]);
}
