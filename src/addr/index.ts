export * from './parse.js';
export * from './provider.js';
export * from './resource.js';
