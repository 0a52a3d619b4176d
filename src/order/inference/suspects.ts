// Check and restore: which objects a delete may take along or change, although the plan keeps them.
//
// When a mount is replaced, the API deletes its roles. They have no change in the plan, so the apply succeeds and they are
// gone. No schema says what goes with what, so every object is suspected that
// - names something that is deleted or replaced, or was made by a provider that is configured from such a thing;
// - refers to a block of which all instances go, even if only by `depends_on`;
// - is created before its double is deleted;
// - or takes a value from a suspect, which may come back with other values.
// If one of a hundred mounts goes, the roles of the other ninety-nine are thus left alone.
import { BUILTIN_PROVIDER, formatConfigResource, formatInstance, providerConfigId } from '../../addr/index.js';
import { getOrCreate } from '../../base/collections.js';
import { plannedOf, refersTo } from '../../rules/index.js';
import { attribute, type Value } from '../../value/index.js';
import type { ObjectSteps } from '../baseline/steps.js';
import type { Constraint, Draft, Suspicion } from '../constraints/constraint.js';
import { isEnding, isNew, type OrderObject, providerNode } from '../input.js';
import type { RuleReason } from '../schedule.js';
import { unfinishedIn } from '../unfinished.js';
import { doomedFinder } from './doomed.js';
import { doublesIn } from './doubles.js';
import { familyOf, fieldsOf, isOwnName, textOf } from './fields.js';
import { identityOf } from './identity.js';
import { blocksBehind, Directory, isPartOf, type Mention, wordsIn } from './mentions.js';
import { inferred } from './reasons.js';

function suspicion(
  object: OrderObject,
  causes: readonly ObjectSteps[],
  how: string,
  names?: readonly Value[],
): Suspicion[] {
  const cause = causes[0]?.object;
  if (!cause) return [];
  const subject = cause === object ? 'its old object' : cause.id;
  const fate = !isEnding(cause) ? 'checked' : cause.action === 'replace' && cause !== object ? 'replaced' : 'deleted';
  const reason = (): RuleReason =>
    inferred('check_and_restore', [object, cause], `${object.id} ${how} ${subject}, which is ${fate}.`, names);
  return [{ object, causes, reason }];
}

/** No delete can reach an object of the built-in provider. It can only be left behind by another's new values. */
function isOnlyInState({ provider }: OrderObject): boolean {
  return provider.source === BUILTIN_PROVIDER;
}

/** To replace such an object does nothing, unless it has a provisioner. It is often done on every apply. */
function mayDoHarm({ object, remove }: ObjectSteps): boolean {
  return remove !== undefined && !(isOnlyInState(object) && object.action === 'replace' && !object.keepsPlace);
}

/** That an old object and its replacement can exist together is only a rule's belief. */
function createdFirstByRule({ facts, steps }: Draft): Suspicion[] {
  const now = [...steps.all()]
    .filter(({ createFirst, object }) => createFirst && !object.copies)
    .map((old) => ({ old, next: old.object }));
  const earlier = unfinishedIn(facts).flatMap(({ old, successor }) =>
    successor && !old.copy && !successor.copy && mayBeChecked(successor) && !isNew(successor)
      ? [{ old: steps.of(old), next: successor }]
      : [],
  );
  return [...now, ...earlier].flatMap(({ old, next }) =>
    isOnlyInState(next) ? [] : suspicion(next, [old], 'may, if a rule is wrong, be the same thing as'),
  );
}

function besideDoubles({ steps }: Draft): Suspicion[] {
  return doublesIn(steps).flatMap(({ taker: { object }, givers, match, names }) => {
    if (isOnlyInState(object) || object.copies) return [];
    const causes = match === 'unknown' ? givers : givers.filter(({ remove }) => remove !== undefined);
    const found = suspicion(object, causes, 'may be the same thing as', names);
    return found.map((each) => ({ ...each, isDouble: true, onlyIfSameId: match === 'unknown' }));
  });
}

/** The double was created by an earlier stage, or by an apply that stopped, and the old object goes only now. */
function besideDeposed({ facts, steps }: Draft, ending: readonly ObjectSteps[]): Suspicion[] {
  return ending.flatMap((old) => {
    const next =
      old.object.deposed && old.object.createBeforeDestroy && facts.byId.get(formatInstance(old.object.addr));
    if (!next || !mayBeChecked(next) || isNew(next) || isOnlyInState(next)) return [];
    const fields = fieldsOf(next.before);
    const parts = [...(identityOf(old.object)?.parts ?? [])];
    const isDouble = parts.every(([field, value]) => textOf(value) === textOf(fields.get(field)));
    return isDouble && steps.find(next.id) ? suspicion(next, [old], 'may be the same thing as') : [];
  });
}

/** The objects that go, of those from which a provider is configured. */
function endingBehind({ facts, steps }: Draft, provider: string): ObjectSteps[] {
  const keys = new Set([provider]);
  for (const key of keys) for (const need of facts.graph.get(key)?.needs ?? []) keys.add(need);
  return [...keys].flatMap((key) => steps.find(key) ?? []).filter(({ remove }) => remove !== undefined);
}

function mayBeChecked({ addr, action, excluded, deposed }: OrderObject): boolean {
  return addr.mode === 'managed' && !excluded && !deposed && action !== 'delete' && action !== 'forget';
}

/**
 * Two objects of a type may have one name, each in its own place, and a part is often called after its whole. Whether a new
 * object is a double has been seen to.
 */
function isOnlyNamesake(object: OrderObject, { target, words }: Mention): boolean {
  const isSameType = familyOf(object) === familyOf(target.object);
  const isItsPart = !isSameType && isPartOf(target.object, object);
  if (!isSameType && !isItsPart) return false;
  const fields = fieldsOf(plannedOf(object));
  const own = [...fields].filter(([field]) => isOwnName(object, field)).map(([, value]) => textOf(value));
  const hasName = words.every((word) => own.includes(word));
  return (
    hasName &&
    (isItsPart || isNew(object) || textOf(fields.get('id')) !== textOf(attribute(target.object.before, 'id')))
  );
}

/**
 * Tells whether a mention is of a whole that stays: a part often has its whole's id, as a secret's version has the secret's.
 * But a database is as often called after its owner. So `source` must be that whole, or refer to it and not to the part.
 */
function borrowedNameFinder({ facts, steps }: Draft): (source: OrderObject, mention: Mention) => boolean {
  let staying: Directory | undefined;
  return (source, { target: { object }, words }) => {
    if (refersTo(source, object)) return false;
    if (!staying) {
      staying = new Directory(facts.objects);
      for (const each of steps.all()) if (!isEnding(each.object)) staying.add(each);
    }
    const wholes = staying
      .find(object, words, blocksBehind(object))
      .filter(({ target, isProper }) => isProper && isPartOf(object, target.object))
      .filter(({ target }) => target.object === source || refersTo(source, target.object));
    return words.every((word) => wholes.some((whole) => whole.words.includes(word)));
  };
}

function afterDeletes(draft: Draft, ending: readonly ObjectSteps[]): Suspicion[] {
  const { facts, steps } = draft;
  const [going, suspects] = [new Directory(facts.objects), new Directory(facts.objects)];
  for (const target of ending.filter(mayDoHarm)) going.add(target);
  const doomedBehind = doomedFinder(steps, mayDoHarm);
  const isBorrowed = borrowedNameFinder(draft);
  const byProvider = new Map<string, ObjectSteps[]>();
  const suspectedBlocks = new Set<string>();
  const referred = new Set([...new Set(facts.objects.map(({ dependencies }) => dependencies))].flat());

  function directly(object: OrderObject, words: readonly string[]): Suspicion[] {
    const behindProvider = isNew(object)
      ? []
      : getOrCreate(byProvider, providerConfigId(object.provider), () =>
          endingBehind(draft, providerNode(facts.graph, object.provider)),
        );
    const blocks = blocksBehind(object);
    return [
      ...going
        .find(object, words, blocks)
        .filter((mention) => !isOnlyNamesake(object, mention))
        .flatMap((mention) =>
          suspicion(object, [mention.target], 'names', [mention.name]).map((each) => ({
            ...each,
            isFarFetched: () => isBorrowed(object, mention),
          })),
        ),
      ...suspicion(object, behindProvider, 'has a provider that is configured from'),
      ...doomedBehind(object, blocks()).flatMap((doomed) => suspicion(object, doomed, 'depends on')),
    ];
  }

  function through(object: OrderObject, words: readonly string[]): Suspicion[] {
    if (isNew(object) || suspectedBlocks.size === 0) return [];
    const blocks = new Set(object.dependencies.filter((block) => suspectedBlocks.has(block)));
    const mentions = blocks.size > 0 ? suspects.find(object, words, () => blocks) : [];
    const used = mentions.find(({ target }) => blocks.has(formatConfigResource(target.object.addr)));
    return used ? suspicion(object, [used.target], 'uses', [used.name]) : [];
  }

  // Dependencies are transitive, so an object has more of them than anything that it refers to.
  const objects = facts.objects.filter(mayBeChecked).sort((a, b) => a.dependencies.length - b.dependencies.length);
  return objects.flatMap((object) => {
    if (isOnlyInState(object) && suspectedBlocks.size === 0) return [];
    const words = wordsIn(plannedOf(object), object.action === 'update' ? wordsIn(object.before) : undefined);
    const direct = isOnlyInState(object) ? [] : directly(object, words);
    const found = direct.length > 0 ? direct : through(object, words);
    if (found.length > 0 && !isNew(object) && referred.has(formatConfigResource(object.addr))) {
      suspects.add(steps.of(object));
      suspectedBlocks.add(formatConfigResource(object.addr));
    }
    return found;
  });
}

export const checkAndRestore: Constraint = {
  infer(draft, findings) {
    const ending = [...draft.steps.all()].filter(({ remove }) => remove !== undefined);
    if (ending.length === 0) return;
    const all = [
      ...besideDoubles(draft),
      ...createdFirstByRule(draft),
      ...besideDeposed(draft, ending),
      ...afterDeletes(draft, ending),
    ];
    for (const each of all) findings.suspicions.push(each);
  },
};
