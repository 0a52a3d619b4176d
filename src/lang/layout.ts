// A body matched with a schema: the part of decoding that is the same for every instance.
import { getOrCreate } from '../base/collections.js';
import { DiagnosticError, didYouMean, fail, type Range } from '../diag/index.js';
import {
  type Argument,
  type Block,
  type Body,
  type BodySpec,
  content,
  type Expr,
  generatedType,
  keyword,
  missingArgument,
  staticList,
} from '../hcl/index.js';
import { type Attribute, type BlockSchema, configType, type NestedBlock } from '../schema/index.js';
import type { Type } from '../value/index.js';

export interface DynamicBlock {
  readonly kind: 'dynamic';
  readonly forEach: Expr;
  readonly iterator: string;
  readonly label?: Expr;
  readonly body: Body;
  readonly range: Range;
}

export type WrittenBlock =
  DynamicBlock | { readonly kind: 'static'; readonly label?: string; readonly body: Body; readonly range: Range };

export interface BlockGroup {
  readonly name: string;
  readonly nested: NestedBlock;
  readonly written: WrittenBlock[];
  /** It is an attribute in the schema, so without any block it is unset, not empty. */
  readonly attribute?: boolean;
}

export interface Layout {
  readonly arguments: readonly (Argument & { readonly type: Type })[];
  /** The types of block that are written, or have to be. */
  readonly groups: readonly BlockGroup[];
}

interface Expectation {
  readonly spec: BodySpec;
  /** The schema's blocks, and its attributes that may be written as blocks. */
  readonly blocks: ReadonlyMap<string, NestedBlock>;
}

const expectations = new WeakMap<BlockSchema, Expectation>();
const layouts = new WeakMap<Body, WeakMap<BlockSchema, Layout>>();

/** Throws `DiagnosticError` if the body has what the schema lacks, or lacks what it requires. */
export function layoutOf(body: Body, schema: BlockSchema): Layout {
  const bySchema = getOrCreate(layouts, body, () => new WeakMap());
  return getOrCreate(bySchema, schema, () => match(body, schema));
}

function expectationOf(schema: BlockSchema): Expectation {
  return getOrCreate(expectations, schema, () => {
    const blocks = new Map(schema.blocks);
    for (const [name, attribute] of schema.attributes) {
      const nested = asBlocks(attribute);
      if (nested) blocks.set(name, nested);
    }
    const labels = [...blocks].map(([name, { nesting }]) => [name, nesting === 'map' ? ['key'] : []]);
    const spec: BodySpec = {
      arguments: [...schema.attributes.keys()],
      required: [...schema.attributes].flatMap(([name, { required }]) => (required && !blocks.has(name) ? [name] : [])),
      blocks: { dynamic: ['type'], ...Object.fromEntries(labels) },
    };
    return { spec, blocks };
  });
}

/** Older providers declare a list or set of objects, and expect users to write it as blocks. */
function asBlocks({ type, nested }: Attribute): NestedBlock | undefined {
  if (nested || (type.kind !== 'list' && type.kind !== 'set') || type.element.kind !== 'object') return undefined;
  const attributes = new Map(
    [...type.element.attributes].map(([name, member]) => [name, { type: member, optional: true }]),
  );
  return { nesting: type.kind, block: { attributes, blocks: new Map() } };
}

function match(body: Body, schema: BlockSchema): Layout {
  const { spec, blocks } = expectationOf(schema);
  const found = content(body, spec);
  const groups = new Map<string, BlockGroup>();
  for (const block of found.blocks) {
    const name = generatedType(block);
    const nested = blocks.get(name);
    if (!nested) {
      const detail = `A block of type "${name}" is not expected here.${didYouMean(name, blocks.keys())}`;
      fail('Unsupported block type', detail, block.range);
    }
    if (found.arguments.has(name)) {
      fail(
        'Unsupported block type',
        `"${name}" is already set as an argument. Use one form or the other.`,
        block.range,
      );
    }
    if (!groups.has(name)) groups.set(name, { name, nested, written: [], attribute: schema.attributes.has(name) });
    const { labels, body: inner, range } = block;
    const isDynamic = block.type === 'dynamic' && labels.length > 0;
    groups
      .get(name)!
      .written.push(isDynamic ? dynamicBlock(block, nested) : { kind: 'static', label: labels[0], body: inner, range });
  }
  for (const [name, nested] of blocks) {
    if (groups.has(name) || found.arguments.has(name)) continue;
    if (nested.minItems) groups.set(name, { name, nested, written: [] });
    if (schema.attributes.get(name)?.required) throw new DiagnosticError([missingArgument(name, body)]);
  }
  const args = [...found.arguments.values()].map((arg) => ({
    ...arg,
    type: configType(schema.attributes.get(arg.name)!),
  }));
  return { arguments: args, groups: [...groups.values()] };
}

export function dynamicBlock(block: Block, { nesting }: Pick<NestedBlock, 'nesting'>): DynamicBlock {
  const required = nesting === 'map' ? ['for_each', 'labels'] : ['for_each'];
  const found = content(block.body, { arguments: [...required, 'iterator'], required, blocks: { content: [] } });
  const [first, second] = found.blocks;
  if (!first)
    fail('Missing dynamic content block', 'Put the body of each generated block in content { … }.', block.range);
  if (second) fail('Extraneous dynamic content block', 'A dynamic block has exactly one content block.', second.range);
  const named = found.arguments.get('iterator')?.expr;
  const iterator = named ? keyword(named) : generatedType(block);
  if (!iterator) fail('Invalid dynamic iterator name', 'The iterator is one name, without quotes.', named?.range);
  const labels = found.arguments.get('labels')?.expr;
  const [label, extra] = labels ? staticList(labels) : [];
  if (labels && (!label || extra))
    fail('Invalid dynamic block labels', 'These blocks have exactly one label.', labels.range);
  const forEach = found.arguments.get('for_each')!.expr;
  return { kind: 'dynamic', forEach, iterator, label, body: first.body, range: block.range };
}
