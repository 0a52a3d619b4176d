import { formatInstance, formatResource } from '../../addr/index.js';
import { addTo } from '../../base/collections.js';
import { type Change, hasChanges, type OutputChange, type Plan } from '../../plan/plan.js';
import { getPath, type Path, SENSITIVE, setPath, type Value, withMarks } from '../../value/index.js';
import { editOf } from '../diff/pairs.js';
import { type Member, memberRows } from '../diff/values.js';
import type { Style } from '../style.js';
import { cleanLine, wrap } from '../text.js';
import { renderRequested, requestedIn } from './actions.js';
import { actionSymbol, circumstancesIn, headline, isShown, renderChange, renderDiff } from './change.js';
import { renderDeferred, stageTitle } from './deferred.js';
import { renderPatterns } from './patterns.js';
import { concernsOf, type Ruling, ruledLevels, rulingsOf, totalsLine, totalsOf } from './review.js';
import { ROLLS_TITLE, rollHeading, turnNote } from './rolls.js';
import { actionsOpening, driftClosing, driftOpening, invokingOpening, legendOpening } from './sentences.js';

const LEGEND: readonly (Pick<Change, 'action' | 'createFirst' | 'forgetsOld'> & { readonly text: string })[] = [
  { action: 'create', text: 'create' },
  { action: 'update', text: 'update in-place' },
  { action: 'delete', text: 'destroy' },
  { action: 'replace', text: 'destroy and then create replacement' },
  { action: 'replace', createFirst: true, text: 'create replacement and then destroy' },
  { action: 'replace', forgetsOld: true, text: 'create replacement, and forget the old object' },
  { action: 'read', text: 'read (data resources)' },
  { action: 'forget', text: 'forget' },
];

const NO_CHANGES = {
  normal: 'Your infrastructure matches the configuration.',
  destroy: 'No objects need to be destroyed.',
  'refresh-only': 'Your infrastructure still matches the configuration.',
};

/** The drift that may have shaped the plan, narrowed to the attributes that did; in a refresh-only plan, all of it. */
export function relevantDrift(plan: Plan): Change[] {
  if (plan.mode === 'refresh-only') return [...plan.drift];
  if (plan.drift.length === 0 || !hasChanges(plan)) return [];
  const paths = new Map<string, Path[]>();
  for (const { resource, path } of plan.relevantAttributes) addTo(paths, resource, path);
  return plan.drift.flatMap((change) => {
    const { addr, before, after } = change;
    const changed = [formatInstance(addr), formatResource(addr)]
      .flatMap((resource) => paths.get(resource) ?? [])
      .filter((path) => editOf({ before: getPath(before, path), after: getPath(after, path) }) !== 'same');
    if (changed.length === 0) return [];
    return [{ ...change, after: changed.reduce((shown, path) => takeOver(shown, after, path), before) }];
  });
}

/** `shown` with what `after` has at `path`. Where the path leads through a part that came or went, that whole part. */
function takeOver(shown: Value, after: Value, path: Path): Value {
  const part = getPath(after, path);
  return part && getPath(shown, path) ? setPath(shown, path, part) : takeOver(shown, after, path.slice(0, -1));
}

export function renderDrift(change: Change, style: Style): string {
  const subject = style.bold(cleanLine(change.id));
  const happened = change.action === 'delete' ? 'has been deleted' : 'has changed';
  const title = change.action === 'no-op' ? headline(change, style) : `${subject} ${happened}`;
  // Of an object that is gone, what names it is enough.
  const shown = change.action === 'delete' ? { ...change, after: change.before } : change;
  return `  # ${title}\n${renderDiff(shown, style)}`;
}

function driftSection(plan: Plan, style: Style): string[] {
  const drift = relevantDrift(plan);
  if (drift.length === 0) return [];
  return [
    driftOpening(style),
    ...drift.map((change) => renderDrift(change, style)),
    driftClosing(plan.invocations ? 'normal' : plan.mode, style),
  ];
}

function deferredSection({ later }: Plan, style: Style): string[] {
  if (!later) return [];
  return ['The following is deferred to a later stage:', ...later.deferred.map((each) => renderDeferred(each, style))];
}

function changesSection(plan: Plan, style: Style): string[] {
  const requested = requestedIn(plan).map((each) => renderRequested(each, style));
  if (requested.length > 0)
    return [actionsOpening(style), style.bold(totalsLine(totalsOf(plan))), invokingOpening(style), ...requested];
  const shown = plan.changes.filter(isShown);
  if ((shown.length === 0 && !plan.later) || plan.mode === 'refresh-only') return [];
  const symbols = new Set(shown.map((change) => actionSymbol(change, style)));
  const legend = LEGEND.filter((entry) => symbols.has(actionSymbol(entry, style))).map(
    (entry) => `${actionSymbol(entry, style)} ${entry.text}`,
  );
  const circumstances = circumstancesIn(plan);
  return [
    ...(legend.length > 0 ? [[legendOpening(style), ...legend].join('\n')] : []),
    actionsOpening(style, plan.refused),
    ...shown.map((change) => renderChange(change, circumstances(change.id), style)),
    ...deferredSection(plan, style),
    style.bold(totalsLine(totalsOf(plan))),
  ];
}

function outputMember({ name, action, before, after, beforeSensitive, afterSensitive }: OutputChange): Member {
  const side = (value: Value, sensitive: boolean): Value => (sensitive ? withMarks(value, SENSITIVE) : value);
  const pair = {
    before: action === 'create' ? undefined : side(before, beforeSensitive),
    after: action === 'delete' ? undefined : side(after, afterSensitive),
  };
  return { key: name, pair };
}

/** Empty if no output changes. */
export function renderOutputChanges(plan: Plan, style: Style): string {
  const members = plan.outputs.filter(({ action }) => action !== 'no-op').map(outputMember);
  const changed = members.filter(({ pair }) => editOf(pair) !== 'same');
  const notes = members
    .filter(({ pair }) => editOf(pair) === 'same')
    .map(
      ({ key }) => `\n    ${style.dim(`# ${key} keeps its value, but its type, "sensitive" or "deprecated" changes`)}`,
    );
  return (memberRows(changed, { style, depth: -1, forces: [] }, 'attribute') + notes.join('')).slice(1);
}

function reviewSection(plan: Plan, style: Style): string[] {
  const indented = (text: string): string => `    ${wrap(text, style.width - 4).join('\n    ')}`;
  const numbered = (lines: readonly string[], i: number): string =>
    `${String(i + 1).padStart(3)}. ${lines.join('\n     ')}`;
  const levels = ruledLevels(plan.schedule).map(numbered);
  const rolls = (plan.schedule.rolls ?? []).flatMap((roll) => [
    style.cyan(`  ${rollHeading(roll)}`),
    ...roll.waves.map((wave) => wave.map((turn) => cleanLine(turn.member) + turnNote(turn))).map(numbered),
  ]);
  const ruling = ({ object, outcome, grounds, reasons }: Ruling): string =>
    [`  ${cleanLine(object)} ${outcome}`, style.cyan(`    ${grounds}`), ...reasons.map(indented)].join('\n');
  const concerns = concernsOf(plan).map(({ title, items }) => {
    const rows = items.map(({ subject, note }) => `  ${subject}${note ? style.dim(` (${note})`) : ''}`);
    return [style.bold(style.red(`${title}:`)), ...rows].join('\n');
  });
  const titled = (title: string, rows: string[]): string[] =>
    rows.length > 0 ? [`${style.bold(style.cyan(title))}\n${rows.join('\n')}`] : [];
  return [
    ...rulingsOf(plan.schedule).flatMap(({ title, rulings }) => titled(`${title}:`, rulings.map(ruling))),
    ...titled('The order of their steps:', levels),
    ...titled(`${ROLLS_TITLE}:`, rolls),
    ...concerns,
  ];
}

export function noChangesLine(plan: Plan): string {
  return `No changes. ${NO_CHANGES[plan.mode]}`;
}

/** Starts with an empty line, to stand apart from the progress before it. */
export function renderPlan(plan: Plan, style: Style): string {
  const stage = stageTitle(plan);
  const heading = stage ? `\n${style.bold(style.cyan(wrap(stage, style.width).join('\n')))}\n` : '';
  const title = heading + renderPatterns(plan.patterns, style);
  if (!hasChanges(plan)) return `${title}\n${style.bold(style.green(noChangesLine(plan)))}`;
  const changes = changesSection(plan, style);
  const outputs = renderOutputChanges(plan, style);
  const onlyOutputs = 'Applying this plan saves these values in the state, and changes no remote object.';
  const sections = [
    driftSection(plan, style),
    changes,
    outputs ? [`${style.bold('Changes to Outputs:')}\n${outputs}`] : [],
    outputs && changes.length === 0 ? [wrap(onlyOutputs, style.width).join('\n')] : [],
    reviewSection(plan, style),
  ];
  return `${title}\n${sections.flat().join('\n\n')}`;
}
