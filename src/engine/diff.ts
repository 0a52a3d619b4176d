// Asks a provider what it takes to bring one object to its configuration.
import { fail } from '../diag/index.js';
import type { ResourceInstance } from '../eval/index.js';
import { rangeAt } from '../lang/index.js';
import type { PlanReply, PlanRequest, ProviderObject } from '../plugin/index.js';
import { attributeAt, nullWriteOnly, planProblems, proposedNew } from '../schema/index.js';
import {
  EPHEMERAL,
  formatPath,
  getPath,
  markedPaths,
  type Path,
  pathsEqual,
  sameValue,
  unmarkDeep,
  type Value,
} from '../value/index.js';
import { ignoreChanges, ignoreInPlanned } from './ignore-changes.js';
import { markSensitive, noObject, sensitiveIn } from './objects.js';
import { keepCompression } from './recompressed.js';
import { accept, blameProvider, type Site } from './site.js';

export interface DiffRequest {
  readonly config: Value;
  readonly prior: ProviderObject;
  readonly ignored: readonly Path[] | 'all';
  /** Plan a replacement even if the provider needs none. */
  readonly replace?: boolean;
  /** A replacement may be a copy of the old object. */
  readonly mayCopy?: boolean;
  /** The configuration holds values from the state, which need not pass for something that a user wrote. */
  readonly derived?: boolean;
  /** The private data of the plan that this one repeats. */
  readonly plannedPrivate?: Uint8Array;
}

export interface Diff {
  readonly action: 'no-op' | 'create' | 'update' | 'replace';
  readonly planned: ProviderObject;
  readonly replacePaths: readonly Path[];
  /** The replacement is a copy of the old object. */
  readonly copies?: boolean;
  /** The provider says that the existing object is out of service. */
  readonly down?: boolean;
}

/** Evaluates an instance's block. Only a write-only argument, or an ephemeral resource, may hold an ephemeral value. */
export async function evaluateBlock({ module, resource, symbols }: ResourceInstance, { schema }: Site): Promise<Value> {
  const config = await module.decode(resource.body, schema.block, symbols);
  if (!(config.deepMarks & EPHEMERAL) || resource.mode === 'ephemeral') return config;
  for (const { path, marks } of markedPaths(config)) {
    if (!(marks & EPHEMERAL) || path.some((_, i) => attributeAt(schema.block, path.slice(0, i + 1))?.writeOnly))
      continue;
    const detail = `${formatPath(path).slice(1)} is stored in the state, so it cannot take an ephemeral value. Only write-only arguments can.`;
    fail('Invalid use of ephemeral value', detail, rangeAt(resource.body, path));
  }
  return config;
}

export async function validateBlock(site: Site, config: Value): Promise<void> {
  accept(await site.plugin.provider.validateResource(site.addr.mode, site.addr.type, config), site, config);
}

async function propose(
  site: Site,
  prior: ProviderObject,
  marked: Value,
  circumstances?: Pick<PlanRequest, 'replacing' | 'mayCopy' | 'plannedPrivate'>,
): Promise<PlanReply> {
  const { block } = site.schema;
  const config = unmarkDeep(marked);
  const request = {
    type: site.addr.type,
    prior,
    proposed: proposedNew(block, prior.value, config),
    config,
    meta: site.meta,
    ...circumstances,
  };
  const reply = accept(await site.plugin.provider.plan(request), site, marked);
  if (reply.value.kind !== 'object') blameProvider(site, 'Provider produced invalid plan', ['it planned no object']);
  const problems = reply.legacy ? [] : planProblems(block, prior.value, marked, reply.value);
  if (problems.length > 0) blameProvider(site, 'Provider produced invalid plan', problems);
  return { ...reply, value: nullWriteOnly(block, reply.value) };
}

function changedPaths(site: Site, paths: readonly Path[], prior: Value, planned: Value): Path[] {
  const changed = paths.filter((path) => {
    const [before, after] = [getPath(prior, path), getPath(planned, path)];
    if (!before && !after)
      blameProvider(site, 'Provider produced invalid plan', [
        `${formatPath(path)} is said to force a replacement, but does not exist`,
      ]);
    if (attributeAt(site.schema.block, path)?.writeOnly) return true;
    return before && after ? !sameValue(before, after) : (before ?? after)!.kind !== 'null';
  });
  return changed.filter((path, i) => changed.findIndex((other) => pathsEqual(path, other)) === i);
}

export function sameSensitivity(a: Value, b: Value): boolean {
  const [x, y] = [a, b].map((value) => sensitiveIn(value).map(formatPath).join());
  return x === y;
}

export async function diff(
  site: Site,
  { config: marked, prior: markedPrior, ignored, replace, mayCopy, derived, plannedPrivate }: DiffRequest,
): Promise<Diff> {
  const { block } = site.schema;
  if (!derived) await validateBlock(site, marked);
  // An ignored value keeps its sensitivity too, or an old secret would show.
  const kept = keepCompression(ignoreChanges(block, marked, markedPrior.value, ignored), markedPrior.value);
  const prior = { ...markedPrior, value: unmarkDeep(markedPrior.value) };
  const finish = (action: Diff['action'], reply: ProviderObject, replacePaths: Path[] = []): Diff => {
    const value = markSensitive(block, reply.value, sensitiveIn(action === 'replace' ? marked : kept));
    return { action, planned: { value, private: reply.private, identity: reply.identity }, replacePaths };
  };

  const reply = await propose(site, prior, kept, { replacing: replace, mayCopy, plannedPrivate });
  if (prior.value.kind === 'null') return finish('create', reply);
  const planned = reply.legacy ? ignoreInPlanned(reply.value, prior.value, ignored) : reply.value;
  const replacePaths = changedPaths(site, reply.requiresReplace, prior.value, planned);
  if (replace || replacePaths.length > 0) {
    const successor = await propose(site, { ...noObject(site.schema), private: reply.private }, marked);
    return { ...finish('replace', successor, replacePaths), copies: reply.copies, down: reply.down };
  }
  const update = { down: reply.down, ...finish('update', { ...reply, value: planned }) };
  const unchanged = sameValue(planned, prior.value) && sameSensitivity(update.planned.value, markedPrior.value);
  return unchanged ? { ...update, action: 'no-op', planned: { ...update.planned, value: markedPrior.value } } : update;
}

export type DeleteDiff = Pick<PlanReply, 'private' | 'copy'>;

/** Lets a provider that wants to object to a delete, or prepare for it. */
export async function diffDelete(site: Site, prior: ProviderObject, mayCopy: boolean): Promise<DeleteDiff> {
  if (!site.plugin.schema.capabilities.planDestroy) return { private: prior.private };
  const { value: nothing } = noObject(site.schema);
  const request = { type: site.addr.type, prior, proposed: nothing, config: nothing, meta: site.meta, mayCopy };
  const reply = accept(await site.plugin.provider.plan(request), site, prior.value);
  if (reply.value.kind !== 'null')
    blameProvider(site, 'Provider produced invalid plan', ['it planned an object for a delete']);
  return { private: reply.private, ...(reply.copy && { copy: reply.copy }) };
}
