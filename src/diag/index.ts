export * from './diagnostic.js';
export * from './position.js';
export * from './suggest.js';
