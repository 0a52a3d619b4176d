// The names of rules, and the mistakes in naming one.
import { type Diagnostic, didYouMean, error, placeOf, warning } from '../../diag/index.js';
import type { LinkRule, Rule } from '../model.js';
import type { Declared } from './declare.js';
import { exemptionProblems, isExemptionFrom } from './exempt.js';
import type { RuleSources } from './sources.js';

export function rulesByName({ rules, problems }: Declared): Map<string, Rule> {
  const byName = new Map<string, Rule>();
  for (const rule of rules) {
    const earlier = byName.get(rule.name);
    if (earlier && !(earlier.kind === 'claim' && rule.kind === 'claim' && earlier.during === rule.during)) {
      const detail = `"${rule.name}" is also declared at ${placeOf(earlier.range)}. Only like claims can share a name.`;
      problems.push(error('Duplicate rule', detail, rule.range));
    }
    byName.set(rule.name, rule);
  }
  return byName;
}

/** A link's name means one beside the rule, or else is a full name such as `aws.subnet_users`. */
export function linkNameFor(rule: Rule, name: string, exists: (name: string) => boolean): string {
  return exists(rule.namespace.prefix + name) ? rule.namespace.prefix + name : name;
}

/** The link that a condition of `rule` means by `name`. */
export function linkAmong(rules: readonly Rule[], rule: Rule, name: string): LinkRule | undefined {
  const links = rules.filter((each) => each.kind === 'link');
  const full = linkNameFor(rule, name, (candidate) => links.some((link) => link.name === candidate));
  return links.find((link) => link.name === full);
}

/** Whether a name such as `aws.subnet_users` is that of a rule in a pack which this run has not loaded. */
export function isInAbsentPack(name: string, { packs, shared = [] }: RuleSources): boolean {
  const [pack, label, extra] = name.split('.');
  const isPackRule = pack !== 'module' && label !== undefined && extra === undefined;
  return isPackRule && ![...packs, ...shared].some((each) => each.name === pack);
}

/**
 * The mistakes in what `disable` and `exempt` name. One file may serve many folders, and CI may add a pack that a laptop
 * lacks, so a pack that is not in use may be named.
 */
export function namingProblems(
  declared: Declared,
  byName: ReadonlyMap<string, Rule>,
  sources: RuleSources,
): Diagnostic[] {
  const packs = [...sources.packs, ...(sources.shared ?? [])].map(({ name }) => name);
  const hintFor = (name: string): string =>
    didYouMean(name, byName.keys()) ||
    packs.flatMap((pack) => (byName.has(`${pack}.${name}`) ? ` Did you mean "${pack}.${name}"?` : [])).join('');
  const isMisspelledPack = (name: string): boolean =>
    packs.some((pack) => byName.has(name.replace(/^[^.]*/, pack)) && didYouMean(name.split('.')[0]!, [pack]));
  const isKnown = (name: string): boolean =>
    byName.has(name) || declared.retired.has(name) || (isInAbsentPack(name, sources) && !isMisspelledPack(name));

  const ofDisable = [...declared.disabled]
    .filter(([name]) => !isKnown(name) && !packs.includes(name) && !sources.isBuiltInPack?.(name))
    .map(([name, range]) => warning('No such rule to disable', `"${name}" is not loaded.${hintFor(name)}`, range));
  const ofExempt = declared.exemptions.flatMap((exemption) => {
    const { rule: name, range } = exemption;
    const rules = declared.rules.filter((rule) => isExemptionFrom(rule, exemption));
    if (rules.length > 0)
      return exemptionProblems(exemption, rules, sources.withoutState ? undefined : sources.resources);
    const detail = `The label must be the full name of a rule, as "ordo rules" lists it.${hintFor(name)}`;
    return isKnown(name) ? [] : [error('No such rule to exempt from', detail, range)];
  });
  return [...ofDisable, ...ofExempt];
}
