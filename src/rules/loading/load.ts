// From rule files and packs to the rules in force.
//
// A module's rule must fit every type that it names. A pack's is first narrowed to the types in use. If it does not fit
// those, that is an error in a pack that the user has added, and a reason to skip it in a built-in one.
import { didYouMean, distinct, error, placeOf, type Range, throwIfErrors } from '../../diag/index.js';
import { outOfSight } from '../matching/sight.js';
import type { Namespace, Rule, RuleSet, Trait } from '../model.js';
import { likelyAddresses } from './addresses.js';
import { type Declared, declaredIn } from './declare.js';
import { isExemptionFrom } from './exempt.js';
import { linksNamed, misfits, narrowed, unknownType } from './fit.js';
import { isInAbsentPack, linkAmong, linkNameFor, namingProblems, rulesByName } from './names.js';
import type { RuleSources } from './sources.js';
import { hasFixedShapes, type Known, scopeMistakes, typeMistakes } from './typecheck.js';
import { typesOf } from './uses.js';

type Skipped = RuleSet['skipped'][number];

function isPack({ builtIn, shared }: Namespace): boolean {
  return builtIn || shared === true;
}

/** Where `disable` names the whole of the pack that this is in. A mark of stored data stays, so that no loss is hidden. */
function packDisabledAt({ kind, namespace }: Rule | Trait, { disabled }: Declared): Range | undefined {
  return isPack(namespace) && kind !== 'stores_data' ? disabled.get(namespace.prefix.slice(0, -1)) : undefined;
}

function disabledAt(rule: Rule, declared: Declared): Range | undefined {
  const byName = [rule.name, ...rule.formerly].map((name) => declared.disabled.get(name)).find(Boolean);
  return byName ?? packDisabledAt(rule, declared);
}

function traitsInForce(declared: Declared): Trait[] {
  const ofDisabledChanges = declared.rules.flatMap((rule): Trait[] => {
    if (rule.kind !== 'change' || !rule.storesData || !packDisabledAt(rule, declared)) return [];
    return rule.types.map((type) => ({ kind: 'stores_data', type, namespace: rule.namespace, range: rule.range }));
  });
  return [...declared.traits.filter((trait) => !packDisabledAt(trait, declared)), ...ofDisabledChanges];
}

/** A shared pack may be for providers that are not here. A type's first word names its provider, as it does for Terraform. */
function isUnknownType(type: string, { builtIn, shared }: Namespace, { types, schemaOf }: RuleSources): boolean {
  if (builtIn || !schemaOf) return false;
  const isProviderHere = [...types].some((used) => used.split('_')[0] === type.split('_')[0]);
  return (!shared || isProviderHere) && !schemaOf(type);
}

/** The rules that are not disabled, each narrowed to the types that it is about here. */
function fittingRules(declared: Declared, sources: RuleSources, skipped: Skipped[]): Rule[] {
  const { problems } = declared;
  const fits = (rule: Rule, type: string): boolean => {
    const outline = rule.namespace.builtIn ? undefined : sources.outlines?.get(type);
    const found =
      sources.schemaOf || outline ? misfits(rule, type, sources.schemaOf?.(type) ?? outline, sources.resources) : [];
    if (!rule.namespace.builtIn) problems.push(...found);
    else if (found[0]) skipped.push({ name: rule.name, kind: rule.kind, why: found[0].detail! });
    return found.length === 0;
  };
  return declared.rules.flatMap((whole) => {
    const { name, kind, namespace } = whole;
    const rule = isPack(namespace) ? narrowed(whole, (type) => sources.types.has(type)) : whole;
    const at = disabledAt(whole, declared);
    if (at && rule) skipped.push({ name, kind, why: `Disabled at ${placeOf(at)}.` });
    // A misspelled type is never in use, so narrowing would hide it.
    for (const type of new Set(namespace.shared && !at ? typesOf(whole) : []))
      if (isUnknownType(type, namespace, sources)) problems.push(...misfits(whole, type, undefined));
    if (at || !rule) return [];
    const unfit = new Set([...new Set(typesOf(rule))].filter((type) => !fits(rule, type)));
    return narrowed(rule, (type) => !unfit.has(type)) ?? [];
  });
}

/** Whoever adds a pack wants to see what became of each of its rules. A built-in one has too many for that. */
function idleSharedRules({ rules }: Declared, { types }: RuleSources): Skipped[] {
  return rules
    .filter((rule) => rule.namespace.shared && !narrowed(rule, (type) => types.has(type)))
    .map((rule) => {
      const absent = [...new Set(typesOf(rule))].filter((type) => !types.has(type));
      return { name: rule.name, kind: rule.kind, why: `Nothing here is of type ${absent.join(' or ')}.` };
    });
}

/** Throws `DiagnosticError`. */
export function loadRules(sources: RuleSources): RuleSet {
  const declared = declaredIn(sources);
  const { problems } = declared;
  const byName = rulesByName(declared);
  throwIfErrors(problems);

  const skipped: Skipped[] = [];
  const fitting = fittingRules(declared, sources, skipped);
  const lost = new Set(skipped.map(({ name }) => name));
  const rules = fitting.filter((rule) =>
    linksNamed(rule).every(({ name: written = '', range }) => {
      const name = linkNameFor(rule, written, (candidate) => byName.has(candidate));
      const isAbsent = rule.namespace.shared && isInAbsentPack(name, sources);
      if (byName.get(name)?.kind !== 'link' && !isAbsent) {
        const detail = `The second argument must be the name of a link, in quotes.${didYouMean(written, byName.keys())}`;
        problems.push(error('Unknown link', detail, range));
      }
      // Without its link, a condition would judge by half the facts.
      if (!lost.has(name) && !isAbsent) return true;
      skipped.push({ name: rule.name, kind: rule.kind, why: `It reads ${name}, which is not in force.` });
      return false;
    }),
  );
  const traits = traitsInForce(declared);
  for (const { type, namespace, range } of traits)
    if (isUnknownType(type, namespace, sources)) problems.push(unknownType(type, range));
  throwIfErrors(problems);
  const known: Known = {
    functions: sources.functions,
    schemaOf: (type) => sources.schemaOf?.(type),
    linkNamed: (rule, name) => linkAmong(rules, rule, name),
  };
  // The built-in packs' own tests do this for them, since it would slow every start.
  const isOwn = ({ namespace }: Rule): boolean => !namespace.builtIn;
  const mistakes = rules.filter(isOwn).flatMap((rule) => typeMistakes(rule, known));
  throwIfErrors(distinct([...mistakes, ...scopeMistakes(declared.rules.filter(isOwn), known.schemaOf)]));
  const warnings = [
    ...namingProblems(declared, byName, sources),
    ...(sources.schemaOf ? [] : rules.filter(isOwn).flatMap((rule) => likelyAddresses(rule, sources.resources ?? []))),
    ...outOfSight([...rules, ...traits], sources.resources ?? []),
  ];
  throwIfErrors(warnings);
  return {
    rules: rules.map((rule) => {
      const exemptions = declared.exemptions.filter((each) => isExemptionFrom(rule, each));
      return { ...rule, fixedShapes: hasFixedShapes(rule, known), ...(exemptions.length > 0 && { exemptions }) };
    }),
    traits: traits.filter(({ type }) => sources.types.has(type)),
    skipped: [...skipped, ...idleSharedRules(declared, sources)],
    warnings,
  };
}
