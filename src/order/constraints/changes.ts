// Updates that an API would reject, although the provider plans them. No order helps: the object is replaced, or the plan refused.
import { formatConfigResource } from '../../addr/index.js';
import {
  attributesWatched,
  broken,
  type ChangeRule,
  isProven,
  judgeUpdate,
  linksNamed,
  plannedOf,
} from '../../rules/index.js';
import { attribute, mapChildren, NULL, sameValue } from '../../value/index.js';
import { readings } from '../explain/readings.js';
import { byEditing, byReplacing, reasonFor, unproven } from '../explain/reasons.js';
import { type Facts, objectsOf, rulesOf, whyNotReplaceable } from '../facts.js';
import type { OrderObject } from '../input.js';
import type { Constraint, Findings } from './constraint.js';

/** Why the object is not replaced, although the rule says so. */
interface Objection {
  readonly text: string;
  /** The attributes that were changed outside, if only that makes the update impossible. */
  readonly drifted?: readonly string[];
}

/** The object, and then all that the condition may come to read through `targets()` and `sources()`. */
function readableFrom({ allMatches: matches }: Facts, rule: ChangeRule, object: OrderObject): string[] {
  const ids = new Set([object.id]);
  for (const link of linksNamed(rule).flatMap(({ name = '' }) => matches.linkNamed(rule, name) ?? [])) {
    for (const { target } of matches.linksOf(link, 'source', object)) ids.add(target.id);
    for (const { source } of matches.linksOf(link, 'target', object)) ids.add(source.id);
    if (!matches.isOpen(link, object)) continue;
    const possible = matches.subjects(
      link,
      link.to.map(({ type }) => type),
    );
    for (const { id, addr } of possible) if (object.dependencies.includes(formatConfigResource(addr))) ids.add(id);
  }
  return [...ids];
}

/**
 * Whether an edit, and not drift, is what breaks the condition. A volume of 10 GB that someone enlarged to 50 by hand
 * looks, once a refresh is stored, just like one whose configuration went from 50 to 10. Only the record of what was last
 * applied tells them apart: the condition must be false against that too.
 */
function whyNoEdit({ matches }: Facts, rule: ChangeRule, object: OrderObject): Objection | undefined {
  const { id, applied, before } = object;
  const names = attributesWatched(rule, before);
  if (!applied || !names.every((name) => applied.has(name)))
    return {
      text: `the state does not record what was last applied to ${id}, so nothing shows that its configuration was edited`,
    };
  const asApplied = mapChildren(before, (value, name) => applied.get(String(name)) ?? value);
  const isEdited = (name: string): boolean =>
    !sameValue(attribute(asApplied, name) ?? NULL, attribute(plannedOf(object), name) ?? NULL);
  if (names.some(isEdited) && judgeUpdate(matches, rule, object, asApplied).kind === 'false') return undefined;
  const text = `${id} was changed outside of ordo, and only that makes the update impossible`;
  return { text, drifted: changedSinceApplied(rule, object) };
}

function changedSinceApplied(rule: ChangeRule, { applied, before }: OrderObject): string[] {
  return attributesWatched(rule, before).filter(
    (name) => !sameValue(applied?.get(name) ?? NULL, attribute(before, name) ?? NULL),
  );
}

function objectionTo(facts: Facts, rule: ChangeRule, object: OrderObject): Objection | undefined {
  const text = whyNotReplaceable(facts, object);
  return whyNoEdit(facts, rule, object) ?? (text === undefined ? undefined : { text });
}

function reviewUpdate(facts: Facts, rule: ChangeRule, object: OrderObject, findings: Findings): void {
  const verdict = judgeUpdate(facts.matches, rule, object);
  const proven = isProven(rule, object.addr.type);
  if (verdict.kind === 'unknown' && proven)
    findings.undecided.push({ rule: rule.name, objects: readableFrom(facts, rule, object) });
  // What lacks the attributes is not the kind of object that the rule is about.
  if (verdict.kind === 'error' && !verdict.lacking) broken(rule, verdict.diagnostics);
  if (verdict.kind !== 'false') return;

  const reason = reasonFor(rule, [object], verdict.message);
  if (!proven) {
    findings.warnings.push(unproven({ ...reason, text: `The update of ${object.id} may be rejected. ${reason.text}` }));
    return;
  }
  const replaces = rule.otherwise === 'replace';
  const why = replaces ? objectionTo(facts, rule, object) : undefined;
  if (replaces && !why) {
    findings.replacements.set(object.id, reason);
    return;
  }
  const isProtected = object.preventDestroy || facts.traits.protection(object) !== undefined;
  const drifted = why?.drifted ?? [];
  findings.problems.push({
    summary: 'An update would be rejected',
    rule,
    reason,
    notes: [
      ...readings(rule.condition.expr, { before: object, after: object }),
      ...(why ? [`replace: ${why.text}.`] : []),
    ],
    drift: drifted.length > 0 ? { object: object.id, attributes: drifted } : undefined,
    wayOut: [
      byEditing(`Change the configuration of ${object.id}, so that the rule allows the update.`),
      ...(isProtected ? [] : [byReplacing([object], `Replace ${object.id} instead, and lose what it holds.`)]),
    ],
  });
}

export const changes: Constraint = {
  review(facts, findings) {
    for (const rule of rulesOf(facts, 'change')) {
      for (const object of objectsOf(facts, rule))
        if (object.action === 'update') reviewUpdate(facts, rule, object, findings);
    }
  },
};
