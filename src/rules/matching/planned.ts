// What is known of an object's planned value.
import { getOrCreate } from '../../base/collections.js';
import { attributeAt } from '../../schema/index.js';
import { childrenOf, mapChildren, type Value, waitsOf, withMarks } from '../../value/index.js';
import type { End } from '../model.js';
import { hasValueAt } from '../reads.js';
import type { Subject } from '../subject.js';

function isUnset(config: Value): boolean {
  return config.kind === 'null' || (('items' in config || 'entries' in config) && childrenOf(config).length === 0);
}

function merge(after: Value, config: Value | undefined, id: string): Value {
  if (after.known) return after;
  // The elements of two sets cannot be paired.
  if (config && (after.kind === 'unknown' || after.kind === 'set') && !isUnset(config)) {
    return withMarks(config, after.deepMarks);
  }
  if (after.kind === 'unknown') return { ...after, waits: id };
  return mapChildren(after, (child, key) => {
    if (config?.kind === 'unknown') return child;
    const part =
      config && 'entries' in config ? config.entries.get(String(key)) : config && childrenOf(config)[Number(key)];
    return merge(child, part, id);
  });
}

const plannedBySubject = new WeakMap<Subject, Value>();

/**
 * `after`, with the configuration wherever that says more: a provider may plan a whole collection as unknown,
 * and only the configuration tells where an unknown comes from.
 */
export function plannedOf(subject: Subject): Value {
  if (subject.after.known) return subject.after;
  return getOrCreate(plannedBySubject, subject, () => merge(subject.after, subject.config, subject.id));
}

/** Whether a value that was read from `plannedOf(subject)` is left for the provider to choose. */
export function isGenerated(subject: Subject, value: Value): boolean {
  return value.kind === 'unknown' && waitsOf(value) === subject.id;
}

type Author = 'user' | 'provider' | 'either';

const authors = new WeakMap<Subject, Map<End, Author>>();

/** Whether the user, and not only the provider, gave the object its present value at the link's end. */
export function authorship(subject: Subject, end: End): Author {
  const byEnd = getOrCreate(authors, subject, () => new Map());
  return getOrCreate(byEnd, end, () => authorOf(subject, end));
}

function authorOf({ config, after, schema, action, unset }: Subject, { reads }: End): Author {
  if (action === 'delete' && unset && reads.every((names) => unset.has(names.join('.')))) return 'provider';
  if (config && reads.some((names) => hasValueAt(config, names))) return 'user';
  // What the configuration no longer sets is planned away, unless it is the provider's.
  const updated = config && (action === 'update' || action === 'no-op');
  if (updated) return reads.some((names) => hasValueAt(after, names)) ? 'provider' : 'user';
  // With no schema to say that the provider cannot have filled it in, it may have.
  if (!schema) return config && reads.some((names) => hasValueAt(after, names)) ? 'provider' : 'either';
  const attributes = reads.map((names) => attributeAt(schema, names));
  if (attributes.some((found) => !found?.computed)) return 'user';
  return config || !attributes.some((found) => found?.optional) ? 'provider' : 'either';
}
