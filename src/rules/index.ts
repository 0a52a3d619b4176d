export { loadRules, type RuleSources } from './load.js';
export * from './model.js';
export * from './subject.js';
