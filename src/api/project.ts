import { contextOf, type ProjectOptions } from './context.js';
import { type StateMethods, stateMethods } from './state-methods.js';

/** A root module and its state. */
export interface Project extends StateMethods {
  readonly dir: string;
}

export function openProject(options: ProjectOptions = {}): Project {
  const context = contextOf(options);
  return {
    dir: context.dir,
    ...stateMethods(context),
  };
}
