export { hasChanges } from '../../plan/plan.js';
export { completionLine, renderUnfinished } from '../result.js';
export { renderPlan } from './text.js';
