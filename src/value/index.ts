export * from './type.js';
export * from './value.js';
