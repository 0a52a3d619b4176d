// Updates that an API would reject.
import { formatConfigResource } from '../addr/index.js';
import { AFTER, BEFORE, type ChangeRule, linksNamed, plannedOf, type Verdict } from '../rules/index.js';
import type { Value } from '../value/index.js';
import type { OrderObject } from './input.js';
import type { RuleReason } from './schedule.js';
import { faultOf, type Problem, reasonFor, rulesOf, type Situation, whyNotReplaceable } from './situation.js';

export interface ChangeFindings {
  readonly problems: Problem[];
  readonly replace: Map<string, RuleReason>;
  /** Each names the updated object first, then those that the condition may read. */
  readonly undecided: { readonly rule: string; readonly objects: readonly string[] }[];
}

function judge({ world }: Situation, rule: ChangeRule, subject: OrderObject, before: Value): Verdict {
  return world.judge(rule, rule.condition, {
    before: { subject, sides: BEFORE, value: before },
    after: { subject, sides: AFTER, value: plannedOf(subject) },
  });
}

function readableFrom({ world }: Situation, rule: ChangeRule, object: OrderObject): string[] {
  const ids = new Set([object.id]);
  for (const link of linksNamed(rule).flatMap(({ name }) => world.linkNamed(rule, name!) ?? [])) {
    for (const { target } of world.linksOf(link, 'source', object)) ids.add(target.id);
    for (const { source } of world.linksOf(link, 'target', object)) ids.add(source.id);
    if (!world.isOpen(link, object)) continue;
    const possible = link.to.flatMap(({ type }) => world.subjects(link, type));
    for (const { id, addr } of possible) if (object.dependencies.includes(formatConfigResource(addr))) ids.add(id);
  }
  return [...ids];
}

function whyNotReplaced(situation: Situation, rule: ChangeRule, object: OrderObject): string | undefined {
  // An unattended apply must not wipe what someone has changed by hand.
  if (object.stored && judge(situation, rule, object, object.stored).kind !== 'false') {
    return `${object.id} was changed outside of ordo, and only that makes the update impossible`;
  }
  return whyNotReplaceable(situation, object);
}

function check(situation: Situation, rule: ChangeRule, object: OrderObject, findings: ChangeFindings): void {
  const verdict = judge(situation, rule, object, object.before);
  if (verdict.kind === 'unknown')
    findings.undecided.push({ rule: rule.name, objects: readableFrom(situation, rule, object) });
  // What lacks the attributes is not the kind of object that the rule is about.
  if (verdict.kind === 'error' && !verdict.lacking)
    findings.problems.push(...faultOf(situation, rule, [object], verdict));
  if (verdict.kind !== 'false') return;
  const reason = reasonFor(rule, [object], verdict.message);
  const why = rule.otherwise === 'replace' ? whyNotReplaced(situation, rule, object) : undefined;
  if (rule.otherwise === 'replace' && !why) return void findings.replace.set(object.id, reason);
  const wayOut = `Change the configuration of ${object.id}. To replace it instead, and lose what it holds, plan with -replace='${object.id}'.`;
  const notes = why ? [`replace: ${why}.`] : [];
  findings.problems.push({
    summary: 'An update would be rejected',
    rule,
    reason,
    notes,
    wayOut,
  });
}

export function checkChanges(situation: Situation): ChangeFindings {
  const findings: ChangeFindings = { problems: [], replace: new Map(), undecided: [] };
  for (const rule of rulesOf(situation, 'change')) {
    for (const { id, action } of rule.types.flatMap((type) => situation.world.subjects(rule, type))) {
      if (action === 'update') check(situation, rule, situation.byId.get(id)!, findings);
    }
  }
  return findings;
}

/** The objects that hold data and are replaced, be it by a rule, by their provider or on request. */
export function dataLossesOf(situation: Situation): RuleReason[] {
  return rulesOf(situation, 'change')
    .filter(({ storesData }) => storesData)
    .flatMap((rule) =>
      rule.types
        .flatMap((type) => situation.world.subjects(rule, type))
        .filter(({ action }) => action === 'replace')
        .map(({ id }) => {
          const object = situation.byId.get(id)!;
          const verdict = judge(situation, rule, object, object.before);
          return reasonFor(rule, [object], verdict.kind === 'false' ? verdict.message : 'The new one starts empty.');
        }),
    );
}
