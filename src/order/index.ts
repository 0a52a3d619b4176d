export { type Hazard, hazardsOf } from './hazards.js';
export * from './input.js';
export { order } from './order.js';
export { applyOverrides } from './overrides.js';
export { recheck } from './recheck.js';
export * from './schedule.js';
