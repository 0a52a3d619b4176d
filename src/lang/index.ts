// Evaluates one expression or block in a scope, with the built-in functions. It knows nothing of modules.
export { decodeBody } from './decode.js';
export { applyDefaults, type TypeDefaults } from './defaults.js';
export { constant, evaluate, typeConstraint } from './evaluate.js';
export * from './function.js';
export { builtinFunctions, type FunctionOptions } from './functions/index.js';
export { parseNetwork, sizeOf } from './functions/ip.js';
export { dynamicBlock } from './layout.js';
export { heapTooSmallFor, LimitExceeded, placed, watchMemory } from './limits.js';
export { rangeAt } from './range-at.js';
export { bind, functionScope, type Scope } from './scope.js';
export type { TypeConstraint } from './type-constraint.js';
