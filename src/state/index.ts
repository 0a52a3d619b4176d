export * from './model.js';
export * from './recorder.js';
