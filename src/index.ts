export type { ProjectOptions } from './api/context.js';
export type { Event } from './api/events.js';
export type { FormatOptions, FormatResult, FormattedFile } from './api/format.js';
export { openProject, type Project } from './api/project.js';
export { type Simulator, type SimulatorOptions, simulate } from './api/simulate.js';
export { type Diagnostic, DiagnosticError } from './diag/index.js';
