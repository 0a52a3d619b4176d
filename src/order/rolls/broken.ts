// The members that were up once and are not now. Unlike one that is only new, each uses up some of the limit until it is back.
import { formatResource } from '../../addr/index.js';
import type { ObjectSteps } from '../baseline/steps.js';
import { actionAtAddress, deletesLast, type OrderObject } from '../input.js';
import type { Roll, Turn } from './turns.js';

function memberOf({ member, parts }: Turn): OrderObject | undefined {
  const found = parts.find(({ object }) => object.id === member)?.object;
  return found?.forgetsOld ? { ...found, action: actionAtAddress(found) } : found;
}

/** It is deleted only after its successor has been made. */
export function goesLast({ object, createFirst }: ObjectSteps): boolean {
  return createFirst === true || deletesLast(object);
}

/** The member's old object serves on, with all that is its own, until its successor has taken over. */
export function handsOver(turn: Turn): boolean {
  const action = memberOf(turn)?.action;
  const isHalfWay = (action === 'no-op' || action === 'create') && turn.down;
  const takesAway = (part: ObjectSteps): boolean =>
    part.interims.length > 0 || (part.remove !== undefined && !goesLast(part));
  return (action === 'replace' || isHalfWay) && !turn.parts.some(takesAway);
}

export function isUnwell(turn: Turn): boolean {
  return memberOf(turn)?.unwell === true;
}

/** It is broken only by the mark of a change that did not end well, which may have had no effect at all. */
export function mayBeUp(turn: Turn): boolean {
  const member = memberOf(turn);
  return !(
    member?.action === 'create' ||
    member?.tainted ||
    member?.unwell ||
    turn.parts.some(({ object }) => object.missing)
  );
}

/** The turn takes down a member that is up, or that may be. */
export function goesDown(turn: Turn): boolean {
  const member = memberOf(turn);
  if (!member || member.failedCheck || turn.retires || (turn.suspect && member.action === 'no-op')) return false;
  return mayBeUp(turn) && !handsOver(turn);
}

/** Terraform keeps no record of a missing member. But `count` grows at its end, so a gap before that is no new member. */
export function brokenIn({ group, turns, stuck }: Roll): Set<Turn> {
  const ailing = turns.filter(({ down, suspect }) => down || suspect);
  const lastIndexes = new Map<string, number>();
  for (const { object } of ailing.length > 0 ? group.objects : []) {
    const { addr } = object;
    if (actionAtAddress(object) === 'create' || typeof addr.key !== 'number') continue;
    lastIndexes.set(formatResource(addr), Math.max(addr.key, lastIndexes.get(formatResource(addr)) ?? 0));
  }
  const isGap = ({ action, addr }: OrderObject): boolean =>
    action === 'create' && typeof addr.key === 'number' && addr.key < (lastIndexes.get(formatResource(addr)) ?? 0);
  const counted = new Set(stuck.map(({ member }) => member));
  return new Set(
    ailing.filter((turn) => {
      const member = memberOf(turn);
      return member && !counted.has(turn.member) && (turn.suspect || member.tainted || member.unwell || isGap(member));
    }),
  );
}
