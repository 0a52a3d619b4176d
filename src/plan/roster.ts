// The roster (state/roster.ts) with which the apply of a plan starts.
import { formatInstance, type InstanceAddr } from '../addr/index.js';
import { blockOf, isPartial } from '../engine/index.js';
import { type Schedule, turnsIn } from '../order/index.js';
import { type GroupFinder, groupFinder, isRolling, type RuleSet } from '../rules/index.js';
import { outstandingIn, type Roster, type RosterEntry, rosterOf } from '../state/index.js';
import { storedAttachments } from './attachments.js';
import type { Entry, Pass } from './pass.js';

/** The state has it, and the refresh found it gone. */
export function hasVanished({ loaded, deposed }: Entry): boolean {
  return deposed === undefined && loaded?.stored !== undefined && loaded.current.value.kind === 'null';
}

/** The plan creates it, but it is not new. */
export function isMissing({ moves }: Pass, entry: Entry): boolean {
  const { change } = entry;
  return change?.action === 'create' && (hasVanished(entry) || moves.state.roster?.has(change.id) === true);
}

/** Targeting keeps it out of the plan, or a later stage plans it. */
export function isLeftOut({ selection, deferrals }: Pass, addr: InstanceAddr): boolean {
  return !selection.includes(addr) || deferrals.covers(addr);
}

/** An entry goes once the configuration no longer asks for its object. */
function stillWanted(pass: Pass): RosterEntry[] {
  const isDeclared = (addr: InstanceAddr): boolean =>
    pass.request.mode !== 'destroy' && pass.entries.get(formatInstance(addr))?.instance !== undefined;
  return outstandingIn(pass.moves.state).filter(
    ({ addr }) => isDeclared(addr) || (isLeftOut(pass, addr) && blockOf(pass.root.config, addr)),
  );
}

/** It has been there, the configuration asks for it, and it may be gone when the apply ends. */
function mayEndUpMissing({ request, root }: Pass, entry: Entry, hasStep: boolean): boolean {
  if (!entry.loaded || entry.deposed !== undefined || entry.site.addr.mode !== 'managed') return false;
  if (request.mode !== 'destroy') return entry.instance !== undefined && (hasStep || hasVanished(entry));
  return isPartial(request) && hasStep && Boolean(blockOf(root.config, entry.site.addr));
}

function groupsOf({ site, loaded }: Entry, find: GroupFinder): string[] {
  if (!loaded) return [];
  const { value } = loaded.current.value.kind === 'null' ? loaded.previous : loaded.current;
  return find({ addr: site.addr, provider: site.plugin.addr }, value);
}

/** The attachments that have vanished, or that `destroy -target` takes. They may be in no turn. */
async function lostAttachments(pass: Pass, rules: RuleSet, withSteps: ReadonlySet<unknown>): Promise<RosterEntry[]> {
  const isLost = (id: string): boolean => {
    const entry = pass.entries.get(id);
    return entry !== undefined && mayEndUpMissing(pass, entry, pass.request.mode === 'destroy' && withSteps.has(id));
  };
  if (![...pass.entries.keys()].some(isLost)) return [];
  return (await storedAttachments(pass, rules))
    .filter(({ object }) => isLost(object.id))
    .map(({ object, member, groups }) => ({ addr: object.addr, partOf: member.addr, groups }));
}

export async function rosterFor(pass: Pass, rules: RuleSet, schedule: Schedule): Promise<Roster | undefined> {
  const entries = stillWanted(pass);
  if (!rules.rules.some(isRolling)) return rosterOf(entries);
  const find = groupFinder(rules);
  const withSteps = new Set(schedule.steps.map((step) => step.action !== 'join' && step.object));
  const members = new Map(entries.map((entry) => [formatInstance(entry.addr), entry.groups]));
  for (const [id, entry] of pass.entries) {
    const groups = mayEndUpMissing(pass, entry, withSteps.has(id)) ? groupsOf(entry, find) : [];
    if (groups.length === 0) continue;
    entries.push({ addr: entry.site.addr, groups });
    members.set(id, groups);
  }
  // A member is not back without its attachments.
  for (const entry of await lostAttachments(pass, rules, withSteps)) entries.push(entry);
  for (const { member: address, objects } of turnsIn(schedule)) {
    for (const id of objects) {
      if (id === address) continue;
      const [member, part] = [pass.entries.get(address), pass.entries.get(id)!];
      if (!member?.instance || !mayEndUpMissing(pass, part, true)) continue;
      const groups = members.get(address) ?? groupsOf(member, find);
      if (groups.length > 0) entries.push({ addr: part.site.addr, partOf: member.site.addr, groups });
    }
  }
  return rosterOf(entries);
}
