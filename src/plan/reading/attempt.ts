// A provider call whose outcome is held back, so that it can be taken over later or dropped without a trace.
import type { Diagnostic } from '../../diag/index.js';
import type { Site } from '../../engine/index.js';
import { CheckLog } from '../../eval/index.js';

export type Attempt<T> = { readonly warnings: readonly Diagnostic[] } & (
  | { readonly ok: true; readonly result: T }
  | { readonly ok: false; readonly caught: unknown }
);

export async function attempt<T>(site: Site, call: (site: Site) => Promise<T>): Promise<Attempt<T>> {
  const log = new CheckLog();
  try {
    return { ok: true, result: await call({ ...site, log }), warnings: log.warnings };
  } catch (caught) {
    return { ok: false, caught, warnings: log.warnings };
  }
}

/** Logs the warnings, and gives the result or throws the error. An object that its block no longer declares has no place. */
export function adopt<T>({ log, block }: Site, made: Attempt<T>): T {
  for (const warning of made.warnings) log.warn(block ? warning : { ...warning, range: undefined });
  if (!made.ok) throw made.caught;
  return made.result;
}
