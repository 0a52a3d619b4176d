// Where members that are down already leave no room to take down another.
//
// A broken member is down until its own wave is through, and a stuck one throughout. One that is only suspect may be either.
// It counts as down where a sound member would go. Where it would go itself, only those count that are surely down, or else
// two suspects could never be mended.
import { formatInstance } from '../../addr/index.js';
import type { WayOut } from '../../diag/index.js';
import { byEditing, byIncluding, byReplacing, type Problem } from '../explain/reasons.js';
import { goesDown, isUnwell, mayBeUp } from './broken.js';
import { limitSentence, rollReason } from './reasons.js';
import { CERTAINTY, type Roll, roomIn, type Stuck, type Turn } from './turns.js';

const CAUSES: Record<Stuck['why'], (address: string) => string> = {
  tainted: (address) => `${address} is tainted`,
  unfinished: (address) => `The last change to ${address} failed or was cut short`,
  unwell: (address) => `${address} is unhealthy`,
  missing: (address) => `${address} is missing`,
  unreadable: (address) => `${address} cannot be read`,
  stranded: (address) => `${address} cannot follow its member's replacement`,
};

const isSurelyDown = ({ why }: Stuck): boolean => CERTAINTY[why] > 0;

export function tooMany(
  { group }: Roll,
  members: readonly string[],
  sentence: string,
  wayOut: readonly WayOut[],
): Problem {
  const reason = rollReason(group, members, `${limitSentence(group)} ${sentence}`);
  return { summary: 'Too many members would be down', rule: group.rule, reason, wayOut };
}

/** No user can edit a built-in pack. */
export function byRaising({ group }: Roll, text = 'Raise the limit.'): WayOut[] {
  return group.rule.namespace.builtIn ? [] : [byEditing(text)];
}

const byUntainting = (address: string): WayOut => byEditing(`If ${address} is sound, run "ordo untaint" on it.`);

function waysToMend(roll: Roll, down: Stuck): WayOut[] {
  const address = formatInstance(down.addr);
  if (down.why === 'stranded') {
    const text = `Give ${address} keys that are known in the plan, so that it is not deferred, or replace fewer members in one apply.`;
    return [byEditing(text), ...byRaising(roll)];
  }
  if (down.deferred)
    return [byEditing(`Bring ${address} back first, in an apply without the edit that defers it.`), ...byRaising(roll)];
  const mend = down.isLeftOut ? byIncluding(down) : byReplacing([down], `Replace ${address}.`);
  if (down.why === 'unreadable')
    return [mend, { kind: 'scope', text: `Take ${address} for sound.`, flags: ['-refresh=false'] }];
  return [mend, ...(down.why === 'missing' ? byRaising(roll) : [byUntainting(address)])];
}

/** The first turn that has no room, if members that the plan does not bring back use up the limit. It may be one that creates first. */
export function barredTurn({ group, turns, stuck }: Roll): Turn | undefined {
  if (stuck.length < group.limit) return undefined;
  const sure = stuck.filter(isSurelyDown);
  const stranded = new Set(stuck.flatMap(({ member, why }) => (why === 'stranded' ? member : [])));
  const isBarred = (turn: Turn): boolean =>
    turn.suspect || stranded.has(turn.member)
      ? (goesDown(turn) || stranded.has(turn.member)) &&
        sure.filter(({ member }) => member !== turn.member).length >= group.limit
      : goesDown(turn) || !(turn.down || turn.retires);
  const unwell = new Set(stuck.flatMap(({ member, why }) => (why === 'unwell' ? member : [])));
  return turns.find((turn) => !unwell.has(turn.member) && isBarred(turn));
}

function noRoom(roll: Roll): Problem | undefined {
  const { stuck } = roll;
  // An unhealthy member is for constraints/unwell.ts to report.
  const next = stuck.some(({ why }) => why === 'unwell') ? undefined : barredTurn(roll);
  const down = next && [...stuck.filter(isSurelyDown), ...stuck].find(({ member }) => member !== next.member);
  if (!next || !down) return undefined;
  const address = formatInstance(down.addr);
  const [who, what] = address === down.member ? ['it', 'it'] : [down.member, address];
  const left = down.isLeftOut
    ? `leaves ${what} ${down.deferred ? 'to a later stage' : 'out'}`
    : 'has nothing to do to it';
  const sentence = `${CAUSES[down.why](address)}, so ${who} counts as down, and this plan ${left}. To change ${next.member} would take down one more.`;
  return tooMany(roll, [down.member, next.member], sentence, waysToMend(roll, down));
}

function waysToBringBack(roll: Roll, down: Turn): WayOut[] {
  const how = isUnwell(down) ? ': mend it, stop it, or apply with -replace for it and' : ', in an apply';
  const first = byEditing(`Bring ${down.member} back first${how} without the edit that it waits for.`);
  return [first, ...byRaising(roll), ...(mayBeUp(down) ? [byUntainting(down.member)] : [])];
}

/** A wave takes members down while broken ones still wait, and the limit has no room for both. */
function outOfTurn(roll: Roll, waves: readonly Turn[][], broken: ReadonlySet<Turn>): Problem | undefined {
  const waiting = new Set(broken);
  const surelyWaiting = new Set([...broken].filter((turn) => !mayBeUp(turn)));
  const surelyStuck = roll.stuck.filter(isSurelyDown).length;
  const strikeOff = (wave: readonly Turn[]): void => {
    for (const turn of wave) for (const set of [waiting, surelyWaiting]) set.delete(turn);
  };
  for (const wave of waves) {
    // A knot is too large whoever is down, so the broken members within it make nothing worse.
    if (wave.length > roomIn(roll)) strikeOff(wave);
    if (waiting.size === 0) break;
    const going = wave.filter(goesDown);
    const sound = going.filter((turn) => !turn.suspect);
    const [next, others, stuck] =
      sound.length > 0 ? [sound, waiting, roll.stuck.length] : [going, surelyWaiting, surelyStuck];
    const [down] = others;
    if (next[0] && down && next.length + others.size + stuck > roll.group.limit) {
      const more = next.length > 1 ? ` and ${next.length - 1} more` : '';
      const sentence = `${down.member} counts as down, and this plan cannot bring it back until it has taken down ${next[0].member}${more}.`;
      return tooMany(roll, [down.member, next[0].member], sentence, waysToBringBack(roll, down));
    }
    strikeOff(wave);
  }
  return undefined;
}

export function overrunIn(roll: Roll, waves: readonly Turn[][], broken: ReadonlySet<Turn>): Problem | undefined {
  return noRoom(roll) ?? outOfTurn(roll, waves, broken);
}

/** Members that are surely down, and that the plan does not bring back, leave it no room. */
export function passesOverOneDown(roll: Roll): boolean {
  return roll.stuck.filter(isSurelyDown).length >= roll.group.limit && noRoom(roll) !== undefined;
}

/** A knot that is larger than a wave. */
export function knotted(roll: Roll, wave: readonly Turn[], outcome: string): Problem {
  const names = wave.map(({ member }) => member);
  const sentence = `But ${names[0]} and ${names.length - 1} more cannot change one after the other, ${outcome}.`;
  const inParts = byEditing(
    'Make it several applies: change what the members refer to in one, and the members that refer to it in the next.',
  );
  return tooMany(roll, names, sentence, [inParts]);
}
