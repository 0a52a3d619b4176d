export { applyPlan } from './apply.js';
export * from './events.js';
