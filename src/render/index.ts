export * from './diagnostics.js';
export * from './progress.js';
export * from './style.js';
export * from './text.js';
