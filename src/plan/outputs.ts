import { isPartial } from '../engine/index.js';
import { compareStrings, NULL, sameValue, typesEqual, unmarkDeep } from '../value/index.js';
import type { Pass } from './pass.js';
import type { OutputChange } from './plan.js';

function planOutput({ root, request, selection, deferrals }: Pass, name: string): OutputChange[] {
  const stored = request.state.outputs.get(name);
  const output = root.config.module.outputs.get(name);
  const partial = isPartial(request);
  const before = stored?.value ?? NULL;
  const beforeSensitive = stored?.sensitive ?? false;
  if (!output || request.mode === 'destroy') {
    return stored && !partial
      ? [{ name, action: 'delete', before, after: NULL, beforeSensitive, afterSensitive: beforeSensitive }]
      : [];
  }
  if (output.ephemeral || !selection.wants(`output.${name}`) || deferrals.affects(`output.${name}`)) return [];
  const after = unmarkDeep(root.values.peek(output)!);
  const bothNull = before.kind === 'null' && after.kind === 'null';
  const same =
    after.known &&
    typesEqual(before.type, after.type) &&
    sameValue(before, after) &&
    beforeSensitive === output.sensitive &&
    stored?.deprecated === output.deprecated;
  const action = bothNull || same ? 'no-op' : stored ? 'update' : 'create';
  const sensitive = beforeSensitive || output.sensitive;
  return [{ name, action, before, after, beforeSensitive: sensitive, afterSensitive: sensitive }];
}

export function planOutputs(pass: Pass): OutputChange[] {
  const names = new Set([...pass.root.config.module.outputs.keys(), ...pass.request.state.outputs.keys()]);
  return [...names].sort(compareStrings).flatMap((name) => planOutput(pass, name));
}
