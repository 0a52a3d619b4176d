// `ordo test`: test files, their runs, mocks and clean-up.
// This file is for reading them. Running them needs the whole engine, and is in suite.ts.
export { type ConfigLoader, configsUnderTest, providersFor, strayOverrides, withTestProviders } from './configs.js';
export * from './events.js';
export * from './files.js';
export type { TestFile } from './model.js';
export type { Trail } from './sandbox.js';
