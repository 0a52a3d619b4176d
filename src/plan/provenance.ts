import { formatPath, getPath, mapChildren, type Value } from '../value/index.js';

function stamp(value: Value, config: Value | undefined, address: string, origin: string): Value {
  if (value.known) return value;
  if (value.kind === 'unknown')
    return { ...value, waits: address, origin: (config?.kind === 'unknown' && config.origin) || origin };
  return mapChildren(value, (child, key) => {
    const step = value.kind === 'object' ? String(key) : { key };
    return stamp(
      child,
      config && value.kind !== 'set' ? getPath(config, [step]) : undefined,
      address,
      origin + formatPath([step]),
    );
  });
}

/** Makes each unknown in a planned object remember whose it is. One that was passed in keeps its origin. */
export function withProvenance(planned: Value, config: Value, address: string): Value {
  return stamp(planned, config, address, address);
}
