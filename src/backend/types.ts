import { didYouMean, fail, type Range } from '../diag/index.js';
import type { BackendType } from './storage.js';

/** Every kind of backend, by the label of its block. Each loads only when it is used. */
const TYPES = new Map<string, () => Promise<BackendType>>([
  ['local', async () => (await import('./local/index.js')).local],
]);

export function backendType(name: string, range?: Range): Promise<BackendType> {
  const load = TYPES.get(name);
  if (load) return load();
  const known = `ordo has these backends: ${[...TYPES.keys()].join(', ')}.`;
  return fail(
    'Unsupported backend type',
    `There is no backend "${name}". ${known}${didYouMean(name, TYPES.keys())}`,
    range,
  );
}
