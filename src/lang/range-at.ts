import type { Range } from '../diag/index.js';
import { type Block, type Body, type Expr, generatedType } from '../hcl/index.js';
import { keyOf, type Path } from '../value/index.js';

/** The source nearest to a path in the value that `decodeBody` gave, for showing a provider's diagnostic. */
export function rangeAt(body: Body, path: Path): Range {
  return inBody(body, path.map(keyOf)) ?? body.range;
}

type Keys = readonly (string | number)[];

function inBody(body: Body, keys: Keys): Range | undefined {
  if (body.kind === 'merged') return inBody(body.override, keys) ?? inBody(body.base, keys);
  const [name, ...rest] = keys;
  const argument = body.kind === 'json' ? body.members.find((m) => m.name === name) : body.arguments.get(String(name));
  if (argument) return inExpr(argument.expr, rest);
  return body.kind === 'native'
    ? inBlocks(
        body.blocks.filter((block) => generatedType(block) === name),
        rest,
      )
    : undefined;
}

function inBlocks(blocks: readonly Block[], keys: Keys): Range | undefined {
  const [key, ...rest] = keys;
  const labelled = blocks.find((block) => block.type !== 'dynamic' && block.labels[0] === key && key !== undefined);
  if (labelled) return inBody(labelled.body, rest) ?? labelled.range;
  // Past a dynamic block, a position no longer tells which block is meant.
  const dynamic = blocks.findIndex((block) => block.type === 'dynamic');
  const position = typeof key === 'number' ? key : 0;
  const block = blocks[dynamic < 0 ? position : Math.min(position, dynamic)] ?? blocks[0];
  if (!block) return undefined;
  const body = block.type === 'dynamic' && block.body.kind === 'native' ? block.body.blocks[0]?.body : block.body;
  return (body && inBody(body, typeof key === 'number' ? rest : keys)) ?? block.range;
}

function inExpr(expr: Expr, [key, ...rest]: Keys): Range {
  let part: Expr | undefined;
  if (expr.kind === 'tuple' && typeof key === 'number') part = expr.items[key];
  else if (expr.kind === 'object' && key !== undefined)
    part = expr.items.find((item) => textOfKey(item.key) === key)?.value;
  return part ? inExpr(part, rest) : expr.range;
}

function textOfKey(key: Expr): string | undefined {
  return key.kind === 'json'
    ? key.text
    : key.kind === 'literal' && key.value.kind === 'string'
      ? key.value.value
      : undefined;
}
