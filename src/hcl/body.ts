import { type Diagnostic, didYouMean, error, fail, type Range, throwIfErrors } from '../diag/index.js';
import { jsonBody, membersOf } from './json.js';
import { failRedefined } from './parse.js';
import type { Argument, Block, Body, Expr, NativeBody } from './syntax.js';

export interface BodySpec {
  readonly arguments: readonly string[];
  readonly required?: readonly string[];
  /** For each type of block, the names of its labels. */
  readonly blocks?: Readonly<Record<string, readonly string[]>>;
}

export interface Content {
  readonly arguments: ReadonlyMap<string, Argument>;
  readonly blocks: readonly Block[];
}

type Split = Content & { readonly rest: Body };

export function emptyBody(range: Range): Body {
  return { kind: 'native', arguments: new Map(), blocks: [], range };
}

/** As an override file does: an argument replaces the base's, and blocks of a type replace all of the base's. */
export function mergeBodies(base: Body, override: Body): Body {
  return { kind: 'merged', base, override, range: base.range };
}

/** What `spec` lists. Anything else in the body is an error. */
export function content(body: Body, spec: BodySpec): Content {
  const problems: Diagnostic[] = [];
  const found = split(body, spec, problems);
  reportUnsupported(found.rest, spec, problems);
  reportMissing(body, found, spec, problems);
  throwIfErrors(problems);
  return found;
}

/** What `spec` lists, and a body of the rest. */
export function partialContent(body: Body, spec: BodySpec): Split {
  const problems: Diagnostic[] = [];
  const found = split(body, spec, problems);
  reportMissing(body, found, spec, problems);
  throwIfErrors(problems);
  return found;
}

/** The arguments of a body that may have any, but no blocks. */
export function justArguments(body: Body): ReadonlyMap<string, Argument> {
  if (body.kind === 'merged') return new Map([...justArguments(body.base), ...justArguments(body.override)]);
  if (body.kind === 'json') return byName(body.members);
  const [block] = body.blocks;
  if (block) {
    const detail = `Only arguments can stand here. To set one, write ${block.type} = { … }.`;
    fail(`Unexpected "${block.type}" block`, detail, block.range);
  }
  return body.arguments;
}

/** The type of the blocks that this one stands for: its own, or the label of a `dynamic` block. */
export function generatedType(block: Block): string {
  return block.type === 'dynamic' ? (block.labels[0] ?? block.type) : block.type;
}

function byName(members: readonly Argument[]): Map<string, Argument> {
  const args = new Map<string, Argument>();
  for (const member of members) {
    const earlier = args.get(member.name);
    if (earlier) failRedefined(member, earlier);
    args.set(member.name, member);
  }
  return args;
}

function labelsOf(spec: BodySpec, type: string): readonly string[] | undefined {
  return spec.blocks && Object.hasOwn(spec.blocks, type) ? spec.blocks[type] : undefined;
}

function isArgument(spec: BodySpec, name: string): boolean {
  return spec.arguments.includes(name) || spec.required?.includes(name) === true;
}

function split(body: Body, spec: BodySpec, problems: Diagnostic[]): Split {
  if (body.kind === 'native') return splitNative(body, spec, problems);
  if (body.kind === 'json') {
    const others = body.members.filter(({ name }) => !isArgument(spec, name));
    return {
      arguments: byName(body.members.filter(({ name }) => isArgument(spec, name))),
      blocks: others.flatMap(({ name, expr, range }) => {
        const labelNames = labelsOf(spec, name);
        return labelNames ? jsonBlocks({ type: name, labels: [], range }, labelNames, expr) : [];
      }),
      rest: { ...body, members: others.filter(({ name }) => !labelsOf(spec, name)) },
    };
  }
  const base = split(body.base, spec, problems);
  const override = split(body.override, spec, problems);
  const replaced = new Set([...override.arguments.keys(), ...override.blocks.map(generatedType)]);
  const args = new Map([...base.arguments, ...override.arguments]);
  for (const block of override.blocks) {
    if (!override.arguments.has(generatedType(block))) args.delete(generatedType(block));
  }
  return {
    arguments: args,
    blocks: [...base.blocks.filter((block) => !replaced.has(generatedType(block))), ...override.blocks],
    rest: mergeBodies(base.rest, override.rest),
  };
}

function splitNative(body: NativeBody, spec: BodySpec, problems: Diagnostic[]): Split {
  const args = new Map<string, Argument>();
  const otherArgs = new Map<string, Argument>();
  for (const argument of body.arguments.values()) {
    (isArgument(spec, argument.name) ? args : otherArgs).set(argument.name, argument);
  }
  const blocks: Block[] = [];
  const otherBlocks: Block[] = [];
  for (const block of body.blocks) {
    const labelNames = labelsOf(spec, block.type);
    if (!labelNames) otherBlocks.push(block);
    else if (labelNames.length === block.labels.length) blocks.push(block);
    else problems.push(wrongLabels(block, labelNames));
  }
  return {
    arguments: args,
    blocks,
    rest: { kind: 'native', arguments: otherArgs, blocks: otherBlocks, range: body.range },
  };
}

function wrongLabels(block: Block, labelNames: readonly string[]): Diagnostic {
  const missing = labelNames[block.labels.length];
  const form = [block.type, ...labelNames.map((name) => `"${name.toUpperCase()}"`), '{ … }'].join(' ');
  const summary = missing ? `Missing ${missing} for ${block.type}` : `Extraneous label for ${block.type}`;
  return error(summary, `This block is written ${form}.`, block.range);
}

/** Each label is one level of objects; an array at the last level holds several blocks. */
function jsonBlocks(header: Omit<Block, 'body'>, labelNames: readonly string[], expr: Expr): Block[] {
  const range = { ...header.range, end: Math.max(header.range.start, expr.range.start) + 1 };
  const labelName = labelNames[header.labels.length];
  if (labelName === undefined) {
    if (expr.kind === 'literal' && expr.value.kind === 'null') return [];
    return (expr.kind === 'tuple' ? expr.items : [expr]).map((item) => ({ ...header, range, body: jsonBody(item) }));
  }
  const members = membersOf(expr);
  if (members.length === 0) {
    fail(
      'Missing block label',
      `Expected a property here, whose name is the ${labelName} of the ${header.type} block.`,
      expr.range,
    );
  }
  return members.flatMap((member) =>
    jsonBlocks(
      { type: header.type, labels: [...header.labels, member.name], range: member.range },
      labelNames,
      member.expr,
    ),
  );
}

function reportMissing(body: Body, found: Content, spec: BodySpec, problems: Diagnostic[]): void {
  for (const name of spec.required ?? []) {
    if (!found.arguments.has(name)) problems.push(missingArgument(name, body));
  }
}

export function missingArgument(name: string, body: Body): Diagnostic {
  return error('Missing required argument', `The argument "${name}" is required, but is not set.`, body.range);
}

function reportUnsupported(rest: Body, spec: BodySpec, problems: Diagnostic[]): void {
  if (rest.kind === 'merged') {
    reportUnsupported(rest.base, spec, problems);
    reportUnsupported(rest.override, spec, problems);
    return;
  }
  const suggestion = (name: string): string => didYouMean(name, [...spec.arguments, ...Object.keys(spec.blocks ?? {})]);
  if (rest.kind === 'json') {
    for (const { name, range } of rest.members) {
      const detail = `No argument or block here is named "${name}".${suggestion(name)}`;
      problems.push(error('Extraneous JSON object property', detail, range));
    }
    return;
  }
  for (const { name, range } of rest.arguments.values()) {
    const advice = labelsOf(spec, name) ? ` It is a block: write ${name} { … }, without "=".` : suggestion(name);
    const nameRange = { ...range, end: range.start + name.length };
    problems.push(
      error('Unsupported argument', `An argument named "${name}" is not expected here.${advice}`, nameRange),
    );
  }
  for (const { type, range } of rest.blocks) {
    const advice = isArgument(spec, type) ? ` It is an argument: write ${type} = { … }.` : suggestion(type);
    problems.push(error('Unsupported block type', `A block of type "${type}" is not expected here.${advice}`, range));
  }
}
