import type { Command } from '../command.js';

/** Every command, by name. Each loads only when it is needed. */
export const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  simulate: async () => (await import('./simulate.js')).simulate,
  version: async () => (await import('./version.js')).version,
};
