// Changes and rules in; a schedule, requests to the planner or a refusal out. Pure and synchronous.
// docs/ordering.md explains how, and has the words that this folder uses.
export { type DeferredObject, type Spared, spareDeferred } from './deferred.js';
export { exemptionsIn } from './exempt/effects.js';
export { lastResorts } from './explain/refusal.js';
export { type Hazard, hazardsOf } from './hazards.js';
export { familyOf, isOwnName } from './inference/fields.js';
export { takersFrom } from './inference/takers.js';
export * from './input.js';
export { applyOverrides } from './interim/overrides.js';
export { order, refusedSchedule } from './order.js';
export { recheck } from './recheck.js';
export { ownersAmong } from './rolls/owners.js';
export * from './schedule.js';
