// Tells what someone else has done to an object from what this apply did. Only the latter may be undone.
import { fail, warning } from '../../diag/index.js';
import { attribute, differsAt, type Value } from '../../value/index.js';
import type { Task } from '../session.js';
import type { Prepared } from '../write.js';

/** The attributes that an update would set. One that the provider only computes afresh does not count. */
function attributesSet({ prior, planned: { value }, config }: Prepared): string[] {
  return [...('entries' in value ? value.entries : [])].flatMap(([name, next]) => {
    const isSet = next.known || attribute(config, name)?.kind !== 'null';
    return isSet && differsAt(prior.value, value, [name]) ? name : [];
  });
}

export interface Outside {
  /** The attributes that restoring would set, and whose present values may be someone else's. */
  readonly attributes: readonly string[];
  /** The delete has changed nothing that restoring would set. */
  readonly isAll: boolean;
}

/** `was` is the object as the apply knew it before the check. */
export function outsideChanges({ object }: Task, was: Value, prepared: Prepared): Outside {
  const { beforehand, written } = object;
  // What this apply has written, Terraform would have overwritten too.
  if (written || prepared.action === 'create') return { attributes: [], isAll: false };
  const found = prepared.prior.value;
  const set = attributesSet(prepared);
  if (!beforehand?.value) return { attributes: set.filter((name) => differsAt(was, found, [name])), isAll: false };
  const { known, value } = beforehand;
  const attributes = set.filter((name) => differsAt(known, value, [name]));
  const isAll = attributes.length === set.length && !set.some((name) => differsAt(value, found, [name]));
  return { attributes, isAll: isAll && set.length > 0 };
}

/** For an object that was like this before the delete. Terraform would not notice, so it is no failure of the apply. */
export function leaveAsItIs({ object, log }: Task, fate: string): void {
  const { address, beforehand } = object;
  const outcome = 'It was left as it is, and the next plan shows what it takes.';
  if (beforehand?.afterOtherDeletes)
    fail(`${address} ${fate}`, `Either someone else or an earlier delete of this apply did that. ${outcome}`);
  const detail = `${address} ${fate}, and was so before this apply deleted anything. ${outcome}`;
  log.warn({ ...warning('An object has changed since the plan', detail), address });
}
