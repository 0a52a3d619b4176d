// Reading a configuration's bodies with whatever schema is at hand.
import { type Body, type Content, partialContent, type Variable } from '../hcl/index.js';
import type { BlockSchema } from '../schema/index.js';
import { scalarText } from './diff/values.js';

interface Shape {
  readonly arguments: readonly string[];
  readonly blocks: Readonly<Record<string, readonly string[]>>;
}

function shapeOf(body: Body, schema: BlockSchema | undefined): Shape {
  if (body.kind === 'merged') {
    const [base, override] = [shapeOf(body.base, schema), shapeOf(body.override, schema)];
    return { arguments: [...base.arguments, ...override.arguments], blocks: { ...base.blocks, ...override.blocks } };
  }
  if (body.kind === 'native') {
    return {
      arguments: [...body.arguments.keys()],
      blocks: Object.fromEntries(body.blocks.map((b) => [b.type, b.labels])),
    };
  }
  // In JSON only a schema tells a block from an argument.
  const blocks = Array.from(schema?.blocks ?? [], ([type, { nesting }]) => [type, nesting === 'map' ? ['key'] : []]);
  const names = body.members.map(({ name }) => name).filter((name) => !schema?.blocks.has(name));
  return {
    arguments: names.filter((name) => name !== 'dynamic'),
    blocks: Object.fromEntries([...blocks, ['dynamic', ['type']]]),
  };
}

export function partsOf(body: Body, schema: BlockSchema | undefined): Content {
  return partialContent(body, shapeOf(body, schema));
}

/** The name with its first `steps` steps, such as `aws_subnet.a[0]`. */
export function formatVariable(variable: Variable, steps = variable.steps.length): string {
  const texts = variable.steps
    .slice(0, steps)
    .map((step) => (step.kind === 'attribute' ? `.${step.name}` : `[${scalarText(step.key)}]`));
  return variable.name + texts.join('');
}
