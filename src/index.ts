export type { ProjectOptions } from './api/context.js';
export type { Event } from './api/events.js';
export type { FormatOptions, FormatResult, FormattedFile } from './api/format.js';
export type { InitOptions } from './api/init.js';
export { openProject, type Project } from './api/project.js';
export type { ModuleProviders, ProviderTree } from './api/providers.js';
export { type Simulator, type SimulatorOptions, simulate } from './api/simulate.js';
export { type Diagnostic, DiagnosticError } from './diag/index.js';
