import type { InstanceAddr } from '../addr/index.js';
import type { Engine } from './engine.js';
import type { Activity, ObjectName, PlanEvent } from './events.js';

/** Runs a provider call between its start and end events. `nameAfter` names the object that the call returned. */
export async function announced<T>(
  engine: Engine<PlanEvent>,
  about: {
    readonly activity: Activity;
    readonly addr: InstanceAddr;
    readonly deposed?: string;
    readonly name?: ObjectName;
  },
  call: () => Promise<T>,
  nameAfter?: (result: T) => ObjectName | undefined,
): Promise<T> {
  const start = performance.now();
  engine.emit({ ...about, type: 'activity-start' });
  let name = about.name;
  try {
    const result = await call();
    if (nameAfter) name = nameAfter(result);
    return result;
  } finally {
    engine.emit({ ...about, type: 'activity-end', name, elapsedMs: performance.now() - start });
  }
}
