import type { Command } from '../command.js';

/** Every command, by name. Each loads only when it is needed. */
export const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  fmt: async () => (await import('./fmt.js')).fmt,
  simulate: async () => (await import('./simulate.js')).simulate,
  'state list': async () => (await import('./state.js')).stateList,
  'state mv': async () => (await import('./state.js')).stateMv,
  'state pull': async () => (await import('./state.js')).statePull,
  'state push': async () => (await import('./state.js')).statePush,
  'state replace-provider': async () => (await import('./state.js')).stateReplaceProvider,
  'state rm': async () => (await import('./state.js')).stateRm,
  'workspace delete': async () => (await import('./workspace.js')).workspaceDelete,
  'workspace list': async () => (await import('./workspace.js')).workspaceList,
  'workspace new': async () => (await import('./workspace.js')).workspaceNew,
  'workspace select': async () => (await import('./workspace.js')).workspaceSelect,
  'workspace show': async () => (await import('./workspace.js')).workspaceShow,
  taint: async () => (await import('./taint.js')).taint,
  untaint: async () => (await import('./taint.js')).untaint,
  'force-unlock': async () => (await import('./force-unlock.js')).forceUnlock,
  version: async () => (await import('./version.js')).version,
};
