export * from './backend.js';
export * from './init.js';
export { localBackend } from './local/index.js';
export { backendFor, openBackend } from './open.js';
export type { StatePaths } from './storage.js';
export { using } from './stored-backend.js';
export * from './workspace.js';
