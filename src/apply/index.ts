export { applyPlan } from './apply.js';
export * from './events.js';
export { checkStorable } from './storable.js';
