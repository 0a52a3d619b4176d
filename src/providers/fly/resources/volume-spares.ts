// Forks whose id the state never learnt, because the apply was killed or the answer was lost.
//
// Fly does not say what a volume is a copy of, and a volume has no metadata. So each request for a fork carries a mark, an
// unusual snapshot retention drawn at random, and is stored in the source's memo before it is sent. A refresh of the source
// looks for what the request made, and the engine plans its delete. It is not taken over: if the evidence misled, the source
// would be deleted in favour of a volume with other data, whereas a wrong delete hits one that no machine has ever had.
//
// What must stay true: a volume counts as spare only if it is the one new volume with the request's name, region, size,
// mark and time, no machine has had it, and its source still exists. Any other that may be the fork is only named.
// A spare may wait in the state or in a saved plan, so the last two are checked again at each refresh, and before its delete.
import { randomInt } from 'node:crypto';
import { diagnosticsOf } from '../../../diag/index.js';
import { appPath, type Client } from '../client/index.js';
import type { ForkRequest } from '../memo.js';
import type { Notes } from '../resource.js';
import type { Machine, Volume } from '../wire.js';
import { findVolume, isHostDown, isLive, listVolumes, mountersIn } from './volume-api.js';

type Search = Notes & { readonly client: Client };

/** Fly allows up to 60 days, and its default is 5. These are long, so that no snapshot expires early, and not round. */
const MARKS = Array.from({ length: 28 }, (_, index) => 32 + index).filter((days) => days % 5 !== 0 && days % 7 !== 0);
/** Allows for a request's retries, and for a clock that differs from Fly's. */
const WINDOW_MS = 15 * 60_000;

/** No volume of the app has it, unless they have all. */
export function drawMark(volumes: readonly Volume[]): number {
  const free = MARKS.filter((days) => !volumes.some((volume) => isLive(volume) && volume.snapshot_retention === days));
  const choices = free.length > 0 ? free : MARKS;
  return choices[randomInt(choices.length)]!;
}

/** Once the fork is complete, it gets the snapshot settings of its source, which also takes the mark off. */
export async function unmark({ client, memo, warn }: Search, app: string, source: Volume, fork: Volume): Promise<void> {
  if (fork.snapshot_retention !== memo.mark) return;
  const { snapshot_retention, auto_backup_enabled } = source;
  const body = { snapshot_retention, auto_backup_enabled };
  await client.call({ method: 'PUT', path: appPath(app, 'volumes', fork.id), body }).catch((caught) => {
    const cure = `\`fly volumes update ${fork.id} --app ${app} --snapshot-retention ${snapshot_retention}\` sets it.`;
    warn(
      'The copy keeps its snapshots longer',
      `Volume ${fork.id} keeps them for ${memo.mark} days, not ${snapshot_retention}: ${diagnosticsOf(caught)[0]?.detail}\n${cure}`,
    );
  });
}

export function mayComeFrom({ name, region, size, earlier }: ForkRequest, volume: Volume): boolean {
  return volume.name === name && volume.region === region && volume.size_gb === size && !earlier.includes(volume.id);
}

function bearsMark({ mark, at }: ForkRequest, { snapshot_retention, created_at }: Volume): boolean {
  return snapshot_retention === mark && Math.abs(Date.parse(created_at) - at) <= WINDOW_MS;
}

function isUnused({ id, attached_machine_id }: Volume, mountersOf: (volume: string) => Machine[]): boolean {
  return !attached_machine_id && mountersOf(id).length === 0;
}

export function nameSuspect({ warn }: Notes, app: string, source: string, volume: Volume): void {
  const { id, name, region, created_at } = volume;
  warn(
    `Volume ${id} may be a spare copy`,
    `A request to copy ${source} got no answer, and this volume, "${name}" in ${region}, appeared at ${created_at}. It may be someone else's or hold data, so it is left alone. If nothing needs it, \`fly volumes destroy ${id} --app ${app}\` deletes it.`,
  );
}

/** The volumes that are sure to be spare copies of `source`. The others that may be are named, until an apply stores that. */
export async function findSpares(search: Search, app: string, source: string, mayDelete: boolean): Promise<Volume[]> {
  const { client, memo } = search;
  if (!memo.unanswered) return [];
  const isUnknown = ({ id }: Volume): boolean => id !== memo.copy?.id && !client.made.has(id);
  const volumes = (await listVolumes(client, app)).filter(isLive).filter(isUnknown);
  const mountersOf = await mountersIn(client, app);
  const spares: Volume[] = [];
  const open: ForkRequest[] = [];
  for (const request of memo.unanswered) {
    const newcomers = volumes.filter((volume) => mayComeFrom(request, volume));
    const marked = newcomers.filter((volume) => bearsMark(request, volume));
    const spare = mayDelete && marked.length === 1 ? marked.find((volume) => isUnused(volume, mountersOf)) : undefined;
    const suspects = spare || request.reported ? [] : marked.length > 0 ? marked : newcomers;
    for (const suspect of suspects) nameSuspect(search, app, source, suspect);
    if (spare) spares.push(spare);
    // Fly may yet carry out a request that has only just been sent.
    const mayArrive = marked.length === 0 && client.now() - request.at < WINDOW_MS;
    if (spare || mayArrive) open.push({ ...request, reported: true });
  }
  memo.unanswered = open.length > 0 ? open : undefined;
  return spares;
}

/** Whether volume `id` was found to be spare, and no longer surely is. Then it is named, and is to leave the state undeleted. */
export async function hasCeasedToBeSpare(search: Search, app: string, id: string): Promise<boolean> {
  const { client, memo } = search;
  if (!memo.spareOf) return false;
  const [spare, source] = [await findVolume(client, app, id), await findVolume(client, app, memo.spareOf)];
  if (!isLive(spare)) return false;
  // A source that this apply has deleted was meant to go.
  const isRedundant = client.touched.has(memo.spareOf) || (isLive(source) && !isHostDown(source));
  // Only ordo looks whether the spare has been imported, so under another engine it may be in use at another address.
  if (!client.isPlugin && isRedundant && isUnused(spare, await mountersIn(client, app))) return false;
  nameSuspect(search, app, memo.spareOf, spare);
  return true;
}

/** For an apply whose plan had no refresh, and so has not looked. */
export async function nameUnreported(search: Search, app: string, source: string): Promise<void> {
  const unanswered = search.memo.unanswered?.filter(({ reported }) => !reported);
  if (!unanswered?.length) return;
  await findSpares({ ...search, memo: { ...search.memo, unanswered } }, app, source, false);
  for (const request of unanswered) request.reported = true;
}
