import type { Attribute, BlockSchema, NestedBlock } from './block.js';

/** A schema written in code. */
export function blockOf(attributes: Record<string, Attribute>, blocks: Record<string, NestedBlock> = {}): BlockSchema {
  return { attributes: new Map(Object.entries(attributes)), blocks: new Map(Object.entries(blocks)) };
}
