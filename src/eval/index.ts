export * from './check-log.js';
export * from './conditions.js';
export { eachSymbols, expand, refuseUndecided } from './expansion.js';
export * from './host.js';
export * from './inputs.js';
export { detachedModule, type ModuleInstance, rootModule } from './module.js';
export { checkable } from './named-values.js';
export { scopeOf } from './scope.js';
export * from './walk.js';
