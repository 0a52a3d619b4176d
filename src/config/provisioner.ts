import { fail } from '../diag/index.js';
import {
  type Block,
  type Body,
  bodyVariables,
  type Content,
  keyword,
  mergeBodies,
  partialContent,
} from '../hcl/index.js';
import { blocksOf, singleBlock, unquoted } from './arguments.js';
import type { ProvisionerBlock } from './model.js';

function choice<T extends string>(body: Content, name: string, options: readonly [T, T]): T {
  const expr = body.arguments.get(name)?.expr;
  if (!expr) return options[0];
  const chosen = options.find((option) => option === keyword(unquoted(expr)));
  return chosen ?? fail(`Invalid "${name}" keyword`, `Write ${options.join(' or ')}.`, expr.range);
}

/** The rest of the configuration may be gone by the time an object is destroyed. */
function checkSelfContained(body: Body): void {
  for (const { name, steps, range } of bodyVariables(body)) {
    const isKey = name === 'each' && steps[0]?.kind === 'attribute' && steps[0].name === 'key';
    if (isKey || ['self', 'count', 'path', 'terraform', 'tofu'].includes(name)) continue;
    const detail = 'A destroy-time provisioner and its connection may refer only to self, count.index and each.key.';
    fail('Invalid reference from destroy provisioner', detail, range);
  }
}

function decodeProvisioner(block: Block, shared: Body | undefined): ProvisionerBlock {
  const body = partialContent(block.body, { arguments: ['when', 'on_failure'], blocks: { connection: [] } });
  const own = singleBlock(body, 'connection')?.body;
  const connection = shared && own ? mergeBodies(shared, own) : (own ?? shared);
  const when = choice(body, 'when', ['create', 'destroy']);
  if (when === 'destroy') for (const part of [body.rest, connection]) if (part) checkSelfContained(part);
  const continueOnFailure = choice(body, 'on_failure', ['fail', 'continue']) === 'continue';
  return { type: block.labels[0]!, body: body.rest, when, continueOnFailure, connection, range: block.range };
}

export const PROVISIONER_BLOCKS = { connection: [], provisioner: ['type'] } as const;

export function decodeProvisioners(body: Content): ProvisionerBlock[] {
  const shared = singleBlock(body, 'connection')?.body;
  return blocksOf(body, 'provisioner').map((block) => decodeProvisioner(block, shared));
}
