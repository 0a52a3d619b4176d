import { compareInstances, type InstanceAddr, type ProviderAddr } from '../addr/index.js';
import type { ResourceSchema } from '../schema/index.js';
import type { StoredObject, StoredOutput } from '../state/index.js';
import type { Value } from '../value/index.js';
import { blockRows, markEchoes } from './diff/blocks.js';
import { renderOutputs } from './outputs.js';
import { subjectOf } from './progress.js';
import type { Style } from './style.js';
import { cleanLine, quoted } from './text.js';

/** An object of a state, decoded by its schema. */
export interface StateObject {
  readonly addr: InstanceAddr;
  readonly deposed?: string;
  readonly provider: ProviderAddr;
  readonly schema: ResourceSchema;
  readonly stored: StoredObject;
  /** Marked. */
  readonly value: Value;
  readonly identity?: Value;
}

/** Such as `resource "type" "name"`. */
export function blockHeader({ mode, type, name }: InstanceAddr): string {
  return `${mode === 'managed' ? 'resource' : mode} ${quoted(type)} ${quoted(name)}`;
}

export function renderObject(object: StateObject, style: Style): string {
  const { addr, schema, stored, value } = object;
  const { after } = markEchoes(schema.block, { after: value });
  const rows = blockRows(schema.block, { before: after, after }, { style, depth: -1, forces: [], unfolded: true });
  const title = `# ${cleanLine(subjectOf(object))}:${stored.tainted ? ' (tainted)' : ''}`;
  return `${style.bold(title)}\n${blockHeader(addr)} {${rows}${rows && '\n'}}`;
}

export function renderState(
  objects: readonly StateObject[],
  outputs: ReadonlyMap<string, StoredOutput>,
  style: Style,
): string {
  const parts = objects
    .toSorted((a, b) => compareInstances(a.addr, b.addr))
    .map((object) => renderObject(object, style));
  if (outputs.size > 0) parts.push(`${style.bold('Outputs:')}\n\n${renderOutputs(outputs)}`);
  return parts.join('\n\n') || 'The state file is empty. No resources are represented.';
}
