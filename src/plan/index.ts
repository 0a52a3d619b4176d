// Validates, refreshes and compares each object with its configuration, then asks `order` for a schedule.
// The format of a saved plan is in file.ts, which loads only when one is written or read.
export type { PlanRequest } from './pass.js';
export * from './plan.js';
export { createPlan } from './planner.js';
export { dropImportedSpares } from './spare-copies.js';
export type * from './stages/model.js';
export { planLaterStage } from './stages/next.js';
export { nextRequest } from './stages/settled.js';
export { validate } from './validate.js';
export { forgottenObjects } from './warnings.js';
