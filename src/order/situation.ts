// What stays the same while the search tries one way after another.
import { displayed, type Link, type Rule, type Subject, type Verdict, type World, worldOf } from '../rules/index.js';
import type { Value } from '../value/index.js';
import type { OrderInput, OrderObject } from './input.js';
import type { RuleReason } from './schedule.js';

export interface Situation extends OrderInput {
  readonly world: World;
  readonly byId: ReadonlyMap<string, OrderObject>;
  /** The types that have an object with a change. */
  readonly changing: ReadonlySet<string>;
  /** The conditions that could not be evaluated, and so were not applied. */
  readonly faults: RuleReason[];
}

export function situationOf(input: OrderInput): Situation {
  return {
    ...input,
    world: worldOf(input.rules, input.objects),
    byId: new Map(input.objects.map((object) => [object.id, object])),
    changing: new Set(input.objects.filter(({ action }) => action !== 'no-op').map(({ addr }) => addr.type)),
    faults: [],
  };
}

export function rulesOf<Kind extends Rule['kind']>({ world }: Situation, kind: Kind): Extract<Rule, { kind: Kind }>[] {
  return world.rules.filter((rule): rule is Extract<Rule, { kind: Kind }> => rule.kind === kind);
}

/** A rule that the plan breaks whatever the order of its steps. */
export interface Problem {
  readonly summary: string;
  readonly rule: Rule;
  readonly reason: RuleReason;
  /** What was tried, and why it does not work. */
  readonly notes?: readonly string[];
  readonly wayOut: string;
}

export function reasonFor(
  rule: Rule,
  objects: readonly Subject[],
  text: string,
  values: readonly Value[] = [],
): RuleReason {
  const value = values.length > 0 ? displayed(values) : undefined;
  return { rule: rule.name, objects: objects.map(({ id }) => id), text, ...(value !== undefined && { value }) };
}

/** The sentence, followed by the rule's own reason. */
export function explained(rule: Rule, sentence: string): string {
  return rule.reason ? `${sentence} ${rule.reason}` : sentence;
}

export function linkReason({ rule, source, target, key }: Link, sentence: string): RuleReason {
  return reasonFor(rule, [source, target], explained(rule, sentence), [key]);
}

/**
 * A condition that cannot be evaluated is its author's mistake. A pack's must not stop the user's plan,
 * nor must a path that a dynamic value lacks.
 */
export function faultOf(
  situation: Situation,
  rule: Rule,
  objects: readonly Subject[],
  { diagnostics: [cause], lacking }: Extract<Verdict, { kind: 'error' }>,
): Problem[] {
  const text = `The condition of ${rule.name} cannot be evaluated for ${objects.map(({ id }) => id).join(' and ')}: ${cause?.detail ?? cause?.summary}`;
  const reason = reasonFor(rule, objects, text);
  const wayOut = 'Correct the condition. For an attribute that may be null or absent, use try().';
  if (!rule.namespace.pack && !lacking) return [{ summary: 'Invalid rule condition', rule, reason, wayOut }];
  situation.faults.push(reason);
  return [];
}

/** Why no rule may add a step to the object. */
export function whyUntouchable({ mode }: Situation, object: OrderObject): string | undefined {
  if (mode === 'order-only') return '-rules=order-only adds no steps';
  return object.action === 'forget' ? `${object.id} is no longer managed` : undefined;
}

export function whyNotReplaceable(situation: Situation, object: OrderObject): string | undefined {
  if (object.preventDestroy) return `${object.id} has prevent_destroy`;
  // It was asked for, and the planner left the object as it was.
  const declined = situation.answers.replaced.has(object.id);
  if (declined)
    return `${object.id} ${object.excluded ? 'is left out by -target or -exclude' : 'cannot be replaced in this plan'}`;
  return whyUntouchable(situation, object);
}
