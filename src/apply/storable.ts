import { formatConfigResource } from '../addr/index.js';
import { type Config, dependenciesOf } from '../config/index.js';
import { fail } from '../diag/index.js';
import type { Plan } from '../plan/index.js';

/** At some 50 bytes each, as many as fit into the largest state that ordo can read. */
const MAX_STORED_DEPENDENCIES = 10_000_000;

/** The state lists all that each object depends on, directly or not, so a chain makes it grow with the square. */
export function checkStorable(config: Config, { changes }: Plan): void {
  const kept = changes.filter(({ addr, after }) => addr.mode === 'managed' && after.kind !== 'null');
  const total = kept.reduce((sum, { addr }) => sum + dependenciesOf(config, formatConfigResource(addr)).length, 0);
  if (total <= MAX_STORED_DEPENDENCIES) return;
  fail(
    'The state would be too large',
    `It would list ${total} dependencies, and ordo can store ${MAX_STORED_DEPENDENCIES}. Nothing was changed. ` +
      'Shorten the longest chains of references, or split the configuration.',
  );
}
