// The turns of a plan's rolls. A turn is all the steps of one member and of what belongs to it alone.
import { compareInstances } from '../../addr/index.js';
import { getOrCreate, groupBy } from '../../base/collections.js';
import { namesNow } from '../../rules/index.js';
import type { ObjectSteps, Steps } from '../baseline/steps.js';
import { type Facts, rulesOf } from '../facts.js';
import { type Absence, actionAtAddress, addressOf, type OrderObject } from '../input.js';
import type { RuleReason } from '../schedule.js';
import { changesAMember, type Group, rollingGroups } from './groups.js';
import { ownersOf } from './owners.js';

export interface Turn {
  /** The member's address. */
  readonly member: string;
  /** The member and all that belongs to it, whether it changes or not. */
  readonly parts: readonly ObjectSteps[];
  readonly steps: readonly number[];
  /** The member itself is missing, tainted, unhealthy or half replaced. */
  readonly down: boolean;
  /** The member or one of its parts has gone missing, or its last change did not end well. */
  readonly suspect: boolean;
  /** How many of its other parts are down. */
  readonly unfinished: number;
  /** The turn of which this is one half. See halves.ts. */
  readonly whole?: Turn;
  /** It is the half that deletes the old objects. */
  readonly retires?: true;
}

/** A member that is or may be down, and that this plan does not bring back. */
export interface Stuck extends Pick<Absence, 'member' | 'addr' | 'deferred'> {
  readonly why: Absence['why'] | 'tainted';
  readonly isLeftOut: boolean;
}

/** Above 0, the member is surely down. */
export const CERTAINTY: Record<Stuck['why'], number> = {
  unreadable: 0,
  unfinished: 0,
  tainted: 1,
  stranded: 1,
  missing: 2,
  unwell: 2,
};

export interface Roll {
  readonly group: Group;
  readonly turns: readonly Turn[];
  /** Each uses up one of the limit. */
  readonly stuck: readonly Stuck[];
}

export interface Rolls {
  readonly rolls: readonly Roll[];
  /** By address. A member of several groups has one turn in them all. */
  readonly turns: readonly Turn[];
  /** Those of members that change, but too few of them to roll. */
  readonly loneTurns: readonly Turn[];
  /** For the parts of each turn. */
  readonly turnOf: ReadonlyMap<OrderObject, Turn>;
  /** The joins that end each turn's waves, once those are made. */
  readonly exits: Map<Turn, { readonly join: number; readonly reason: RuleReason }[]>;
}

export function stepsOf({ interims, write, remove }: ObjectSteps): number[] {
  const steps = interims.map(({ step }) => step);
  if (remove !== undefined) steps.push(remove);
  if (write !== undefined) steps.push(write);
  return steps;
}

/** An object with an interim update has a write too. */
export function hasSteps({ write, remove }: ObjectSteps): boolean {
  return write !== undefined || remove !== undefined;
}

/** How many turns a wave may have. */
export function roomIn({ group, stuck }: Roll): number {
  return Math.max(1, group.limit - stuck.length);
}

function isDown({ object }: ObjectSteps): boolean {
  const { deposed, tainted, failedCheck } = object;
  return actionAtAddress(object) === 'create' || deposed !== undefined || tainted === true || failedCheck === true;
}

function isStuck(member: ObjectSteps): boolean {
  const { excluded, tainted, unfinished, unwell, deposed } = member.object;
  return deposed === undefined && !hasSteps(member) && Boolean(unwell || unfinished || (excluded && tainted));
}

function stuckIn({ objects, absences }: Group): Stuck[] {
  const all = [
    ...absences.map((absence): Stuck => ({ ...absence, isLeftOut: true })),
    ...[...objects].filter(isStuck).map(
      ({ object: { id, addr, tainted, unwell, excluded } }): Stuck => ({
        member: id,
        addr,
        why: unwell ? 'unwell' : tainted ? 'tainted' : 'unfinished',
        isLeftOut: excluded === true,
      }),
    ),
  ];
  // The last for a member counts.
  all.sort((a, b) => CERTAINTY[a.why] - CERTAINTY[b.why]);
  return [...new Map(all.map((each) => [each.member, each])).values()];
}

/** It is about to name a part of its turn, and names none now, as after a detach. */
function isDetached(facts: Facts, { object }: ObjectSteps, parts: readonly ObjectSteps[]): boolean {
  const links = rulesOf(facts, 'link')
    .flatMap((rule) => facts.matches.linksOf(rule, 'source', object))
    .filter(({ target }) => parts.some((part) => part.object.id === target.id));
  return links.length > 0 && !links.some(namesNow);
}

function turnFor(facts: Facts, member: string, parts: readonly ObjectSteps[], isAbsent: boolean): Turn {
  const changing = parts.filter(hasSteps);
  const own = changing.filter((part) => addressOf(part.object) === member);
  const steps: number[] = [];
  for (const part of changing) steps.push(...stepsOf(part));
  // An update for a member that does not change is most likely what a stopped apply left of its turn.
  const isLeftOver = (part: ObjectSteps): boolean =>
    part.object.action === 'update' && (own.length === 0 || isDetached(facts, part, parts));
  return {
    member,
    parts,
    steps,
    down: own.some(isDown),
    suspect:
      isAbsent || parts.some(({ object }) => object.missing || (object.unfinished && object.deposed === undefined)),
    unfinished: changing.filter((part) => !own.includes(part) && (isDown(part) || isLeftOver(part))).length,
  };
}

function findRolls(facts: Facts, steps: Steps): Rolls {
  const groups = rollingGroups(facts, steps);
  if (groups.length === 0) return { rolls: [], turns: [], loneTurns: [], turnOf: new Map(), exits: new Map() };
  const members = groups.flatMap(({ objects }) => [...objects]);
  members.sort((a, b) => compareInstances(a.object.addr, b.object.addr));
  const addresses = new Set(members.map(({ object }) => addressOf(object)));
  const ownerOf = ownersOf(facts, addresses);
  const partsOf = groupBy(steps.all(), (part) => ownerOf(addressOf(part.object)));
  const absent = new Set(facts.absences?.flatMap(({ member, why }) => (why === 'stranded' ? [] : member)));
  const byMember = new Map<string, Turn>();
  for (const each of addresses) {
    const turn = turnFor(facts, each, partsOf.get(each) ?? [], absent.has(each));
    if (turn.steps.length > 0) byMember.set(each, turn);
  }

  const rolls = groups
    .filter(changesAMember)
    .map((group): Roll => {
      const turns = new Set(Array.from(group.objects, ({ object }) => byMember.get(addressOf(object))));
      return { group, turns: [...turns].filter((turn) => turn !== undefined), stuck: stuckIn(group) };
    })
    .filter(({ group, turns, stuck }) => turns.length + stuck.length > group.limit);
  const rolling = new Set(rolls.flatMap(({ turns }) => turns));
  const turns = [...byMember.values()].filter((turn) => rolling.has(turn));
  const loneTurns = [...byMember.values()].filter((turn) => !rolling.has(turn));
  const turnOf = new Map<OrderObject, Turn>();
  for (const turn of turns) for (const { object } of turn.parts) turnOf.set(object, turn);
  return { rolls, turns, loneTurns, turnOf, exits: new Map() };
}

const rollsBySteps = new WeakMap<Steps, Rolls>();

/** Only the groups in which more members change than may at once. */
export function rollsOf(facts: Facts, steps: Steps): Rolls {
  return getOrCreate(rollsBySteps, steps, () => findRolls(facts, steps));
}
