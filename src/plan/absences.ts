// The members of rolling groups that are down, and that a plan leaves out or defers. They use up some of their group's limit.
import { formatConfigResource, formatInstance, type InstanceAddr } from '../addr/index.js';
import { DiagnosticError } from '../diag/index.js';
import { blockOf, checkAborted, isPartial, isRolled } from '../engine/index.js';
import { instanceAt } from '../eval/index.js';
import type { Absence, OrderObject } from '../order/index.js';
import { groupFinder, leavesOf, plannedOf } from '../rules/index.js';
import { outstandingIn } from '../state/index.js';
import type { Value } from '../value/index.js';
import { type Attachment, storedAttachments } from './attachments.js';
import { load } from './load.js';
import type { Pass } from './pass.js';
import type { Change } from './plan.js';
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
  const { provider, current } = pass.moves.state.instances.get(id) ?? {};
  // A deferred object keeps its old address if a move changes its type.
  if (!provider || !current) return undefined;
  // It may be deferred just because its provider cannot answer yet, or would ask the wrong server.
  const isDeferred = pass.deferrals.covers(addr, provider);
  try {
    const site = await pass.plugins.storedSite(pass.root, addr, provider);
    if (isDeferred && !pass.plugins.settingsOf(site.plugin.addr)?.known) return undefined;
    const { value, down } = (await pass.limit(() => load(pass, site, current))).current;
    if (value.kind === 'null') return 'missing';
    return down ? 'unwell' : undefined;
  } catch (caught) {
    checkAborted(pass.engine.signal);
    if (caught instanceof DiagnosticError) return isDeferred ? undefined : 'unreadable';
    throw caught;
  }
}

/** A shorter text may be part of another by chance. */
const SHORTEST_PART = 7;

function textsIn(value: Value): string[] {
  return leavesOf(value).flatMap((leaf) => (leaf.kind === 'string' ? leaf.value : []));
}

/** The attachment has a value of its member, such as the id or an address, that the member's replacement may not have. */
function goesStale({ before }: OrderObject, change: Change | undefined): boolean {
  if (change?.action !== 'replace') return false;
  const kept = new Set(textsIn(change.after));
  const lost = textsIn(change.before).filter((text) => !kept.has(text));
  return textsIn(before).some((text) =>
    lost.some((old) => (old.length < SHORTEST_PART ? text === old : text.includes(old))),
  );
}

/** As in a full plan, what an attachment's provider says of its health does not count. */
async function whyDetached(pass: Pass, { object, member }: Attachment): Promise<Absence['why'] | undefined> {
  if (pass.deferrals.covers(object.addr) && goesStale(object, pass.entries.get(member.id)?.change)) return 'stranded';
  const why = pass.request.refresh ? await whyAbsent(pass, object) : undefined;
  return why === 'unwell' ? undefined : why;
}

/** Reads the members and attachments that are left out, but only in groups of which the plan may take a member down. */
async function foundDown(pass: Pass, objects: readonly OrderObject[]): Promise<Absence[]> {
  const members = objects.filter((object) => object.deposed === undefined && isRolled(pass.rules, object));
  const groupsOf = groupFinder(pass.rules);
  const changing = members.filter(({ action }) => action === 'update' || action === 'replace' || action === 'delete');
  const affected = new Set(
    changing.flatMap((member) =>
      [member.before, plannedOf(member)].flatMap((value) => (value.kind === 'null' ? [] : groupsOf(member, value))),
    ),
  );
  if (affected.size === 0) return [];
  const isAffected = (group: string): boolean => affected.has(group);
  const attachments = await storedAttachments(pass, pass.rules, isAffected);
  const others = members.filter(({ excluded }) => excluded && pass.request.refresh);
  const found = await Promise.all([
    ...others.map(async (member): Promise<Absence[]> => {
      const groups = groupsOf(member, member.before);
      const why = groups.some(isAffected) && (await whyAbsent(pass, member));
      return why ? [{ addr: member.addr, member: member.id, groups, why }] : [];
    }),
    ...attachments.map(async (attachment): Promise<Absence[]> => {
      const { object, member, groups } = attachment;
      const why = isLeftOut(pass, object.addr) && (await whyDetached(pass, attachment));
      return why ? [{ addr: object.addr, member: member.id, groups, why }] : [];
    }),
  ]);
  return found.flat();
}

/** A destroy asks for members to be gone, so it has none. */
export async function absencesIn(pass: Pass, objects: readonly OrderObject[]): Promise<Absence[]> {
  const { request, deferrals } = pass;
  if (request.mode !== 'normal') return [];
  const leavesSomeOut = isPartial(request) || deferrals.size > 0;
  const all = [...onRoster(pass), ...(leavesSomeOut ? await foundDown(pass, objects) : [])];
  const declared = await Promise.all(all.map(({ addr }) => mayBeDeclared(pass, addr)));
  return all.filter((_, i) => declared[i]).map((absence) => ({ ...absence, deferred: deferrals.covers(absence.addr) }));
}
