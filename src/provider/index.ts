export * from './define.js';
export * from './plugin/factory.js';
export * from './plugin/reattach.js';
export * from './provider.js';
