// Brings an existing object into the plan: from the state or by import, and then refreshed.
import { BUILTIN_PROVIDER, formatResource, objectId } from '../addr/index.js';
import { error, fail } from '../diag/index.js';
import {
  accept,
  announced,
  bytesOf,
  isRolled,
  nameOf,
  ProviderError,
  type ReadObject,
  rawIdentity,
  rawState,
  readObject,
  type Site,
  tidy,
  upgradeStored,
} from '../engine/index.js';
import type { ProviderObject } from '../plugin/index.js';
import type { StoredInstance, StoredObject } from '../state/index.js';
import type { ImportKey, Loaded, Planning } from './pass.js';
import type { Reader, Subject } from './reading/reader.js';

type Reading = Pick<Planning, 'engine' | 'reader'>;

async function convertType(site: Site, origin: StoredInstance, stored: StoredObject): Promise<ProviderObject> {
  const { plugin, addr, schema } = site;
  const moving = `${origin.addr.type} to ${addr.type}`;
  if (!plugin.schema.capabilities.moveResourceState) {
    fail(
      'Move Resource State Not Supported',
      `${plugin.addr.source} cannot move an object from ${moving}.`,
      site.block?.range,
    );
  }
  const source = { sourceProvider: origin.provider.source, sourceType: origin.addr.type, source: rawState(stored) };
  const request = { ...source, sourcePrivate: bytesOf(stored), sourceIdentity: rawIdentity(stored), type: addr.type };
  const reply = accept(await plugin.provider.moveState(request), site);
  if (reply.value.kind !== 'object')
    fail('Provider returned invalid value', `Moving from ${moving} gave no object.`, site.block?.range);
  return { value: tidy(schema, reply.value, []), private: reply.private, identity: reply.identity };
}

function upgrade({ moves }: Planning, site: Site, stored: StoredObject): Promise<ProviderObject> {
  const origin = moves.origins.get(site.address!);
  return origin && origin.addr.type !== site.addr.type
    ? convertType(site, origin, stored)
    : upgradeStored(site, stored);
}

/** The built-in provider has no API, so it neither gains by a reader nor needs shelter from one. */
export function readerFor({ reader }: Reading, { plugin }: Site): Reader | undefined {
  return plugin.addr.source === BUILTIN_PROVIDER ? undefined : reader;
}

/** Repeats a call that early or widened reads may have made fail. */
export function shielded<T>(planning: Planning, site: Site, call: (site: Site) => Promise<T>): Promise<T> {
  return readerFor(planning, site)?.shielded(site, call) ?? call(site);
}

function unthrottled<T>(planning: Reading, site: Site, call: () => Promise<T>): Promise<T> {
  return readerFor(planning, site)?.afterRest(call) ?? call();
}

function refresh(planning: Reading, site: Site, object: ProviderObject, deposed?: string): Promise<ReadObject> {
  return announced(
    planning.engine,
    { activity: 'refresh', addr: site.addr, deposed, name: nameOf(object.value) },
    () => unthrottled(planning, site, () => readObject(site, object)),
    ({ value }) => nameOf(value),
  );
}

/** To be run in a slot. */
export function load(
  planning: Planning,
  site: Site,
  stored: StoredObject,
  options: { readonly deposed?: string; readonly skipRefresh?: boolean } = {},
): Promise<Loaded> {
  const { request } = planning;
  return planning.loads.get(objectId(site.address!, options.deposed), undefined, async () => {
    const previous = await upgrade(planning, site, stored);
    const reads = request.refresh || request.earlier?.exposed.has(formatResource(site.addr));
    const current = reads && !options.skipRefresh ? await refresh(planning, site, previous, options.deposed) : previous;
    return { stored, previous, current };
  });
}

/** Undefined unless the object may be read early or widely. A provider that lacks a setting may be asking the wrong server. */
export function pacedSubject(
  planning: Planning,
  site: Site,
  stored: StoredObject,
  deposed?: string,
): Subject | undefined {
  if (!readerFor(planning, site) || !planning.plugins.settingsOf(site.plugin.addr)?.known) return undefined;
  return { id: objectId(site.address!, deposed), site, deposed, upgrade: (at) => upgrade(planning, at, stored) };
}

/** As `load`, but it finds a slot by itself. Undefined if the object is left to `load`. */
export function loadPaced(
  planning: Planning,
  site: Site,
  stored: StoredObject | undefined,
  deposed?: string,
): Promise<Loaded> | undefined {
  const subject = stored && pacedSubject(planning, site, stored, deposed);
  return (
    subject &&
    planning.loads.get(subject.id, undefined, async () => ({ stored, ...(await planning.reader!.refresh(subject)) }))
  );
}

/**
 * Under `-minimal-refresh`: the object as the state has it, for a first look at whether it changes. Undefined if it must be
 * read in any case: a roll and a stopped replacement decide by what is really there, and an earlier stage may have taken it along.
 */
export function loadUnread(planning: Planning, site: Site): Promise<Loaded> | undefined {
  const { request, moves, rules, mustRead } = planning;
  if (!request.minimalRefresh || !request.refresh || mustRead?.has(site.address!)) return undefined;
  const { current: stored, deposed } = moves.state.instances.get(site.address!) ?? {};
  if (!stored || deposed || stored.tainted || stored.unfinished || stored.schemaVersion !== site.schema.version)
    return undefined;
  const isExposed = request.earlier?.exposed.has(formatResource(site.addr));
  if (isExposed || moves.origins.has(site.address!) || isRolled(rules, site)) return undefined;
  return planning.loads.get(`unread ${site.address}`, undefined, async () => {
    const previous = await upgradeStored(site, stored);
    return { stored, previous, current: previous, unread: true };
  });
}

export async function importObject(planning: Reading, site: Site, importing: ImportKey): Promise<Loaded> {
  const { addr, address, plugin, schema, block } = site;
  const name = importing.id === undefined ? undefined : { key: 'id', value: importing.id };
  const { objects } = await announced(planning.engine, { activity: 'import', addr, name }, async () =>
    accept(await unthrottled(planning, site, () => plugin.provider.import(addr.type, importing)), site),
  );
  const [stub, another] = objects.filter(({ type }) => type === addr.type);
  if (another)
    fail('Multiple import states not supported', `The provider found several objects for ${address}.`, block?.range);
  const current =
    stub?.value.kind === 'object' && (await refresh(planning, site, { ...stub, value: tidy(schema, stub.value, []) }));
  if (!current || current.value.kind === 'null') {
    const detail = `The provider found no object to import to ${address}. Check the id, and the provider's region or endpoint.`;
    throw new ProviderError([error('Cannot import non-existent remote object', detail, block?.range)], address);
  }
  return { previous: current, current, importing };
}
