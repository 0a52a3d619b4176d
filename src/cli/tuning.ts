import { createRequire } from 'node:module';

/**
 * In a plan of a few seconds, V8's optimiser takes more processor time from the providers than it saves, so it is told
 * to wait for hotter code. Call this before the bundle is compiled: bytecode is valid only under the same flags.
 */
export function tuneForPlanning(): void {
  // The flag is that of Node 20's V8. Later ones have a cheaper first tier.
  if (!process.versions.v8.startsWith('11.3.')) return;
  const require = createRequire(import.meta.url);
  // Node's own modules lose their bytecode too, so those that a plan needs are loaded first.
  for (const name of ['child_process', 'crypto', 'fs/promises', 'os', 'timers/promises']) require(`node:${name}`);
  require('node:v8').setFlagsFromString('--interrupt-budget=1000000');
}
